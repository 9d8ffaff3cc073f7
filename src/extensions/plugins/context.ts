// A worker as the compactor, and as the budget.

import type { Budget, Compactor } from "#agent/context/context.ts";
import { isFields } from "#guards/fields.ts";
import { decisionOf, type Form } from "./answers.ts";
import { sentMessages } from "./messages.ts";
import type { Answerer } from "./worker.ts";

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
