// What a conversation reads from its session's log, entry by entry, so that it is the same after a restart.
import type { ApprovalMode } from "#guards/mode.ts";
import type { Entry, Modes, QueuedEntry } from "#log/entry.ts";
import { Tally } from "#log/tally.ts";
import { addUsage, NO_USAGE, type UsageSum } from "#log/usage.ts";
import type { Objection } from "./conversation.ts";

export class SessionFacts {
  readonly tally = new Tally();
  usage: UsageSum = NO_USAGE;
  /** As last logged. */
  modes: Modes | undefined;
  /** The last approval mode other than yolo, which holds for one run only. */
  approval: ApprovalMode | undefined;
  readonly queued = new Map<number, QueuedEntry>();
  /** The numbers of the turns whose changes stand, and of those that were undone. The last of each is the next. */
  readonly turns = { undo: [] as number[], redo: [] as number[] };
  /** The ids of the undos and redos that were done from outside. */
  readonly outside = new Set<string | undefined>();
  /** The last refusal or question. */
  objection: Objection | undefined;
  #turn = 1;

  take(entry: Entry): void {
    this.tally.take(entry);
    switch (entry.type) {
      case "subagent_cost":
        this.take(entry.entry);
        break;
      case "usage":
        this.usage = addUsage(this.usage, entry);
        break;
      case "mode":
        this.modes = entry;
        if (entry.approval === "ask" || entry.approval === "auto") this.approval = entry.approval;
        break;
      case "queued":
        this.queued.set(entry.id, entry);
        break;
      case "dequeued":
        this.queued.delete(entry.id);
        break;
      case "result":
        if (entry.changed?.length && this.turns.undo.at(-1) !== this.#turn) this.turns.undo.push(this.#turn);
        break;
      case "user":
      case "done":
        // The user's own command ends with its message, and any other turn with `done`.
        if (entry.type === "done" || entry.program) this.#turn++;
        break;
      case "undo":
      case "redo":
        this.turns[entry.type === "undo" ? "redo" : "undo"].push(...this.turns[entry.type].splice(-1));
        this.outside.add(entry.id);
        break;
      case "call":
        if (entry.decision === "deny") this.#refused(entry);
        break;
    }
  }

  #refused({ tool, args, rule, origin, reason, trace }: Extract<Entry, { type: "call" }>): void {
    // When the user said no, what they want to know is why they were asked.
    if (trace?.decision === "ask" && this.objection?.decision === "ask" && this.objection.tool === tool) return;
    this.objection = { tool, args, decision: "deny", rule, origin, reason };
  }
}
