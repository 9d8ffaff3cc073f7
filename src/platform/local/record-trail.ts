import type { AgentEvent, Emit } from "#agent/events.ts";
import { messageOf } from "#guards/errors.ts";
import type * as Trail from "#log/trail.ts";
import type { Decided, TrailSource } from "#log/trail.ts";
import { subjectOf } from "#text/call-summary.ts";

/** Calls are written together, and a kill loses at most those of this last stretch. */
const LONGEST_DELAY_MS = 500;

/** `emit`, with each call added to the audit trail. Each failure is reported once. */
export function withTrail(
  source: () => Pick<TrailSource, "data" | "workspace" | "scopes" | "secrets">,
  emit: Emit,
): Emit {
  let session = "";
  let decisions: (Decided & { time: string })[] = [];
  let warned = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function warn(text: string): void {
    if (!warned) emit({ type: "notice", text });
    warned = true;
  }

  function save(): void {
    clearTimeout(timer);
    timer = undefined;
    const { addToTrail }: typeof Trail = require("#log/trail.ts");
    try {
      addToTrail({ ...source(), host: "cst-ptc", session, warn }, decisions);
    } catch (error) {
      warn(`These calls are missing from guard log (${messageOf(error)}). Make the data folder writable.`);
    }
    decisions = [];
  }

  function take(event: AgentEvent): void {
    if (event.type === "subagent_event") take(event.event);
    else if (event.type === "call") {
      const { tool, args, decision, rule, reason } = event;
      decisions.push({ time: new Date().toISOString(), tool, subject: subjectOf(args), decision, rule, reason });
      timer ??= setTimeout(save, LONGEST_DELAY_MS).unref();
    } else if ((event.type === "result" || event.type === "done") && decisions.length > 0) save();
  }

  return (event) => {
    if (event.type === "session") session = event.id;
    take(event);
    emit(event);
  };
}
