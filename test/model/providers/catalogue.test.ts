import { expect, test } from "bun:test";
import { plainName } from "#model/providers/catalogue/facts.ts";
import { LISTS } from "#model/providers/catalogue/generated/models.ts";
import { modelFacts } from "#model/providers/catalogue/lookup.ts";
import { PROVIDER_PRESETS } from "#model/providers/presets.ts";
import { PNG } from "#test/support/images.ts";
import { product } from "#test/support/product.ts";

const GATEWAY = "https://gateway.example/v1";
const at = (provider, model, base = GATEWAY) => modelFacts({ provider, base, model });

test.each(["minimax", "deepseek", "openai", "anthropic", "openrouter", "gemini"])(
  "the default model of %s has a window and a price",
  (provider) => {
    const { base, model } = PROVIDER_PRESETS.get(provider);
    expect(at(provider, model, base).contextWindow).toBeGreaterThan(100_000);
    expect(at(provider, model, base).price.output).toBeGreaterThan(0);
  },
);

test("every listed model is found in its own list, by its own id", () => {
  for (const [list, lines] of LISTS)
    for (const line of lines.trim().split("\n")) {
      const [id, , json] = line.split("\t");
      expect(at(list === "minimax" ? "minimax-global" : list, id)).toMatchObject(JSON.parse(json));
    }
});

test.each([
  ["claude-opus-4-5-20251101", "claude-opus-4-5"],
  ["us.anthropic.claude-opus-4-5-20251101-v1:0", "claude-opus-4-5"],
  ["claude-opus-4-5@20251101", "claude-opus-4-5"],
  ["anthropic/claude-opus-4.5:nitro", "claude-opus-4-5"],
  ["claude-opus-4-5[1m]", "claude-opus-4-5"],
  ["openai/GPT-5.5-2026-04-23", "gpt-5-5"],
  ["models/gemini-3.8-flash", "gemini-3-8-flash"],
  ["gpt-oss:20b", "gpt-oss-20b"],
  ["openai.gpt-oss-20b-1:0", "gpt-oss-20b"],
  ["MiniMax-M2.7", "minimax-m2-7"],
])("the plain name of %s is %s", (model, plain) => {
  expect(plainName(model)).toBe(plain);
});

test("behind a gateway a model has its maker's facts, but not those of the maker's server", () => {
  const { server, ...facts } = at("anthropic", "claude-opus-4-5");
  expect(server.wire).toBe("anthropic");
  expect(at("work", "bedrock/us.anthropic.claude-opus-4-5-20251101-v1:0")).toEqual(facts);
});

test("a provider of the user's own is known by its host", () => {
  const model = "openai/gpt-oss-120b";
  expect(at("fast", model, "https://api.groq.com/openai/v1")).toEqual(at("groq", model));
});

test("a price is unknown for a router, for another host's model, and on a local server", () => {
  expect(at("openrouter", "openrouter/auto").price).toBeUndefined();
  expect(at("groq", "claude-opus-4-5").price).toBeUndefined();
  expect(at("work", "gpt-oss-120b").price).toBeUndefined();
  const local = at("ollama", "gpt-oss:20b");
  expect([local.reasons, local.price, local.contextWindow]).toEqual([true, undefined, undefined]);
});

test("the effort max is the model's highest", () => {
  const highest = ["o3", "gpt-5.5", "gpt-5.6-sol", "gpt-4.1"].map((model) => at("openai", model).efforts?.max);
  expect(highest).toEqual(["high", "xhigh", "max", undefined]);
});

test("OpenAI's models need Responses from GPT-5.4 on", () => {
  const needs = ["gpt-4.1", "gpt-5.2", "gpt-oss-20b", "gpt-5.4-mini", "gpt-6-sol", "gpt-5.3-codex"].map(
    (model) => at("work", model).needsResponses ?? false,
  );
  expect(needs).toEqual([false, false, false, true, true, true]);
});

test.each(["", "default", "my-own-model", "constructor", "\t", "a/"])("the model %j is not in it", (model) => {
  expect(at("work", model)).toBeUndefined();
});

test("a Claude on Bedrock thinks as it does at Anthropic", () => {
  expect(at("bedrock", "anthropic.claude-sonnet-5-5")).toMatchObject({
    adaptiveThinking: true,
    efforts: { max: "max" },
  });
  expect(at("bedrock", "anthropic.claude-sonnet-4-5-20250929-v1:0").adaptiveThinking).toBeUndefined();
});

test.each([
  ["MiniMax-M2.7", 1],
  ["gpt-4.1", 0],
  ["my-own-model", 0],
])("an image for %s is sent, with %d warnings", async (model, warnings) => {
  const ran = await product({ "a.png": PNG }).agent([{ code: "return 1" }], ["-m", model, "--image", "a.png"]);
  expect(JSON.stringify(ran.requests[1])).toContain("image_url");
  expect(`${ran.stdout}${ran.stderr}`.split("only text").length - 1).toBe(warnings);
});
