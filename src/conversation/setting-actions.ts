// The user's choices that hold for the turns to come: the modes, the model, the presets, the tools and the goal.
import { chooseNumber, chooseWord } from "#config/choice.ts";
import { chooseToolSet, isMinimal, isOutsideOn, TOOL_NAMES } from "#config/tools.ts";
import type { Tuning } from "#config/tuning.ts";
import { BUILTIN_PRESETS } from "#guards/policy/presets.ts";
import { lockedBy } from "#guards/policy/settings.ts";
import type { Goal } from "#log/plan.ts";
import { PROTOCOLS } from "#model/protocols/protocol.ts";
import { hinted } from "#text/error-codes.ts";
import type { ConfigActions, GoalActions, GuardActions, ModelActions } from "./conversation.ts";
import { scopesInForce } from "./session/scopes.ts";
import { toolNames } from "./session/tool-set.ts";
import type { ConversationState } from "./state.ts";

export function guardActions(state: ConversationState): GuardActions {
  function modesChanged(): void {
    state.logModes();
    void state.save();
  }
  return {
    setApproval(mode) {
      const lock = lockedBy(state.settings.scopes, "approval");
      if (lock && mode === "yolo") throw new Error(`${lock.origin} locks approval, so yolo is off. Use ask or auto.`);
      state.revise({ guards: { ...state.settings.guards, mode } });
      if (mode !== "yolo") state.platform.policies.rememberMode?.(mode);
      modesChanged();
    },
    setPlanning(planning) {
      state.planning = planning;
      state.revise();
      modesChanged();
    },
    setAway(away) {
      if (away === state.away) return;
      state.away = away;
      state.revise();
    },
    scopes: () => scopesInForce(state.settings, state.planning),
    lastObjection: () => state.current.facts.objection,
  };
}

export function modelActions(state: ConversationState): ModelActions | undefined {
  const { choice } = state.platform.models;
  if (!choice) return undefined;
  const shown =
    <Value>(set: (value: Value) => void) =>
    (value: Value): void => {
      set(value);
      state.changed();
    };
  return {
    get connection() {
      return choice.connection;
    },
    listProviders: choice.listProviders,
    endpoint: choice.endpoint,
    list: (signal) =>
      choice.listModels(signal).catch((error) => {
        throw signal.aborted ? error : new Error(hinted(error, state.platform.hints));
      }),
    set: shown(choice.setModel),
    setProvider: shown(choice.setProvider),
    setConnection: shown(choice.setConnection),
    setEffort: shown(choice.setEffort),
    setProtocol(word) {
      const protocol = chooseWord({ "The protocol": word }, PROTOCOLS);
      if (!protocol) throw new Error(`The protocol is missing. Use one of ${PROTOCOLS.join(", ")}.`);
      tune(state, { protocol });
    },
    setMaxSteps(steps) {
      const maxSteps = chooseNumber({ "The number of steps": String(steps) }, { least: 1, most: 1_000_000 });
      if (maxSteps) tune(state, { maxSteps });
    },
  };
}

export function configActions(state: ConversationState): ConfigActions | undefined {
  const { platform } = state;
  const { configuration, policies } = platform;
  if (!configuration) return undefined;
  const { extensions } = configuration;
  const switchPresets = async (names: readonly string[]): Promise<void> => state.revise(await state.withPresets(names));
  return {
    get setup() {
      return { ...configuration, ...state.settings };
    },
    listPresets: async () => [
      ...[...BUILTIN_PRESETS].map(([name, { title }]) => ({ name, title, trusted: true })),
      ...((await policies.ownPresets?.()) ?? []),
    ],
    setPresets: (names) => state.queue.alone(() => switchPresets(names)),
    switchPresets,
    listTools() {
      const { tuning } = state.settings;
      const isOn = (name: string): boolean =>
        TOOL_NAMES.includes(name) ? tuning.tools.includes(name) : isOutsideOn(name, tuning.outside);
      return toolNames(platform, { ...tuning, ...chooseToolSet("default") }).map((name) => ({ name, on: isOn(name) }));
    },
    setTools(choice) {
      state.queue.requireIdle();
      if (!platform.tools.includes("web_search") && /^\s*on\b.*\bweb_search\b/i.test(choice))
        throw new Error("Web search is not set up. Name a search service in settings.json, and start again.");
      const chosen = chooseToolSet(choice, state.settings.tuning, [...(extensions.catalog?.tools.keys() ?? [])]);
      // A start under the minimal set loaded none. The next turn waits for them.
      if (!isMinimal(chosen)) void extensions.load();
      tune(state, chosen);
    },
    permissions: () => policies.answers?.list() ?? [],
    async resetPermissions() {
      policies.answers?.forget();
      state.current.opened?.forgetAnswers();
      await switchPresets(state.settings.presets);
    },
  };
}

function tune(state: ConversationState, change: Partial<Tuning>): void {
  state.revise({ tuning: { ...state.settings.tuning, ...change } });
}

export function goalActions(state: ConversationState): GoalActions {
  function requireGoal(): Goal {
    if (!state.status.goal) throw new Error("There is no goal. Set one first.");
    return state.status.goal;
  }
  function checkOf(given: string | undefined): string | undefined {
    const check = given?.trim() || undefined;
    if (check && !state.platform.commands)
      throw new Error("A check is a command, and none can run here. Leave it out.");
    return check;
  }
  function tell(text: string, check?: string): void {
    state.tell(check ? `${text}\nYou are done when \`${check}\` exits 0. It is the goal's check.` : text);
    state.changed();
    void state.save();
  }
  return {
    set(given, givenCheck) {
      const objective = given.trim();
      const check = checkOf(givenCheck);
      if (!objective) throw new Error("The goal is empty. Say what is to be achieved.");
      state.current.session.plan.setUsersGoal(objective, check);
      tell(`The user has set the goal: ${objective}`, check);
    },
    setCheck(given) {
      const goal = requireGoal();
      const check = checkOf(given);
      if (check === goal.check && goal.checkBy !== "model") return;
      state.current.session.plan.setUsersGoal(goal.objective, check, goal.phase === "paused" ? goal : undefined);
      tell(`The user has ${check ? "changed" : "removed"} the goal's check.`, check);
    },
    pause(paused = true) {
      const goal = requireGoal();
      if (goal.phase === "complete") throw new Error("The goal is complete. Set a new one.");
      const reason = paused ? "The user paused it." : undefined;
      state.current.session.plan.setGoal({ ...goal, phase: paused ? "paused" : "active", reason });
      tell(paused ? "The user has paused the goal. Leave it for now." : "The user has resumed the goal.");
    },
    clear() {
      state.queue.requireIdle();
      requireGoal();
      const { plan, log } = state.current.session;
      plan.clearGoal();
      log.append({ type: "goal_cleared" });
      plan.setTodos([]);
      tell("The user has cleared the goal. There is none now.");
    },
  };
}
