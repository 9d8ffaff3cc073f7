// The user's changes to the goal.
import type { Goal } from "#log/plan.ts";
import type { GoalActions } from "./conversation.ts";
import type { State } from "./state.ts";

export function goalActions(state: State): GoalActions {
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
      state.held.session.plan.setUsersGoal(objective, check);
      tell(`The user has set the goal: ${objective}`, check);
    },
    setCheck(given) {
      const goal = requireGoal();
      const check = checkOf(given);
      if (check === goal.check && goal.checkBy !== "model") return;
      state.held.session.plan.setUsersGoal(goal.objective, check, goal.phase === "paused" ? goal : undefined);
      tell(`The user has ${check ? "changed" : "removed"} the goal's check.`, check);
    },
    pause(paused = true) {
      const goal = requireGoal();
      if (goal.phase === "complete") throw new Error("The goal is complete. Set a new one.");
      const reason = paused ? "The user paused it." : undefined;
      state.held.session.plan.setGoal({ ...goal, phase: paused ? "paused" : "active", reason });
      tell(paused ? "The user has paused the goal. Leave it for now." : "The user has resumed the goal.");
    },
    clear() {
      state.queue.requireIdle();
      requireGoal();
      const { plan, log } = state.held.session;
      plan.clearGoal();
      log.append({ type: "goal_cleared" });
      plan.setTodos([]);
      tell("The user has cleared the goal. There is none now.");
    },
  };
}
