import type { Todo } from "#guards/guard.ts";
import type { Status } from "../conversation.ts";

/**
 * The todos as they are drawn. Between turns nothing is in progress, and there is no `count` if the model never
 * ticked any off, since "0/3" under a finished turn would say that nothing was done.
 */
export function todosShown({ todos, busy }: Pick<Status, "todos" | "busy">): {
  todos: readonly Todo[];
  count?: { done: number; all: number };
} {
  const done = todos.filter(({ status }) => status === "completed").length;
  const count = { done, all: todos.length };
  if (busy) return { todos, count };
  const resting = todos.map((todo): Todo => (todo.status === "in_progress" ? { ...todo, status: "pending" } : todo));
  return { todos: resting, count: done > 0 ? count : undefined };
}

/** Nothing ever closes a goal that has no check, so it is shown as work in progress only in a turn that has todos. */
export function restsUnchecked({ goal, busy, todos }: Pick<Status, "goal" | "busy" | "todos">): boolean {
  return (!busy || todos.length === 0) && goal?.phase === "active" && !goal.check;
}
