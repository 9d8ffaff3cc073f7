import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { presetScopes } from "#guards/policy/scopes.ts";
import { scratch } from "./scratch.ts";

/** A guard chain over a scratch workspace. `policy` is the user's scope, farther than the presets. */
export function guarded({ files = {}, policy = {}, presets = ["basic"], guards = [] } = {}) {
  const place = scratch(files);
  const environment = environmentOf({ ...place, workspace: place.root, temp: place.tmp });
  const chain = new GuardChain([{ origin: "user", policy }, ...presetScopes(presets)], environment, guards);
  const judge = (effects, { tool = "some_tool", mode = "auto", state = {}, ...more } = {}) =>
    chain.judge({ tool, args: {}, effects: [effects].flat() }, { mode, state, ...more });
  /** "decision rule", which is most of what a test wants to know. */
  const verdict = (effects, options?) => {
    const { decision, rule } = judge(effects, options);
    return `${decision} ${rule}`;
  };
  return { ...place, chain, judge, verdict };
}

export const read = (path) => ({ kind: "read", path });
export const write = (path) => ({ kind: "write", path });
export const remove = (path) => ({ kind: "delete", path });
export const command = (line) => ({ kind: "command", line });
