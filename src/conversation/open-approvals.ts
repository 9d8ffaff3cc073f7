// The approvals that the user is being asked for, so that a typed command can answer in place of the front end's prompt.
import type { Approval, Approver } from "#agent/dispatch/approver.ts";

export class OpenApprovals {
  readonly #waiting = new Set<(approval: Approval) => void>();

  watch(approver: Approver): Approver {
    return {
      answer: (question, options, signal) => approver.answer(question, options, signal),
      approve: (request, signal) => {
        const typed = Promise.withResolvers<Approval>();
        const withdrawn = new AbortController();
        const answer = (approval: Approval): void => {
          typed.resolve(approval);
          withdrawn.abort();
        };
        this.#waiting.add(answer);
        const prompted = approver.approve(request, AbortSignal.any([signal, withdrawn.signal]));
        return Promise.race([typed.promise, prompted]).finally(() => this.#waiting.delete(answer));
      },
    };
  }

  /** Answers the oldest. False when there is none. */
  answer(approval: Approval): boolean {
    const [oldest] = this.#waiting;
    oldest?.(approval);
    return oldest !== undefined;
  }
}
