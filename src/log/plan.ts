import type { GoalPhase, Todo } from "#guards/guard.ts";

export interface Goal {
  objective: string;
  phase: GoalPhase;
  /** A command that exits 0 once the objective is met. */
  check?: string;
  checkBy?: "user" | "model";
  /** True only when the host saw the check pass. */
  proven: boolean;
  /** It was proven until the user's undo or redo, and its check has not run since. */
  undone?: true;
  /** Why it is blocked or paused. */
  reason?: string;
}

export type PlanChange = { type: "goal"; goal: Goal } | { type: "todos"; todos: readonly Todo[] };

/** The goal, which lasts from turn to turn, and the todos, which do not. */
export class Plan {
  #goal: Goal | null = null;
  #todos: readonly Todo[] = [];
  /** The user's check holds for a whole turn, even once it has passed: the model could otherwise drop it with a new goal. */
  #usersCheck: string | undefined;
  readonly #onChange: (change: PlanChange) => void;

  /** `goal` is that of a session which goes on. */
  constructor(onChange: (change: PlanChange) => void, goal: Goal | null = null) {
    this.#goal = goal;
    this.#onChange = onChange;
  }

  get goal(): Goal | null {
    return this.#goal;
  }

  get todos(): readonly Todo[] {
    return this.#todos;
  }

  beginTurn(todos: readonly Todo[] = []): void {
    this.setTodos(todos);
    this.#usersCheck = this.#goal?.checkBy === "user" && !this.#goal.proven ? this.#goal.check : undefined;
  }

  /** The user's own goal. Its check, if it has one, is theirs. */
  setUsersGoal(
    objective: string,
    check?: string,
    { phase, reason }: Pick<Goal, "phase" | "reason"> = { phase: "active" },
  ): void {
    this.#usersCheck = check;
    this.setGoal({
      objective,
      phase,
      check,
      checkBy: check ? "user" : undefined,
      proven: false,
      ...(reason && { reason }),
    });
  }

  /** The model's goal. It keeps the user's check, and an unmet one of its own unless it gives another or the user undid that work. */
  createGoal(objective: string, given?: string): Goal {
    const check =
      this.#usersCheck ?? given ?? (this.#goal?.proven || this.#goal?.undone ? undefined : this.#goal?.check);
    const checkBy = this.#usersCheck ? "user" : check ? "model" : undefined;
    return this.setGoal({ objective, phase: "active", check, checkBy, proven: false });
  }

  setGoal(goal: Goal): Goal {
    this.#goal = goal;
    this.#onChange({ type: "goal", goal });
    // The model need not close its todos, so a goal that is met closes them.
    if (goal.phase === "complete" && this.#todos.some(({ status }) => status !== "completed"))
      this.setTodos(this.#todos.map((todo) => ({ ...todo, status: "completed" })));
    return goal;
  }

  /** Only the user does this. The caller logs it. */
  clearGoal(): void {
    this.#goal = null;
    this.#usersCheck = undefined;
  }

  setTodos(todos: readonly Todo[]): void {
    if (todos.length === 0 && this.#todos.length === 0) return;
    this.#todos = todos;
    this.#onChange({ type: "todos", todos });
  }
}
