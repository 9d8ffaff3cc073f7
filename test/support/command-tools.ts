// The tools that start processes, called directly, on real processes in a scratch workspace.
import { onTestFinished } from "bun:test";
import { Launcher } from "#system/process/launcher.ts";
import { LocalShell } from "#system/process/local-shell.ts";
import { chooseSandbox } from "#system/process/os-sandbox/choose.ts";
import { LocalTerminals } from "#system/process/terminal/local-terminals.ts";
import { scratch } from "./scratch.ts";

export function commandTools(files = {}, sandboxKind?) {
  const place = scratch(files);
  const sandbox = sandboxKind && chooseSandbox(sandboxKind, place.env);
  const launcher = new Launcher({ env: place.env, sandbox: () => sandbox });
  const shell = new LocalShell({ launcher, timeoutSeconds: 15 });
  const terminals = new LocalTerminals({ launcher, timeoutSeconds: 15 });
  onTestFinished(() => {
    shell.close();
    terminals.close();
    sandbox?.close();
  });
  const seen = { notices: [], progress: "", cleared: [] };
  const context = {
    shell,
    terminals,
    confinement: sandboxKind && {
      ...{ network: false, frozen: false, readOnly: false, onlyGit: false },
      roots: [place.root],
      writable: [],
      paths: { may: () => true, outside: [] },
    },
    withReruns: (attempt) => attempt(undefined),
    workspace: { root: place.root, absolute: place.path },
    signal: new AbortController().signal,
    notice: (text) => seen.notices.push(text),
    progress: (text) => {
      seen.progress += text;
    },
    clear: async (effects) => seen.cleared.push(...effects),
  };

  async function call(tool, args, overrides = {}) {
    const parsed = tool.input.parse(args);
    tool.effectsNow ? tool.effectsNow(parsed, context) : tool.effects(parsed);
    return tool.output.parse(await tool.run(parsed, { ...context, ...overrides }));
  }

  return { ...place, context, seen, call };
}
