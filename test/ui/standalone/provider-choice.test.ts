import { expect, test } from "bun:test";
import { BUILT_IN, providerFrom } from "#ui/web/standalone/settings/providers.ts";

const offer = (wanted) => BUILT_IN.find(({ name }) => name === wanted);
const form = (provider, more = {}) => ({ ...offer(provider), provider, key: "k", contextWindow: "", ...more });

test("the form offers the providers that a page can use, each on the wire that its model needs", () => {
  const wires = ["openai", "groq", "bedrock", "vertex"].map((name) => offer(name)?.wire);
  expect(wires).toEqual(["responses", "chat", "anthropic", undefined]);
});

test("a cloud's base is saved only once its blank is filled", () => {
  expect(() => providerFrom(form("azure"), undefined)).toThrow("Put your resource in the base URL");
  const base = "https://mine.openai.azure.com/openai/v1";
  expect(providerFrom(form("azure", { base }), undefined).base).toBe(base);
});
