import type { Approver } from "#agent/dispatch/approver.ts";
import { messageOf } from "#guards/errors.ts";
import { decisionOf } from "./answers.ts";
import type { Answerer } from "./worker.ts";

/** It answers the guards' questions, once each. The model's own questions still go to the person. */
export function approverOf(worker: Answerer, approver: Approver | undefined, warn: (text: string) => void): Approver {
  const form = decisionOf("allow", "deny", "ask");
  return {
    async approve(request, signal) {
      const { always: _always, ...params } = request;
      const { decision, reason } = await worker.ask({ method: "approve", params, form, signal }).catch((error) => {
        signal.throwIfAborted();
        warn(messageOf(error));
        return { decision: "deny", reason: messageOf(error) };
      });
      if (decision === "allow") return { answer: "once", plugin: worker.name };
      if (decision === "ask" && approver) return approver.approve(request, signal);
      const why = decision === "ask" ? "It passed the question on, and nobody is here to ask." : reason;
      return { answer: "no", note: why, plugin: worker.name };
    },
    async answer(question, options, signal) {
      if (!approver) throw new Error("Nobody is here to ask. Decide for yourself, and say what you assumed.");
      return approver.answer(question, options, signal);
    },
  };
}
