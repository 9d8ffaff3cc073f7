// Every setting and environment variable, once. Validation, the help and docs/using/settings.md are made from this file.
// After a change, run `bun scripts/settings-page.ts`. It is read at every start, so it uses no schema library.

import { IMAGE_POLICIES, RATIOS } from "#agent/context/context.ts";
import { APPROVAL_MODES } from "#guards/mode.ts";
import { PROTOCOLS } from "#model/protocols/protocol.ts";
import type { ProviderPreset } from "#model/providers/presets.ts";
import { EFFORTS, LOCAL_SERVERS, WIRES } from "#model/providers/provider.ts";
import { DEFAULT_LIMITS } from "#runner/program.ts";
import { TYPECHECK_MODES } from "#runner/type-checker.ts";
import { BASE_WANTED, tidyBase } from "./base.ts";
import {
  DOLLARS,
  decimal,
  either,
  type Kind,
  matching,
  OBJECT,
  objectOf,
  oneOf,
  PATHS,
  PRICE,
  SWITCH,
  TEXT,
  whole,
} from "./setting-kinds.ts";

export interface Field<Value = unknown> {
  /** Markdown, without the allowed values or the default. */
  help: string;
  kind: Kind<Value>;
  default?: Value;
}

/** Its value comes from the first of its flag, its variable, settings.json and its default. */
export interface Setting<Value = unknown> extends Field<Value> {
  flag?: string;
  variable?: string;
  /** settings.json can hold it, under the row's name. A kind here narrows what the file may say. */
  file?: true | Kind<Value>;
}

const SECONDS = decimal(0.1, 86_400);
const TOKENS = whole(2000, 1e8);
const IDENTIFIER = /^\s*([A-Za-z_]\w*)\s*$/;
const KEY_VARIABLE = matching(IDENTIFIER, "the name of the variable that holds the key, not the key itself");
const PARAMETER = matching(/^(.+)$/s, "a parameter's name");

const MODEL = {
  provider: {
    flag: "provider",
    variable: "CST_PROVIDER",
    file: true,
    kind: TEXT,
    help: "The [provider](providers.md), if not the one whose key is in the environment",
  },
  model: { flag: "model", variable: "CST_MODEL", kind: TEXT, help: "The model, if not the provider's default" },
  models: { file: true, kind: OBJECT, help: "Each provider's last model, by the provider's name" },
  listed_models: { variable: "CST_MODELS", kind: TEXT, help: "Models for `/model` to list first, with commas between" },
  effort: {
    flag: "effort",
    variable: "CST_EFFORT",
    file: true,
    kind: oneOf(EFFORTS),
    default: "medium",
    help: "Reasoning effort",
  },
  api_base: { flag: "api-base", variable: "CST_API_BASE", kind: TEXT, help: "Any other API, with its /v1" },
  api_key: { flag: "api-key", variable: "CST_API_KEY", kind: TEXT, help: "A key for this run only" },
  providers: { file: true, kind: OBJECT, help: "[Your own providers](#a-providers-fields), by name" },
  protocol: {
    flag: "protocol",
    variable: "CST_PROTOCOL",
    kind: oneOf(PROTOCOLS),
    default: "native-eos",
    help: "How [calls travel](protocols.md)",
  },
  stall_timeout: {
    variable: "CST_STALL_TIMEOUT",
    kind: decimal(0.001, 86_400),
    help: "Seconds of silence after which a reply (600) or a download (60) has stalled",
  },
  record: { variable: "CST_RECORD_SSE", kind: TEXT, help: "A folder to [record](wires.md) the model's replies in" },
  replay: { variable: "CST_REPLAY_SSE", kind: TEXT, help: "A recording to play in place of the provider" },
} as const satisfies Record<string, Setting>;

