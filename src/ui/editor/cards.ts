// Programs and their SDK calls as the editor's tool calls.
import type { SessionUpdate, ToolCall, ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { AgentEvent, CallEvent, ResultEvent } from "#agent/events.ts";
import { REVIEW } from "#log/account.ts";
import type { FileEdit } from "#system/undo/file-edits.ts";
import { type Call, callCard, locationsAt, titleOf } from "./call-card.ts";
import { askedDiffs, madeDiffs } from "./diffs.ts";
import { block, words } from "./markdown.ts";
import type { Outbox } from "./outbox.ts";
import type { Places } from "./places.ts";
import { ProgramCard } from "./program-card.ts";

/** The program under which the host runs the goal's check. No `result` follows its call. */
const CHECK = "check";

interface CardParts {
  outbox: Outbox;
  places: Places;
  /** Absent in a replay, where only a call's arguments tell what it changed. */
  takeEdits?(): Promise<FileEdit[]> | undefined;
}

interface Subagent {
  id: number;
  agent: string;
}

export class Cards {
  readonly #parts: CardParts;
  readonly #programs = new Map<string, ProgramCard>();
  /** Calls that the user was asked about. Each one's outcome updates the card that showed the question. */
  #asked: (Call & { toolCallId: string; content: ToolCallContent[] })[] = [];
  /** Cards of changes that wait for a review. */
  #staged: string[] = [];

  constructor(parts: CardParts) {
    this.#parts = parts;
  }

  show(event: AgentEvent, subagent?: Subagent): void {
    const key = (program: string): string => `${subagent?.id ?? ""}/${program}`;
    switch (event.type) {
      case "program": {
        const heading = { title: titleOf(event.description || "Run a program", subagent?.agent), name: "run_code" };
        this.#programs.set(key(event.id), new ProgramCard(this.#parts.outbox, heading, block(event.code, "ts")));
        break;
      }
      case "check": {
        const heading = { title: "Check the goal", name: CHECK };
        this.#programs.set(key(CHECK), new ProgramCard(this.#parts.outbox, heading, block(event.command, "sh")));
        break;
      }
      case "progress":
        this.#programs.get(key(event.program))?.progress(event.text);
        break;
      case "notice":
        this.#programs.get(key(event.program ?? ""))?.notice(event.text);
        break;
      case "call":
        this.#call(event, this.#programs.get(key(event.program)), subagent?.agent);
        if (event.program === CHECK) this.#end(key(CHECK), { ok: succeeded(event) });
        break;
      case "result":
        this.#result(event);
        this.#end(key(event.program), event);
        break;
      case "subagent_event":
        this.show(event.event, event);
        break;
    }
  }

  /** Shows a call that waits for the user, and gives its card. */
  ask(call: Call, content: ToolCallContent[]): ToolCallUpdate {
    // A call can raise a second question.
    const earlier = this.#takeAsked(call);
    const toolCallId = earlier?.toolCallId ?? crypto.randomUUID();
    const card: ToolCall = { toolCallId, ...callCard(call, this.#parts.places), status: "pending", content };
    this.#asked.push({ ...call, toolCallId, content });
    this.#parts.outbox.send(shown(card, !earlier));
    return card;
  }

  /** Ends every card that is still open, as when a turn is cut short. */
  close(): void {
    for (const key of this.#programs.keys()) this.#end(key, { ok: false });
    this.#settle([...this.#asked.map(({ toolCallId }) => toolCallId), ...this.#staged], false);
    this.#asked = [];
    this.#staged = [];
  }

  #call(call: CallEvent, program: ProgramCard | undefined, agent: string | undefined): void {
    const { outbox, places, takeEdits } = this.#parts;
    const { tool, args, staged } = call;
    const ok = succeeded(call);
    const edits = takeEdits?.();
    const asked = this.#takeAsked(call);
    if (tool === REVIEW) this.#settle(this.#staged.splice(0), ok);
    if (!asked && program?.admits(Boolean(edits || staged || !ok)) === false) return;

    const toolCallId = asked?.toolCallId ?? crypto.randomUUID();
    const waits = ok && staged;
    if (waits) this.#staged.push(toolCallId);
    const status = waits ? "pending" : ok ? "completed" : "failed";
    const subject = call.decision === "deny" ? (asked?.content ?? []) : [];
    const content = [...remarksOn(call), ...(ok && !takeEdits ? askedDiffs(tool, args, places) : subject)];
    const card: ToolCall = { toolCallId, ...callCard({ tool, args, agent }, places), status, content };
    outbox.send(edits?.then((made) => shown(this.#withEdits(card, made), !asked)) ?? shown(card, !asked));
  }

  /** What changed outside any call: `atomic` took something back, or a command went on in the background. */
  #result({ ok }: ResultEvent): void {
    // These staged changes were never reviewed: they changed nothing, or were dropped.
    this.#settle(this.#staged.splice(0), ok, [words("Nothing was written.")]);
    const card: ToolCall = { toolCallId: crypto.randomUUID(), title: "Files changed as the program ended" };
    const update = this.#parts
      .takeEdits?.()
      ?.then((edits) => shown(this.#withEdits({ ...card, kind: "edit", status: "completed" }, edits), true));
    if (update) this.#parts.outbox.send(update);
  }

  #withEdits(card: ToolCall, edits: readonly FileEdit[]): ToolCall {
    const { places } = this.#parts;
    const paths = edits.map(({ path }) => path);
    const content = [...(card.content ?? []), ...madeDiffs(edits, places)];
    return { ...card, locations: locationsAt(paths, places), content };
  }

  #takeAsked({ tool, args }: Call): { toolCallId: string; content: ToolCallContent[] } | undefined {
    const at = this.#asked.findIndex((call) => call.tool === tool && Bun.deepEquals(call.args, args));
    return at < 0 ? undefined : this.#asked.splice(at, 1)[0];
  }

  #end(key: string, outcome: Parameters<ProgramCard["end"]>[0]): void {
    this.#programs.get(key)?.end(outcome);
    this.#programs.delete(key);
  }

  #settle(ids: readonly string[], ok: boolean, content?: ToolCallContent[]): void {
    const status = ok ? "completed" : "failed";
    for (const toolCallId of ids)
      this.#parts.outbox.send({ sessionUpdate: "tool_call_update", toolCallId, status, content });
  }
}

function shown(card: ToolCall, isNew: boolean): SessionUpdate {
  return isNew ? { sessionUpdate: "tool_call", ...card } : { sessionUpdate: "tool_call_update", ...card };
}

function succeeded({ ok, exitCode }: CallEvent): boolean {
  return ok && !exitCode;
}

function remarksOn({ decision, rule, origin, reason, error, exitCode }: CallEvent): ToolCallContent[] {
  if (decision === "deny") return [words(`Refused by the rule "${rule}"${origin ? ` of ${origin}` : ""}: ${reason}`)];
  if (error) return [block(error)];
  return exitCode ? [words(`Exit code ${exitCode}.`)] : [];
}
