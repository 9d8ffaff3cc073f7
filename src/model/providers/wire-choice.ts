// Which wire a model is reached on when the user names none.
import { modelFacts } from "./catalogue/lookup.ts";
import { vendorAt } from "./dialect.ts";
import type { Connection, Wire } from "./provider.ts";

/** `wire` is the preset's. Responses replaces Chat Completions at OpenAI itself, and for the models that need it. */
export function defaultWire(preset: Pick<Connection, "provider" | "wire" | "base" | "model">): Wire {
  if (preset.wire !== "chat") return preset.wire;
  if (vendorAt(preset.base) === "openai") return "responses";
  const facts = modelFacts(preset);
  // A router that lists the model on Chat Completions translates for it.
  return facts?.needsResponses && facts.server?.wire !== "chat" ? "responses" : "chat";
}