const CONTEXT = {
  max_steps: {
    flag: "max-steps",
    variable: "CST_MAX_STEPS",
    kind: whole(1, 1_000_000),
    help: "Most requests to the model in one turn (no limit; 500 when nobody can be asked)",
  },
  attempts: {
    file: true,
    variable: "CST_ATTEMPTS",
    kind: whole(1, 16),
    default: 4,
    help: "Most attempts that run at once, each in a private copy",
  },
  token_budget: {
    flag: "token-budget",
    variable: "CST_TOKEN_BUDGET",
    kind: whole(1, 1e12),
    help: "End the run once it has spent this many tokens",
  },
  cost_budget: {
    flag: "cost-budget",
    variable: "CST_COST_BUDGET",
    kind: DOLLARS,
    help: "End the run once it has [cost](cost.md) this many US dollars",
  },
  context_tokens: { variable: "CST_CTX_TOKENS", kind: TOKENS, help: "The context window, in place of the model's own" },
  auto_compact: {
    variable: "CST_AUTO_COMPACT",
    kind: SWITCH,
    default: true,
    help: "[Compact](context.md) a full context. When off, an overflow is an error",
  },
  compact_images: {
    variable: "CST_COMPACT_IMAGES",
    file: true,
    kind: oneOf(IMAGE_POLICIES),
    default: "describe",
    help: "What a compaction does with images",
  },
  compact_ratio: {
    variable: "CST_COMPACT_RATIO",
    file: true,
    kind: decimal(0.1, 1),
    default: RATIOS.compact,
    help: "The share of the window at which a history is compacted",
  },
  safety_ratio: {
    variable: "CST_SAFETY_RATIO",
    file: true,
    kind: decimal(0, 0.5),
    default: RATIOS.safety,
    help: "The share of the window that is left free for the reply",
  },
  keep_ratio: {
    variable: "CST_KEEP_RATIO",
    file: true,
    kind: decimal(0, 0.5),
    default: RATIOS.keep,
    help: "The share of the window for the recent steps that a compaction keeps word for word",
  },
  tool_output_ratio: {
    variable: "CST_TOOL_OUTPUT_RATIO",
    file: true,
    kind: decimal(0.001, 1),
    help: "The largest share of the window for what the model is told of one step's programs",
  },
  cache_target: {
    variable: "CST_CACHE_TARGET",
    file: true,
    kind: decimal(0, 1),
    default: 0.9,
    help: "The hit rate that the [cache report](caching.md) compares with",
  },
  no_environment: {
    variable: "CST_NO_ENVIRONMENT",
    kind: SWITCH,
    default: false,
    help: "Do not tell the model the folder, system, shell, date and state of git",
  },
  no_project_notes: {
    variable: "CST_NO_PROJECT_NOTES",
    kind: SWITCH,
    default: false,
    help: "Read no `AGENTS.md`, `CLAUDE.md` or `GEMINI.md`",
  },
  skill_folders: {
    variable: "CST_SKILL_FOLDERS",
    file: true,
    kind: PATHS,
    help: "More folders of [skills](extensions.md#skills). A relative path starts at the config folder",
  },
} as const satisfies Record<string, Setting>;

const GUARDS = {
  approval: {
    flag: "approval",
    variable: "CST_APPROVAL",
    file: oneOf(["ask", "auto"]),
    kind: oneOf(APPROVAL_MODES),
    default: "auto",
    help: "The [approval mode](usage.md#approval); yolo is never saved",
  },
  auto_approve: { variable: "CST_AUTO_APPROVE", kind: TEXT, help: "`1` is the same as `--yolo`" },
  confirm: {
    flag: "confirm",
    variable: "CST_CONFIRM",
    kind: TEXT,
    help: "What the mode asks about: any of shell,write,net (default: all), or none",
  },
  sandbox: {
    variable: "CST_SANDBOX",
    kind: oneOf(["auto", "bwrap", "landlock", "seccomp", "seatbelt", "off"]),
    default: "auto",
    help: "The [OS sandbox](sandbox.md). One that does not work here counts as `off`",
  },
} as const satisfies Record<string, Setting>;

