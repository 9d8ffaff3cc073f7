import type { Memory } from "#agent/tools/services.ts";
import { isFields } from "#guards/fields.ts";
import type { Form } from "./answers.ts";
import type { Answerer } from "./worker.ts";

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
