import { expect, test } from "bun:test";
import { findEndpoint, keyVariables, listProviders, withKey } from "#config/connection.ts";
import { saveKey } from "#config/credentials.ts";
import { readSettings, rememberSettings } from "#config/settings.ts";
import { commandEnvironment } from "#system/process/environment.ts";
import { scratch } from "../support/scratch.ts";

const find = (config, flags = {}, env = {}) => findEndpoint(flags, env, readSettings(config), config);
const connect = (config, flags = {}, env = {}) => withKey(find(config, flags, env), env);
const withProviders = (providers, more = {}) =>
  scratch({ "../config/settings.json": JSON.stringify({ providers, ...more }) });
const BASE = "https://own.example/v1";

test("a flag comes before a variable, a variable before what was used last, and that before the preset", () => {
  const { config } = scratch();
  expect(find(config)).toMatchObject({ provider: "minimax", model: "MiniMax-M2.7", effort: "medium" });
  rememberSettings(config, { provider: "deepseek", models: { deepseek: "last" } });
  expect(find(config)).toMatchObject({ base: "https://api.deepseek.com/v1", model: "last" });
  expect(find(config, {}, { CST_PROVIDER: "OpenAI" }).model).toBe("gpt-6.2-sol");
  expect(find(config, { model: "flag" }, { CST_MODEL: "variable" }).model).toBe("flag");
});

test("a saved key comes before a variable, and goes only to its own base", () => {
  const { config } = scratch();
  const env = { MINIMAX_API_KEY: "variable" };
  saveKey(config, find(config), "saved");
  expect([connect(config, {}, env).key, connect(config, { "api-key": "flag" }).key]).toEqual(["saved", "flag"]);
  expect(find(config, { "api-base": "https://other.example/v1" }).keySource).toBeUndefined();
});

test("a base may end in a slash, or in the route itself", () => {
  const { config } = scratch();
  for (const end of ["/", "/chat/completions"]) {
    expect(find(config, { "api-base": `https://a.example/v1${end}` }).base).toBe("https://a.example/v1");
  }
});

test("a key for another provider than the chosen one is pointed out, not used", () => {
  const env = { DEEPSEEK_API_KEY: "k" };
  const attempt = () => connect(scratch().config, { provider: "openai" }, env);
  expect(attempt).toThrow(/DEEPSEEK_API_KEY is set: pass -P deepseek/);
});

test("saving settings keeps fields that are not ours, and never overwrites a broken or newer file", () => {
  const s = scratch({ "../config/settings.json": '\ufeff{\r\n"theme": "dark"\r\n}' });
  rememberSettings(s.config, { provider: "openai" });
  expect(JSON.parse(s.read("../config/settings.json"))).toEqual({ version: 1, theme: "dark", provider: "openai" });
  for (const [text, message] of [
    ["{ broken", /settings\.json.*Mend it/],
    ['{"version":99}', /newer/],
  ]) {
    s.write({ "../config/settings.json": text });
    expect(() => rememberSettings(s.config, {})).toThrow(message);
    expect(s.read("../config/settings.json")).toBe(text);
  }
});

test("OpenAI's base variable goes with OpenAI's key", () => {
  const env = { OPENAI_BASE_URL: "https://gateway.example/v1", OPENAI_API_KEY: "right", MINIMAX_API_KEY: "wrong" };
  expect(connect(scratch().config, {}, env)).toMatchObject({ provider: "openai", key: "right" });
});

test("every setting of the user's own provider reaches the connection", () => {
  const own = {
    wire: "Responses",
    base_url: `${BASE}/`,
    model: "big",
    extra_body: { thinking: { type: "disabled" } },
    headers: { "X-Auth": `Team \${TEAM}` },
    maxTokens: 900,
    max_tokens_field: "most",
    context_window: { big: 32_000 },
    proxy: "",
    retries: 0,
    upload_images: true,
    key_env: "OWN",
  };
  const { config } = withProviders({ Work: own });
  expect(connect(config, { provider: "work" }, { OWN: "k", TEAM: "$&7" })).toEqual({
    provider: "work",
    wire: "responses",
    base: BASE,
    model: "big",
    effort: "medium",
    key: "k",
    extraBody: own.extra_body,
    headers: { "X-Auth": "Team $&7" },
    maxTokens: 900,
    maxTokensField: "most",
    contextWindow: 32_000,
    proxy: "",
    retries: 0,
    uploadImages: true,
  });
  expect(() => connect(config, { provider: "work" }, { OWN: "k" })).toThrow(/X-Auth.*TEAM, which is not set/);
  const env = { OWN: "k", TEAM: "7", ANTHROPIC_API_KEY: "a", EDITOR: "vi" };
  const inherited = commandEnvironment(env, [], keyVariables(readSettings(config)));
  expect(Object.keys(env).filter((name) => name in inherited)).toEqual(["EDITOR"]);
});

