// What the model may do: the mode, the presets, the tools and the saved answers.

import { agentHolders } from "../../guards/config/workspace-config.ts";
import { BUILTIN_PRESETS } from "../../guards/policy/presets.ts";
import { lockedBy } from "../../guards/policy/settings.ts";
import { withinLocks } from "../config/guard-settings.ts";
import { forgetAnswers, readAnswers } from "../config/permissions.ts";
import { loadScopes } from "../config/scopes.ts";
import { chooseToolSet, isMinimal, isOutsideOn, TOOL_NAMES } from "../config/tools.ts";
import { localPlatform } from "../host/platform.ts";
import { requireSoundExamples, type Setup } from "../host/setup.ts";
import type { ConfigActions, GuardActions, PresetListing } from "./conversation.ts";
import { scopesInForce } from "./session/scopes.ts";
import { toolNames } from "./session/tool-set.ts";
import type { State } from "./state.ts";

export function guardActions(state: State): GuardActions {
  return {
    setApproval(mode) {
      const lock = lockedBy(state.setup.scopes, "approval");
      if (lock && mode === "yolo") throw new Error(`${lock.origin} locks approval, so yolo is off. Use ask or auto.`);
      state.revise({ guards: { ...state.setup.guards, mode } });
      // One session among many does not choose for the others.
      if (mode !== "yolo" && !state.setup.commons) state.remember({ approval: mode });
    },
    setPlanning(planning) {
      state.planning = planning;
      state.revise();
    },
    setAway(away) {
      if (away === state.away) return;
      state.away = away;
      state.revise();
    },
    scopes: () => scopesInForce(state.setup, state.planning),
    lastObjection: () => state.held.objections.last,
  };
}

export function configActions(state: State): ConfigActions {
  const { config } = state.setup.folders;
  return {
    get setup() {
      return state.setup;
    },
    listPresets: () => listPresets(state),
    setPresets: (names) => state.agenda.alone(async () => state.revise(await withPresets(state, names))),
    switchPresets: async (names) => state.revise(await withPresets(state, names)),
    listTools() {
      const { tuning } = state.setup;
      const possible = toolNames(localPlatform(state.setup), { ...tuning, ...chooseToolSet("default") });
      const isOn = (name: string): boolean =>
        TOOL_NAMES.includes(name) ? tuning.tools.includes(name) : isOutsideOn(name, tuning.outside);
      return possible.map((name) => ({ name, on: isOn(name) }));
    },
    setTools(choice) {
      state.agenda.requireIdle();
      const { tuning, search, extensions } = state.setup;
      if (!search && /^\s*on\b.*\bweb_search\b/i.test(choice))
        throw new Error("Web search is not set up. Name a search service in settings.json, and start again.");
      const chosen = chooseToolSet(choice, tuning, [...(extensions.catalog?.tools.keys() ?? [])]);
      // A start under the minimal set loaded none. The next turn waits for them.
      if (!isMinimal(chosen)) void extensions.load();
      state.revise({ tuning: { ...tuning, ...chosen } });
    },
    permissions: () => holdersOf(state).flatMap((holder) => readAnswers(config, holder)),
    async resetPermissions() {
      for (const holder of holdersOf(state)) forgetAnswers(config, holder);
      state.held.opened?.forgetAnswers();
      state.revise(await withPresets(state, state.setup.presets));
    },
  };
}

/** The setup with every policy read again, under these presets. */
export async function withPresets(state: State, presets: readonly string[]): Promise<Setup> {
  const { folders } = state.setup;
  const flags = { ...state.options.flags, preset: [...presets] };
  const { scopes, untrusted } = await loadScopes(flags, folders, { fallback: "standard" });
  await requireSoundExamples(scopes, folders);
  for (const file of untrusted.filter((file) => !state.setup.untrusted.includes(file)))
    state.notice(`${file} is not trusted as it stands, so it only tightens. Review it, then run cst-ptc trust.`);
  const guards = withinLocks(state.setup.guards, scopes, (text) => state.notice(text));
  return { ...state.setup, presets, scopes, untrusted, guards };
}

function holdersOf({ options, setup }: State): string[] {
  return options.flags["no-workspace-config"] ? [] : agentHolders(setup.folders.workspace);
}

async function listPresets(state: State): Promise<PresetListing[]> {
  const { parsePolicy } = await import("../../guards/policy/parse.ts");
  const shelf = (await import("../config/policy-shelf.ts")).diskShelf(
    state.setup.folders,
    holdersOf(state),
    parsePolicy,
  );
  const listings: PresetListing[] = [...BUILTIN_PRESETS].map(([name, { title }]) => ({ name, title, trusted: true }));
  for (const [name, file] of shelf.presets()) {
    const opened = BUILTIN_PRESETS.has(name) ? undefined : shelf.open(file);
    if (opened) listings.push({ name, title: opened.policy.title, file: file.path, trusted: opened.trusted });
  }
  return listings;
}
