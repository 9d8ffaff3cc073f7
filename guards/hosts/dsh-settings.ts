// The options of a guard in DeepSeek Harness: the plugin's settings, and the effects of the harness's tools.
import { isFields } from "../fields.ts";
import type { EffectMapper, GuardOptions } from "../index.ts";
import * as effects from "./host-effects.ts";

export interface DshConfig {
  requireGoal?: boolean;
  requireTodo?: boolean;
  requireActiveTodo?: boolean;
  bootstrapTools?: string[];
  /** Replaces the gate's paragraph in the system prompt. */
  sectionText?: string;
  /** The language of that paragraph. */
  language?: "en" | "zh";
  /** Presets of cst-ptc, not of the harness. */
  preset?: string | string[];
  policyFiles?: boolean;
}

const WORDS = {
  en: {
    goal: "an active goal",
    todos: "a todo list",
    activeTodo: "a todo in_progress",
    rule: (needs: string[]) =>
      `Discipline gate: every tool call is refused until this session has ${needs.join(" and ")}. A goal outlasts the turn; the todo list is cleared at each new one. Subagents are exempt. Begin your program with whichever is missing:`,
  },
  zh: {
    goal: "一个 active 的目标",
    todos: "一份待办列表",
    activeTodo: "一条 in_progress 的待办",
    rule: (needs: string[]) =>
      `纪律闸门：会话里有了${needs.join("和")}之后，工具调用才会放行。目标跨回合保留，待办列表每个新回合都会清空。子 agent 不受此限。缺哪一项，就在程序开头补上哪一项：`,
  },
};

/** Throws on a wrong `language` or `policyFiles`. The policy's own schema checks the rest, unknown keys included. */
export function dshOptions(config: DshConfig): GuardOptions {
  if (!isFields(config as unknown)) throw new Error("The config of cst-ptc-guards must be a map of settings.");
  const { language = "en", preset, policyFiles = true, ...discipline } = config;
  if (!Object.hasOwn(WORDS, language)) throw new Error(`There is no language "${language}". Choose en or zh.`);
  if (typeof policyFiles !== "boolean") throw new Error("policyFiles must be true or false.");
  const sectionText = gateSection(config, WORDS[language]);
  return { preset, policyFiles, tools: DSH_TOOLS, policy: { discipline: { gate: "all", sectionText, ...discipline } } };
}

function gateSection(config: DshConfig, words: typeof WORDS.en): string {
  const { requireGoal = true, requireTodo = true, requireActiveTodo = true } = config;
  const needs: string[] = [];
  const seeds: string[] = [];
  if (requireGoal) {
    needs.push(words.goal);
    seeds.push('await tools.create_goal({ objective: "…" })');
  }
  if (requireTodo) {
    needs.push(requireActiveTodo ? words.activeTodo : words.todos);
    seeds.push('await tools.todo_write({ todos: [{ content: "…", status: "in_progress" }] })');
  }
  return needs.length === 0 ? "" : [words.rule(needs), ...seeds].join("\n");
}

/** Each call that a `run_code` program makes is judged by itself. */
const TOUCH_NOTHING = [
  "run_code",
  "create_goal",
  "get_goal",
  "update_goal",
  "todo_write",
  "ask_user_question",
  "skill",
  "present",
  "exit_plan_mode",
  "job_list",
  "job_output",
  "list_agents",
  "report",
  "terminal_list",
  "terminal_read",
];

const DSH_TOOLS: Record<string, EffectMapper> = {
  ...Object.fromEntries(TOUCH_NOTHING.map((tool) => [tool, effects.nothing])),
  bash: effects.runs,
  pwsh: effects.runsPowerShell,
  // The text may be a command, or the input of whatever runs in that terminal.
  terminal_send: (args) => [
    { kind: "command", line: effects.text(args, "text") },
    { kind: "unknown", what: "input to a terminal" },
  ],
  read: effects.reads("file_path"),
  read_image: effects.reads("file_path"),
  lsp: effects.reads("file_path"),
  write: effects.writes("file_path"),
  edit: effects.edits("file_path"),
  str_replace_editor: (args) => (args.command === "view" ? effects.reads : effects.edits)("path")(args),
  apply_patch: effects.patches("input"),
  grep: effects.greps("include"),
  glob: effects.lists,
  web_fetch: effects.fetches,
  web_search: effects.searchesWeb,
  subagent: effects.delegates,
  subagent_fork: effects.delegates,
  workflow: effects.delegates,
  ralph: effects.delegates,
};
