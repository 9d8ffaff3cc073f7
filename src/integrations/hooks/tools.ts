// The kinds of tool that hosts have, and what a call of each would do.

import { join } from "node:path";
import { argumentEffects } from "#guards/calls/argument-effects.ts";
import type { Effect } from "#guards/effect.ts";
import type { Fields } from "#guards/fields.ts";
import { fieldsOf } from "#guards/fields.ts";
import type { Todo } from "#guards/guard.ts";
import { patchEffects } from "#guards/patch/parse.ts";
import { optionalText, text, texts } from "./event.ts";
import type { Change } from "./session-state.ts";

export interface HostTool {
  /** Our own tool for the same job, so that one `tools` rule fits every host. */
  like?: string;
  /** `readings` gives every path that the host may take an argument to mean. */
  effects(input: Fields, cwd: string, readings: (path: string) => string[]): Effect[];
  /** It does no work, so the discipline gate never blocks it. */
  bootstrap?: true;
  /** What it does to the todo list. */
  plans?(input: Fields): Change;
}

const FILE = ["file_path", "notebook_path", "absolute_path", "target_file", "target_notebook", "path"];
const FOLDER = ["path", "dir_path", "target_directory", "file_path"];

function fileTool(like: string, ...kinds: ("read" | "write" | "delete")[]): HostTool {
  return {
    like,
    effects: (input, _, readings) =>
      readings(text(input, ...FILE)).flatMap((path) => kinds.map((kind) => ({ kind, path }))),
  };
}

export const READ = fileTool("read_file", "read");
export const WRITE = fileTool("write_file", "write");
/** An edit's result quotes the file. */
export const EDIT = fileTool("edit_file", "read", "write");
export const DELETE = fileTool("delete_file", "delete");

/** A language server's answers quote the files that it is asked about. */
export const INSPECT: HostTool = {
  effects: (input) => [...texts(input.filePath), ...texts(input.paths)].map((path) => ({ kind: "read", path })),
};

export const PATCH: HostTool = {
  like: "apply_patch",
  effects: (input) => patchEffects(text(input, "command", "patch", "input")),
};

export const SHELL: HostTool = {
  like: "run_shell",
  effects(input) {
    const cwd = optionalText(input, "workdir", "working_directory", "dir_path", "directory", "cwd");
    const argv = Array.isArray(input.command) ? input.command.map(String) : [];
    if (argv.length > 0) return [{ kind: "program", argv, cwd }];
    return [{ kind: "command", line: text(input, "command", "cmd"), cwd }];
  },
};

export const LIST: HostTool = {
  like: "list_dir",
  effects: (input, _, readings) =>
    readings(optionalText(input, ...FOLDER) ?? ".").map((path) => ({ kind: "read", path })),
};

export const GLOB: HostTool = {
  like: "glob",
  effects(input, _, readings) {
    const fixed = fixedPart(optionalText(input, "pattern", "glob_pattern") ?? "");
    const folder = optionalText(input, ...FOLDER) ?? ".";
    // A leading `~` is left for the chain to expand.
    return readings(/^(\/|~\/)/.test(fixed) ? fixed : join(folder, fixed)).map((path) => ({ kind: "read", path }));
  },
};

export const GREP: HostTool = {
  like: "grep",
  effects(input, _, readings) {
    const glob = optionalText(input, "glob", "include", "include_pattern") ?? (input.no_ignore ? "*" : undefined);
    return readings(optionalText(input, ...FOLDER) ?? ".").flatMap((path) => contentsOf(path, glob));
  },
};

export const READ_MANY: HostTool = {
  like: "read_file",
  effects: (input, _, readings) =>
    [...texts(input.include), ...texts(input.paths)].flatMap((pattern) => {
      const fixed = fixedPart(pattern);
      const glob = fixed === pattern ? undefined : pattern.split("/").at(-1);
      return readings(fixed || ".").flatMap((path) => contentsOf(path, glob));
    }),
};

export const FETCH: HostTool = {
  like: "web_fetch",
  effects(input) {
    // Gemini CLI takes its addresses from a sentence.
    const url = optionalText(input, "url");
    const urls = url ? [url] : (text(input, "prompt").match(/https?:\/\/[^\s"'`<>]*[^\s"'`<>.,;:!?*)]/gi) ?? []);
    return urls.length > 0 ? urls.map((url) => ({ kind: "fetch", url })) : [{ kind: "network", what: "a web page" }];
  },
};

export const WEB_SEARCH: HostTool = { like: "web_search", effects: () => [{ kind: "network", what: "a web search" }] };
export const DELEGATE: HostTool = { effects: () => [{ kind: "delegate", what: "a subagent" }] };
export const NO_WORK: HostTool = { effects: () => [], bootstrap: true };

export const MCP_RESOURCE: HostTool = {
  effects: ({ uri }) => argumentEffects({ name: "read", access: "read" }, { uri }),
};

/** The tools of these names, none of which does any work. */
export function harmless(names: string): Record<string, HostTool> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, NO_WORK]));
}

/** A tool that is given the whole list in `field`, or with `merge` the items that changed. */
export function todoList(field: string): HostTool {
  return {
    ...NO_WORK,
    like: "todo_write",
    plans(input) {
      const given = input[field];
      if (!Array.isArray(given)) throw new Error(`The call has no list in ${field}.`);
      const todos = given.map(fieldsOf).map((item, index) => ({
        id: String(item.id ?? index),
        content: optionalText(item, "content", "step", "description") ?? "",
        status: statusOf(item.status),
      }));
      return { type: "todos", todos, merge: input.merge === true };
    },
  };
}

export function statusOf(status: unknown): Todo["status"] {
  if (status === "in_progress") return status;
  return ["completed", "cancelled", "deleted"].includes(String(status)) ? "completed" : "pending";
}

/**
 * The host's search does not skip files that our rules deny, so it is judged as the equivalent grep or rg command.
 * It reads dot-files, and ignored files too when a glob names them.
 */
function contentsOf(path: string, glob: string | undefined): Effect[] {
  const includes = namesIn(glob ?? "").map((name) => `--include=${name}`);
  const search =
    includes.length > 0 ? ["grep", "-r", ...includes] : ["rg", "--hidden", ...(glob ? ["--glob", glob] : [])];
  const argv = [...search, "-e", ".", "--", path];
  return [
    { kind: "read", path },
    { kind: "program", argv },
  ];
}

/** The patterns in a glob that is about names alone, such as `*.ts` or `*.{ts,tsx}`. */
function namesIn(glob: string): string[] {
  const [, stem, endings = ""] = /^(?:\*\*\/)?([\w.*?-]+)(?:\{([\w.,-]+)\})?$/.exec(glob) ?? [];
  return stem ? endings.split(",").map((ending) => stem + ending) : [];
}

/** The folders of a glob before its first wildcard. */
function fixedPart(glob: string): string {
  return glob.replace(/[^/]*[*?[{].*$/s, "");
}
