// Adapts a plugin's worker to the built-in parts that it can replace: the approver, compactor, budget and memory.

import type { Budget, Compactor } from "#agent/context/context.ts";
import type { Approver } from "#agent/dispatch/approver.ts";
import type { Memory } from "#agent/tools/services.ts";
import { messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";
import { decisionOf, type Form, sentMessages } from "./protocol.ts";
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

const SUMMARY: Form<string> = {
  wanted: '{"summary": text that is not empty}',
  read: (result) => (isFields(result) && typeof result.summary === "string" && result.summary.trim()) || undefined,
};

export function compactorOf(worker: Answerer): Compactor {
  return (job, signal) => {
    const params = { ...job, messages: sentMessages(job.messages, "names") };
    return worker.ask({ method: "compact", params, form: SUMMARY, signal });
  };
}

export function budgetOf(worker: Answerer): Budget {
  const form = decisionOf("allow", "deny");
  return async (params, signal) => {
    const { decision, reason } = await worker.ask({ method: "budget", params, form, signal });
    if (decision === "deny") throw new Error(`Stopped by the budget of the plugin ${worker.name}: ${reason}`);
  };
}

const ENTRIES: Form<Record<string, string>> = {
  wanted: '{"entries": {key: text, …}}',
  read(result) {
    const entries = isFields(result) ? result.entries : undefined;
    const isText = isFields(entries) && Object.values(entries).every((value) => typeof value === "string");
    return isText ? (entries as Record<string, string>) : undefined;
  },
};

const DONE: Form<true> = { wanted: "{}", read: (result) => isFields(result) || undefined };

export function memoryOf(worker: Answerer): Memory {
  return {
    get: (signal) => worker.ask({ method: "memory_get", params: {}, form: ENTRIES, signal }),
    async set(key, value, signal) {
      await worker.ask({ method: "memory_set", params: { key, value }, form: DONE, signal });
    },
    async delete(key, signal) {
      await worker.ask({ method: "memory_delete", params: { key }, form: DONE, signal });
    },
  };
}
