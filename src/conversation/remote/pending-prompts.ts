// The user as a remote client: each prompt goes out as an event, and waits for an answer that names it.
import type { Approval, ApprovalRequest, Approver } from "#agent/dispatch/approver.ts";
import type { Prompt, PromptEvent } from "./backend.ts";

export class PromptError extends Error {
  readonly kind: "gone" | "unfit";

  constructor(kind: PromptError["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

export class PendingPrompts implements Approver {
  readonly #emit: (event: PromptEvent) => void;
  readonly #approvals = new Map<string, Waiting<Approval>>();
  readonly #questions = new Map<string, Waiting<string>>();

  constructor(emit: (event: PromptEvent) => void) {
    this.#emit = emit;
  }

  get waiting(): Prompt[] {
    return [...this.#approvals.values(), ...this.#questions.values()].map(({ prompt }) => prompt);
  }

  approve(request: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
    return this.#ask(this.#approvals, { type: "approval", id: newId(), ...request }, signal);
  }

  answer(question: string, options: readonly string[], signal: AbortSignal): Promise<string> {
    return this.#ask(this.#questions, { type: "question", id: newId(), question, options }, signal);
  }

  /** Throws a `PromptError`. */
  giveApproval(id: string, approval: Approval): void {
    const { prompt, settle } = find(this.#approvals, id, "approval");
    const { answer } = approval;
    if (prompt.type === "approval" && (answer === "tool" || answer === "prefix") && !prompt.always[answer]) {
      throw new PromptError("unfit", `This approval does not offer "${answer}". Answer "once" or "no".`);
    }
    settle(approval);
  }

  /** Throws a `PromptError`. */
  giveAnswer(id: string, text: string): void {
    find(this.#questions, id, "question").settle(text);
  }

  #ask<Reply>(open: Map<string, Waiting<Reply>>, prompt: Prompt, signal: AbortSignal): Promise<Reply> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const end = (): void => {
        signal.removeEventListener("abort", abort);
        open.delete(prompt.id);
        this.#emit({ type: "answered", id: prompt.id });
      };
      const abort = (): void => {
        end();
        reject(signal.reason);
      };
      const settle = (reply: Reply): void => {
        end();
        resolve(reply);
      };
      signal.addEventListener("abort", abort);
      open.set(prompt.id, { prompt, settle });
      this.#emit(prompt);
    });
  }
}

interface Waiting<Reply> {
  prompt: Prompt;
  settle(reply: Reply): void;
}

/** Random, so that an answer meant for a prompt from before a restart never fits a new one. */
function newId(): string {
  return crypto.randomUUID();
}

function find<Reply>(open: Map<string, Waiting<Reply>>, id: string, noun: string): Waiting<Reply> {
  const waiting = open.get(id);
  if (waiting) return waiting;
  throw new PromptError("gone", `No ${noun} with that id is waiting. It may have been answered or cancelled.`);
}
