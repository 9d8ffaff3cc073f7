import type { Person } from "../dispatch/person.ts";
import type { Entry } from "../session/entry.ts";
import type { Objection } from "./conversation.ts";

/** Keeps a session's last refusal or question. */
export class Objections {
  last: Objection | undefined;

  overhear(person: Person): Person {
    return {
      answer: (question, options, signal) => person.answer(question, options, signal),
      approve: (request, signal) => {
        const { tool, args, kind, reasons, origin } = request;
        const rule = request.rule ?? (kind === "rerun" ? "sandbox" : "mode");
        this.last = { tool, args, decision: "ask", rule, origin, reason: reasons.join(" ") };
        return person.approve(request, signal);
      },
    };
  }

  take(entry: Entry): void {
    if (entry.type !== "call" || entry.decision !== "deny") return;
    const { tool, args, rule, origin, reason, trace } = entry;
    // When the user said no, what they want to know is why they were asked.
    if (trace?.decision === "ask" && this.last?.decision === "ask" && this.last.tool === tool) return;
    this.last = { tool, args, decision: "deny", rule, origin, reason };
  }
}