const PROGRAMS = {
  tools: {
    flag: "tools",
    variable: "CST_TOOLS",
    kind: TEXT,
    help: "The [tools](extensions.md) to offer: default, minimal, or a list of names",
  },
  typecheck: {
    flag: "typecheck",
    variable: "CST_TYPECHECK",
    kind: oneOf(TYPECHECK_MODES),
    default: "changes",
    help: "When a [program's](programs.md) types are checked",
  },
  history_size: {
    variable: "CST_HISTORY_SIZE",
    file: true,
    kind: whole(1, 10_000_000),
    default: 4096,
    help: "The most that the [undo history](undo.md) of all workspaces may take, in MB",
  },
  program_timeout: {
    flag: "program-timeout",
    variable: "CST_PROGRAM_TIMEOUT",
    kind: SECONDS,
    default: DEFAULT_LIMITS.seconds,
    help: "A program's own running time in seconds, less its waits for tools and people",
  },
  program_memory: {
    flag: "program-memory",
    variable: "CST_PROGRAM_MEMORY",
    kind: whole(16, 2048),
    default: DEFAULT_LIMITS.memoryMb,
    help: "A program's memory, in MB",
  },
  program_calls: {
    flag: "program-calls",
    variable: "CST_PROGRAM_CALLS",
    kind: whole(1, 10_000_000),
    default: DEFAULT_LIMITS.calls,
    help: "A program's tool calls",
  },
  program_value_size: {
    flag: "program-value-size",
    variable: "CST_PROGRAM_VALUE_SIZE",
    kind: whole(1, 512),
    default: DEFAULT_LIMITS.valueMb,
    help: "One value passed to or from a program, and all that it prints, in MB",
  },
  tool_output_cap: {
    variable: "CST_TOOL_OUT_CAP",
    kind: whole(256, 2 ** 24),
    help: "Bytes that the model is told of one program. By default, by the size of its window",
  },
  shell: {
    variable: "CST_SHELL",
    kind: TEXT,
    help: "The shell that runs commands: `bash`, else `/bin/sh`. For Windows, see [Platforms](platforms.md)",
  },
  shell_timeout: {
    variable: "CST_SHELL_TIMEOUT",
    kind: SECONDS,
    default: 120,
    help: "Seconds for a command that gives no `timeout`",
  },
  language_servers: {
    file: true,
    kind: OBJECT,
    help: "Your own [language servers](code.md#language-servers), by name",
  },
  language_server_timeout: {
    variable: "CST_LANGUAGE_SERVER_TIMEOUT",
    file: true,
    kind: SECONDS,
    default: 90,
    help: "Seconds to wait for a language server's index, or for one answer",
  },
  search: {
    file: true,
    kind: TEXT,
    help: "The [search service](web-tools.md): its name, or [its fields](#search-fields)",
  },
} as const satisfies Record<string, Setting>;

const TERMINAL = {
  language: {
    variable: "CST_LANGUAGE",
    file: true,
    kind: oneOf(["en", "zh"], (word) => word.replace(/[-_].*/, "")),
    help: "By default, as `LC_ALL`, `LC_MESSAGES` or `LANG` says. Errors from tools and providers stay in English",
  },
  background: {
    variable: "CST_BACKGROUND",
    file: true,
    kind: oneOf(["dark", "light"]),
    help: "By default, what the terminal reports, then `COLORFGBG`, then dark",
  },
  notify: {
    variable: "CST_NOTIFY",
    file: true,
    kind: oneOf(["bell", "desktop", "both", "off"], (word) => (SWITCH.read(word) === false ? "off" : word)),
    default: "bell",
    help: "The signal when an answer is needed, or a turn of over 20 seconds ends. `desktop` is OSC 9",
  },
  mouse: { variable: "CST_MOUSE", file: true, kind: SWITCH, default: true, help: "Use the mouse" },
  ascii: { variable: "CST_ASCII", kind: TEXT, help: "`1` draws with ASCII only, as a locale that is not UTF-8 does" },
} as const satisfies Record<string, Setting>;

