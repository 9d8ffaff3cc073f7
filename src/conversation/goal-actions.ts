// The user's own say in the goal.
import type { Goal } from "../session/plan.ts";
import type { GoalActions } from "./conversation.ts";
import type { State } from "./state.ts";

export function goalActions(state: State): GoalActions {
  return {
    set(given, givenCheck) {
      const objective = given.trim();
      const check = givenCheck?.trim() || undefined;
      if (!objective) throw new Error("The goal is empty. Say what is to be achieved.");
      state.held.session.plan.setUsersGoal(objective, check);
      const terms = check ? `\nYou are done when \`${check}\` exits 0. It is the goal's check.` : "";
      state.briefing.add(`The user has set the goal: ${objective}${terms}`);
    },
    pause(paused = true) {
      const goal = requireGoal(state);
      if (goal.phase === "complete") throw new Error("The goal is complete. Set a new one.");
      const reason = paused ? "The user paused it." : undefined;
      state.held.session.plan.setGoal({ ...goal, phase: paused ? "paused" : "active", reason });
      state.briefing.add(paused ? "The user has paused the goal. Leave it for now." : "The user has resumed the goal.");
    },
    clear() {
      state.agenda.requireIdle();
      requireGoal(state);
      const { plan, log } = state.held.session;
      plan.clearGoal();
      log.append({ type: "goal_cleared" });
      plan.setTodos([]);
      state.briefing.add("The user has cleared the goal. There is none now.");
      state.changed();
    },
  };
}

function requireGoal({ status }: State): Goal {
  if (!status.goal) throw new Error("There is no goal. Set one first.");
  return status.goal;
}
