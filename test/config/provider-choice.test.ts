import { expect, test } from "bun:test";
import { findEndpoint, listProviders, needsSetUp, withKey, withModel } from "#config/connection.ts";
import { saveKey } from "#config/credentials.ts";
import { readSettings } from "#config/settings.ts";
import { anthropicFormat } from "#model/providers/anthropic/format.ts";
import { authHeaders } from "#model/providers/http.ts";
import { PROVIDER_PRESETS } from "#model/providers/presets.ts";
import { scratch } from "../support/scratch.ts";

const configured = (settings = {}) => scratch({ "../config/settings.json": JSON.stringify(settings) }).config;
const find = (env, flags = {}, config = configured()) => findEndpoint(flags, env, readSettings(config), config);
const connect = (env, flags = {}, config = configured()) => withKey(find(env, flags, config), env);
const GATEWAY = "https://gateway.example/v1";

test.each([
  ["ANTHROPIC_API_KEY", "anthropic"],
  ["ANTHROPIC_AUTH_TOKEN", "anthropic"],
  ["GOOGLE_API_KEY", "gemini"],
  ["MINIMAX_API_KEY", "minimax"],
  ["MOONSHOT_API_KEY", "kimi"],
  ["XAI_API_KEY", "xai"],
])("%s alone picks %s", (variable, provider) => {
  const env = { [variable]: "k", GROQ_API_KEY: " " };
  expect(connect(env)).toMatchObject({ provider, key: "k" });
  expect(needsSetUp(find(env))).toBe(false);
});

test("with several keys a person is asked, and a run with nobody there keeps the default", () => {
  const env = { MINIMAX_API_KEY: "m", OPENAI_API_KEY: "o" };
  expect([needsSetUp(find(env)), connect(env).key]).toEqual([true, "m"]);
  expect(needsSetUp(find(env, {}, configured({ provider: "openai" })))).toBe(false);
  expect(needsSetUp(find({ GEMINI_API_KEY: "a", GOOGLE_API_KEY: "b" }))).toBe(false);
  expect(() => connect({ OPENAI_API_KEY: "o", GROQ_API_KEY: "g" })).toThrow(/Several.*-P openai.*-P groq/);
});

test("a key given or saved for the default provider never goes to the one in the environment", () => {
  const env = { OPENAI_API_KEY: "o" };
  const config = configured();
  expect(connect(env, { "api-key": "flag" })).toMatchObject({ provider: "minimax", key: "flag" });
  expect(connect({ ...env, CST_API_KEY: "own" })).toMatchObject({ provider: "minimax", key: "own" });
  saveKey(config, find({}), "saved");
  expect(connect(env, {}, config)).toMatchObject({ provider: "minimax", key: "saved" });
});

test("a base alone is a custom provider, which gets no vendor's key", () => {
  const connection = connect({ ANTHROPIC_API_KEY: "a", CST_API_KEY: "own" }, { "api-base": GATEWAY });
  expect(connection).toMatchObject({ provider: "custom", model: "default", key: "own", wire: "chat" });
  expect(JSON.stringify(connection)).not.toMatch(/minimax/i);
  expect(() => connect({ ANTHROPIC_API_KEY: "a" }, { "api-base": GATEWAY })).toThrow(/no API key for https:..gateway/);
});

test("a gateway that had MiniMax's key still has it, with MiniMax's model", () => {
  const config = configured();
  const minimax = { provider: "minimax", model: "MiniMax-M2.7", key: "k" };
  saveKey(config, { provider: "minimax", base: GATEWAY }, "k");
  expect(connect({}, { "api-base": GATEWAY }, config)).toMatchObject(minimax);
  expect(connect({ MINIMAX_API_KEY: "k" }, { "api-base": GATEWAY })).toMatchObject(minimax);
  expect(connect({}, { "api-base": "https://api.minimaxi.com/v1", "api-key": "k" })).toMatchObject(minimax);
});

test("Anthropic's variables reach a gateway on its wire, with the token as a bearer", () => {
  const env = { ANTHROPIC_BASE_URL: "https://gateway.example/", ANTHROPIC_AUTH_TOKEN: "t", ANTHROPIC_API_KEY: "k" };
  const connection = connect(env);
  expect(connection).toMatchObject({ provider: "anthropic", base: GATEWAY, wire: "anthropic" });
  const format = anthropicFormat(connection);
  expect(authHeaders(format, connection)).toEqual({ "anthropic-version": "2023-06-01", authorization: "Bearer t" });
  expect(authHeaders(format, connect({ ...env, ANTHROPIC_BASE_URL: "" }))["x-api-key"]).toBe("k");
  expect(find({ ...env, OPENAI_API_KEY: "o" }, { provider: "openai" }).base).toBe("https://api.openai.com/v1");
  const config = configured();
  expect(listProviders(env, readSettings(config), config).find(({ name }) => name === "anthropic")?.base).toBe(GATEWAY);
});

test.each([{ ANTHROPIC_BASE_URL: GATEWAY }, { API_BASE_URL: GATEWAY, API_MODEL: "m" }])(
  "neither a saved key, a key command nor a header follows %j",
  (env) => {
    const anthropic = { key_command: "echo made", headers: { "x-token": "secret" } };
    const config = configured({ provider: "anthropic", providers: { anthropic } });
    saveKey(config, find({}, {}, config), "saved");
    const { base, keySource, headers } = find(env, {}, config);
    expect([base, keySource, headers]).toEqual([GATEWAY, undefined, undefined]);
  },
);