test("wire and extras follow to another base only when the provider is named", () => {
  const { config } = withProviders({ anthropic: { headers: { a: "b" }, key_command: "x" } }, { provider: "anthropic" });
  const whole = { wire: "anthropic", contextWindow: 1_000_000, headers: { a: "b" } };
  expect(find(config)).toMatchObject(whole);
  expect(find(config, { provider: "anthropic", "api-base": BASE })).toMatchObject(whole);
  const { wire, contextWindow, headers, keySource } = find(config, { "api-base": BASE });
  expect([wire, contextWindow, headers, keySource]).toEqual(["chat", 1_000_000, undefined, undefined]);
  expect(find(config, { model: "unheard-of" }).contextWindow).toBeUndefined();
});

test("a provider's own base chooses that provider", () => {
  const found = find(scratch().config, { "api-base": "https://api.anthropic.com/v1/" }, { MINIMAX_API_KEY: "k" });
  expect(found).toMatchObject({ provider: "anthropic", wire: "anthropic", keySource: undefined });
});

test("local servers and replays need no key", () => {
  const { config } = withProviders({ deepseek: { key_command: "exit 1" } });
  expect(connect(config, { provider: "llama.cpp" }).key).toBe("");
  for (const provider of ["minimax", "deepseek"]) {
    expect(connect(config, { provider }, { CST_REPLAY_SSE: "recording" }).key).toBe("");
  }
});

test("a key command runs only when its key is needed, and not in the workspace", () => {
  const s = withProviders({ openai: { key_command: "echo > ran; printf 'sk-made\\r\\nlogin: me'" } });
  const statuses = listProviders({}, readSettings(s.config), s.config).map(({ name, key }) => `${name} ${key}`);
  expect(statuses).toEqual(expect.arrayContaining(["openai set", "gemini missing", "ollama not needed"]));
  expect(connect(s.config, { provider: "openai" }, { OPENAI_API_KEY: "variable" }).key).toBe("variable");
  expect(s.exists("../config/ran")).toBe(false);
  expect(connect(s.config, { provider: "openai" }, { CST_API_KEY: "last" }).key).toBe("sk-made");
  expect(s.exists("../config/ran")).toBe(true);
});

test.each([
  ["echo sk-secret; echo sk-secret >&2; exit 3", /failed \(exit code 3\)/],
  ["true", /printed no key/],
  ["yes sk-secret", /far more than a key/],
  ["echo sk-secret; sleep 4; true", /did not end within 1 s/],
])("the key command %j fails with a cause, and none of its output", (key_command, cause) => {
  const { config } = withProviders({ openai: { key_command, key_command_timeout: 1 } });
  const attempt = new RegExp(`^(?!.*sk-secret)providers.openai.key_command.*${cause.source}`);
  expect(() => connect(config, { provider: "openai" }, { PATH: process.env.PATH })).toThrow(attempt);
});

test.each([
  [{}, /settings\.json: providers\.own has no base\. Add/],
  [{ base: "own.example" }, /providers\.own\.base is wrong\. Make it a URL/],
  [{ base: BASE, max_token: 5 }, /"max_token"\. Did you mean max_tokens\?/],
  [{ base: BASE, retries: -1 }, /retries is wrong.*0 to 100/],
  [{ base: BASE, headers: { a: "b\nc" } }, /headers is wrong/],
  [{ base: BASE, proxy: "localhost:8080" }, /proxy is wrong/],
  [{ base: BASE, key_env: "sk-secret" }, /^(?!.*sk-secret).*not the key itself/],
  [{ base: BASE, api_key: "sk-secret" }, /^(?!.*sk-secret).*Keys are not kept here/],
])("the provider %j is refused with its place and a cure", (own, message) => {
  expect(() => readSettings(withProviders({ own }).config)).toThrow(message);
});

test("credentials from before there was a keychain still open", () => {
  const keys = [{ provider: "minimax", base: "https://api.minimax.cn/v1", key: "old" }];
  expect(connect(scratch({ "../config/credentials": JSON.stringify({ version: 1, keys }) }).config).key).toBe("old");
});