const OTHER = {
  config_dir: { variable: "CST_CONFIG_DIR", kind: TEXT, help: "The [config folder](platforms.md)" },
  config_file: {
    flag: "config",
    variable: "CST_CONFIG_FILE",
    kind: TEXT,
    help: "A file that is read and written in place of settings.json. The agent may not read or change it.",
  },
  data_dir: { variable: "CST_DATA_DIR", kind: TEXT, help: "The data folder, which holds the undo history" },
  metrics: { variable: "CST_METRICS", kind: TEXT, help: "`0` writes no [timings](protocols.md)" },
  metrics_path: { variable: "CST_METRICS_PATH", kind: TEXT, help: "Another file for those timings" },
  serve_token: { variable: "CST_SERVE_TOKEN", kind: TEXT, help: "A fixed token for the [server](server.md)" },
  mcp_name: {
    variable: "CST_MCP_NAME",
    kind: TEXT,
    help: "The name that rules know a [relayed server](code-mode.md) by",
  },
  releases: { flag: "from", variable: "CST_RELEASES", kind: TEXT, help: "Where [updates](install.md) come from" },
  debug: { variable: "CST_DEBUG", kind: TEXT, help: "`1` adds the stack to an error" },
} as const satisfies Record<string, Setting>;

export const SETTINGS = { ...MODEL, ...CONTEXT, ...GUARDS, ...PROGRAMS, ...TERMINAL, ...OTHER };
export type SettingName = keyof typeof SETTINGS;

export const SETTING_GROUPS: Record<string, Record<string, Setting>> = {
  Model: MODEL,
  "Context and budgets": CONTEXT,
  Guards: GUARDS,
  "Programs and tools": PROGRAMS,
  Terminal: TERMINAL,
  Other: OTHER,
};

const PROXY: Kind<string> = {
  wanted: 'an http, https or socks5 URL, or "" for none',
  read(given) {
    if (given === "" || given === false) return "";
    const url = URL.parse(TEXT.read(given) ?? "");
    return url?.hostname && /^(https?|socks(5h?)?):$/.test(url.protocol) ? TEXT.read(given) : undefined;
  },
};

const HEADER_LINE: Kind<string> = {
  wanted: "a line of ASCII text",
  read: (given) => (typeof given !== "object" && /^[ -~]*$/.test(String(given)) ? String(given) : undefined),
};

/** The fields of one entry under `providers`. `as` is the field's name in the code. */
export const PROVIDER_FIELDS: Record<string, Field & { as: keyof ProviderPreset }> = {
  base: {
    as: "base",
    kind: { wanted: BASE_WANTED, read: (given) => tidyBase(TEXT.read(given) ?? "") },
    help: "The API's address. The only field that a new provider must have",
  },
  wire: { as: "wire", kind: oneOf(WIRES), default: "chat", help: "The API's [format](wires.md)" },
  model: { as: "model", kind: TEXT, help: "The default model" },
  extra_body: { as: "extraBody", kind: OBJECT, help: "Fields merged into every request" },
  headers: {
    as: "headers",
    kind: objectOf(HEADER_LINE, "an object of header names, each with a line of ASCII text", /^[\w.-]+$/),
    help: `Sent with every request. \`\${NAME}\` stands for a variable, which must be set`,
  },
  max_tokens: { as: "maxTokens", kind: whole(1, 1e8), help: "The most tokens in a reply" },
  max_tokens_field: {
    as: "maxTokensField",
    kind: matching(IDENTIFIER, 'a field\'s name, such as "max_completion_tokens"'),
    help: "What the chat wire calls `max_tokens`",
  },
  context_window: {
    as: "contextWindow",
    kind: either(TOKENS, objectOf(TOKENS, "an object of such numbers by model")),
    help: "In tokens",
  },
  server: {
    as: "server",
    kind: oneOf(LOCAL_SERVERS),
    help: "The kind of local server, so that it is asked for its window",
  },
  price: {
    as: "price",
    kind: PRICE,
    help: "US dollars per million tokens, in place of the [catalogue's](cost.md)",
  },
  proxy: { as: "proxy", kind: PROXY, help: "In place of the proxy variables" },
  retries: { as: "retries", kind: whole(0, 100), help: "How often a failed request is tried again" },
  chatgpt_plan: { as: "chatgptPlan", kind: SWITCH, help: "[Sign in with ChatGPT](providers.md#chatgpt) for the key" },
  upload_images: { as: "uploadImages", kind: SWITCH, help: "Send images through the provider's Files API" },
  upload_expiry_hours: {
    as: "uploadExpiryHours",
    kind: whole(1, 720),
    help: "The provider deletes each new [upload](images.md) after this long",
  },
  upload_cleanup_days: {
    as: "uploadCleanupDays",
    kind: whole(1, 3650),
    help: "cst-ptc deletes its own uploads, unasked, once they are this old",
  },
  key_env: { as: "keyVariable", kind: KEY_VARIABLE, help: "Where the key is" },
  key_command: { as: "keyCommand", kind: TEXT, help: "A shell command whose first line of output is the key" },
  key_command_timeout: { as: "keyCommandSeconds", kind: whole(1, 600), default: 30, help: "Seconds for that command" },
};

