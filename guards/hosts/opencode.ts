// `cst-ptc/guards/opencode`: the guard chain as a plugin of OpenCode.

import type { Todo } from "../guard.ts";
import type { EffectMapper, GuardOptions, GuardState } from "../index.ts";
import * as effects from "./host-effects.ts";
import { exitCodeOf, refusal, workspaceGuards } from "./host-guard.ts";

type SessionQuery<Data> = (request: { path: { id: string } }) => Promise<{ data?: Data }>;

interface Client {
  app: { log(request: { body: { service: string; level: "warn"; message: string } }): Promise<unknown> };
  session: {
    get: SessionQuery<{ parentID?: string }>;
    todo: SessionQuery<{ content: string; status: string }[]>;
  };
}

interface Hooks {
  "tool.execute.before"(input: { tool: string; sessionID: string }, output: { args: unknown }): Promise<void>;
  "tool.execute.after"(input: { tool: string; args: unknown }, output?: { metadata?: unknown }): Promise<void>;
}

type Plugin = (input: { directory: string; client: Client }) => Promise<Hooks>;

const OPENCODE_TOOLS: Record<string, EffectMapper> = {
  bash: effects.runs,
  read: effects.reads("filePath"),
  lsp: effects.reads("filePath"),
  write: effects.writes("filePath"),
  edit: effects.edits("filePath"),
  apply_patch: effects.patches("patchText"),
  grep: effects.greps("include"),
  glob: effects.lists,
  webfetch: effects.fetches,
  websearch: effects.searchesWeb,
  task: effects.delegates,
  skill: effects.nothing,
  todo_write: effects.nothing,
  ask_user: effects.nothing,
};

/** The gate lets these pass under cst-ptc's names for them. */
const BOOTSTRAP_NAMES = new Map([
  ["todowrite", "todo_write"],
  ["question", "ask_user"],
]);

/** Export the result from a file in OpenCode's `plugins` folder. */
export function guardPlugin(options: GuardOptions = {}): Plugin {
  return async ({ directory: cwd, client }) => {
    const guardOf = workspaceGuards(() => ({ ...options, tools: { ...OPENCODE_TOOLS, ...options.tools } }));
    const warn = (message: string) =>
      client.app.log({ body: { service: "cst-ptc", level: "warn", message } }).catch(() => undefined);
    const callOf = (tool: string, args: unknown) => ({ tool: BOOTSTRAP_NAMES.get(tool) ?? tool, args, cwd });
    return {
      // Throwing is the hook's only way to stop a call, and it has none to ask.
      async "tool.execute.before"({ tool, sessionID }, { args }) {
        const state = await stateOf(client, sessionID);
        const verdict = guardOf(cwd, warn).check({ ...callOf(tool, args), state });
        if (verdict.decision === "allow") return;
        const reason = refusal(verdict);
        throw new Error(verdict.rule === "discipline" ? reason.replaceAll("todo_write", "todowrite") : reason);
      },
      async "tool.execute.after"({ tool, args }, output) {
        guardOf(cwd, warn).record(callOf(tool, args), { ok: true, exitCode: exitCodeOf(output?.metadata, "exit") });
      },
    };
  };
}

async function stateOf(client: Client, id: string): Promise<GuardState> {
  const request = { path: { id } };
  const [session, list] = await Promise.all([client.session.get(request), client.session.todo(request)]);
  if (!session.data || !list.data) throw new Error(`The guard could not read OpenCode's session ${id}. Try again.`);
  return {
    agent: session.data.parentID ? "sub" : "root",
    todos: list.data.map(({ content, status }) => ({ content, status: todoStatus(status) })),
  };
}

/** OpenCode also has "cancelled". */
function todoStatus(status: string): Todo["status"] {
  return status === "pending" || status === "in_progress" ? status : "completed";
}