test("API_BASE_URL and API_MODEL come last, and a project's own API_BASE_URL does not take over a chosen provider", () => {
  const env = { API_BASE_URL: "https://api.deepseek.com", API_MODEL: "deepseek-v4-pro", DEEPSEEK_API_KEY: "k" };
  expect(connect(env)).toMatchObject({ provider: "deepseek", base: env.API_BASE_URL, model: env.API_MODEL, key: "k" });
  expect(find({ ...env, CST_API_BASE: GATEWAY, CST_MODEL: "m" })).toMatchObject({ base: GATEWAY, model: "m" });
  expect(find({ API_BASE_URL: GATEWAY }).base).toBe(GATEWAY);
  expect(find({ API_BASE_URL: GATEWAY }, { provider: "groq" }).base).toBe("https://api.groq.com/openai/v1");
  expect(connect({ API_BASE_URL: "/api", GROQ_API_KEY: "k" }).provider).toBe("groq");
  expect(connect({ API_BASE_URL: GATEWAY, MINIMAX_API_KEY: "k" }).base).toBe("https://api.minimax.cn/v1");
});

test.each([
  ["ollama", { OLLAMA_HOST: "0.0.0.0" }, "http://127.0.0.1:11434/v1"],
  ["ollama", { OLLAMA_HOST: ":8" }, "http://127.0.0.1:8/v1"],
  ["ollama", { OLLAMA_HOST: "[::1]:8" }, "http://[::1]:8/v1"],
  ["ollama", { OLLAMA_HOST: "https://gpu.example/ollama/" }, "https://gpu.example/ollama/v1"],
  ["anthropic", { ANTHROPIC_BASE_URL: GATEWAY }, GATEWAY],
  ["azure", { AZURE_OPENAI_ENDPOINT: "https://mine.openai.azure.com/" }, "https://mine.openai.azure.com/openai/v1"],
  ["bedrock", { AWS_REGION: "eu-west-1" }, "https://bedrock-mantle.eu-west-1.api.aws/anthropic/v1"],
  [
    "vertex",
    { GOOGLE_CLOUD_PROJECT: "p", GOOGLE_CLOUD_LOCATION: "europe-west4" },
    "https://europe-west4-aiplatform.googleapis.com/v1/projects/p/locations/europe-west4/endpoints/openapi",
  ],
])("%s with %j is at %s", (provider, env, base) => {
  expect(find(env, { provider }).base).toBe(base);
});

test("a cloud with no address yet says what to set, and a wrong variable is named", () => {
  expect(() => connect({ AWS_BEARER_TOKEN_BEDROCK: "k" })).toThrow(/bedrock has no address yet.*Set AWS_REGION/);
  expect(() => find({ OLLAMA_HOST: "a b" })).toThrow(/OLLAMA_HOST cannot be "a b"/);
  const config = configured();
  expect(listProviders({ OLLAMA_HOST: "a b" }, readSettings(config), config).length).toBe(PROVIDER_PRESETS.size);
});

test("a provider of the user's own keeps its meaning under a name that is now built in", () => {
  const qwen = { base: "http://gpu.example/v1", model: "m" };
  const config = configured({ providers: { qwen, xai: { base: "https://api.x.ai/v1" } } });
  const env = { DASHSCOPE_API_KEY: "vendor", XAI_API_KEY: "x" };
  expect(connect(env, { provider: "qwen" }, config)).toMatchObject({ ...qwen, key: "" });
  expect(connect(env, { provider: "xai" }, config)).toMatchObject({ wire: "chat", key: "x" });
});

test("the wire follows the model, unless the user named one", () => {
  const elsewhere = find({ OPENAI_BASE_URL: GATEWAY, OPENAI_API_KEY: "k" });
  expect(find({ OPENAI_API_KEY: "k" }).wire).toBe("responses");
  expect([elsewhere.wire, elsewhere.model]).toEqual(["chat", "gpt-4.1-mini"]);
  expect(withModel(elsewhere, "gpt-5.5").wire).toBe("responses");
  expect(withModel(withModel(elsewhere, "gpt-5.5"), "small").wire).toBe("chat");
  expect(withModel(find({}, { provider: "openai", wire: "chat" }), "gpt-5.5").wire).toBe("chat");
  expect(find({}, { provider: "openai" }, configured({ providers: { openai: { wire: "chat" } } })).wire).toBe("chat");
});

test("OpenAI's default model at another base is the older one, unless the settings give a model", () => {
  const moved = (openai) => find({}, { provider: "openai" }, configured({ providers: { openai } })).model;
  expect([moved({ base: GATEWAY }), moved({ base: GATEWAY, model: "mine" })]).toEqual(["gpt-4.1-mini", "mine"]);
  const config = configured({ providers: { openai: { model: "mine" } } });
  expect(find({ OPENAI_BASE_URL: GATEWAY, OPENAI_API_KEY: "k" }, {}, config).model).toBe("mine");
});

test("each region names the other", () => {
  expect(find({}).keyHint).toMatch(/api\.minimax\.io.*minimax-global/);
  expect(find({}, { provider: "minimax-global" }).keyHint).toMatch(/api\.minimax\.cn/);
});

test("a key command runs again once for requests that were refused together, and its failure is named", async () => {
  const key_command = "echo >> runs; n=$(wc -l < runs); [ $n -lt 3 ] && echo token-$((n))";
  const config = configured({ providers: { work: { base: GATEWAY, model: "m", key_command } } });
  const { key, renewKey } = connect({ PATH: process.env.PATH }, { provider: "work" }, config);
  expect([key, ...(await Promise.all([renewKey(), renewKey()]))]).toEqual(["token-1", "token-2", "token-2"]);
  await expect(renewKey()).rejects.toThrow(/key_command in settings.json failed \(exit code 1\)/);
});