const ENDPOINT: Kind<string> = {
  wanted: "an http or https URL without a user name or password",
  read(given) {
    const url = URL.parse(TEXT.read(given) ?? "");
    return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? TEXT.read(given) : undefined;
  },
};

const DOTTED_PATH = matching(/^(.*)$/s, "a dotted path");

/** The fields of `search`. */
export const SEARCH_FIELDS = {
  provider: { kind: oneOf(["searxng", "brave", "tavily"]), help: "A service whose fields are the defaults" },
  url: { kind: ENDPOINT, help: "The endpoint. It may be private: host rules do not apply to it" },
  method: {
    kind: oneOf(["GET", "POST"]),
    default: "GET",
    help: "`GET` puts parameters in the URL, `POST` in a JSON body",
  },
  queryParam: { kind: PARAMETER, default: "q", help: "The parameter for the query" },
  params: { kind: OBJECT, help: "Further parameters" },
  keyEnv: { kind: KEY_VARIABLE, help: "Where the key is" },
  keyHeader: {
    kind: matching(/^([\w-]+)$/, "a header's name"),
    default: "Authorization",
    help: "The header for the key",
  },
  keyPrefix: {
    kind: matching(/^([ -~]*)$/, "ASCII text"),
    help: "What comes before the key: `Bearer ` for `Authorization`, else nothing",
  },
  keyParam: { kind: PARAMETER, help: "A parameter for the key, in place of a header" },
  results: { kind: OBJECT, help: "Where the answer holds [the results](#fields-of-searchresults)" },
} as const satisfies Record<string, Field>;

/** The fields of `search.results`. */
export const RESULT_FIELDS = {
  list: {
    kind: DOTTED_PATH,
    default: "results",
    help: 'The list, from the top of the answer. `""` is the answer itself',
  },
  title: { kind: DOTTED_PATH, default: "title", help: "An item's title" },
  url: { kind: DOTTED_PATH, default: "url", help: "An item's address" },
  snippet: { kind: DOTTED_PATH, default: "content", help: "An item's text" },
} as const satisfies Record<string, Field>;

/** One line of plain text, with the choices and the default. */
export function helpLine({ help, kind, default: usual }: Field): string {
  const choices =
    kind !== SWITCH && kind.wanted.startsWith("one of ") ? `: ${kind.wanted.slice("one of ".length)}` : "";
  const plain = help.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1").replaceAll("`", "");
  return `${plain}${choices}${usual === undefined ? "" : ` (default: ${usual})`}`;
}
