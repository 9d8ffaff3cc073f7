// The kinds of tool that most hosts have, each under its own argument names.
import type { Fields } from "../fields.ts";
import type { Effect, EffectMapper } from "../index.ts";
import { patchEffects } from "../patch/parse.ts";

/** Throws, which denies the call: a tool whose arguments have been renamed must not pass unjudged. */
export function text(args: Fields, name: string): string {
  const value = args[name];
  if (typeof value !== "string") throw new Error(`the argument "${name}" must be a string`);
  return value;
}

function optionalText(args: Fields, name: string): string | undefined {
  return (args[name] ?? "") === "" ? undefined : text(args, name);
}

export const nothing: EffectMapper = () => [];
export const delegates: EffectMapper = () => [{ kind: "delegate", what: "a subagent" }];
export const searchesWeb: EffectMapper = () => [{ kind: "network", what: "a web search" }];
export const fetches: EffectMapper = (args) => [{ kind: "fetch", url: text(args, "url") }];
export const lists: EffectMapper = (args) => [{ kind: "read", path: optionalText(args, "path") ?? "." }];

export const runs: EffectMapper = (args) => [
  { kind: "command", line: text(args, "command"), cwd: optionalText(args, "workdir") },
];

/** Read as a POSIX line, so that rules on plain commands hold, but never taken to be read-only. */
export const runsPowerShell: EffectMapper = (args) => [
  ...runs(args),
  { kind: "unknown", what: "a PowerShell command" },
];

export function reads(name: string): EffectMapper {
  return (args) => [{ kind: "read", path: text(args, name) }];
}

export function writes(name: string): EffectMapper {
  return (args) => [{ kind: "write", path: text(args, name) }];
}

/** An edit's result quotes the file, so it is a read too. */
export function edits(name: string): EffectMapper {
  return (args) => [...reads(name)(args), ...writes(name)(args)];
}

export function patches(name: string): EffectMapper {
  return (args) => patchEffects(text(args, name));
}

/** Judged as the ripgrep that it runs: a host's search does not leave out the files that the policy protects. */
export function greps(globName: string): EffectMapper {
  return (args): Effect[] => {
    const glob = optionalText(args, globName);
    const filter = glob === undefined ? [] : ["--glob", glob];
    const path = optionalText(args, "path") ?? ".";
    return [{ kind: "program", argv: ["rg", "--hidden", ...filter, "-e", text(args, "pattern"), "--", path] }];
  };
}
