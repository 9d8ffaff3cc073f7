// The goal and the todos, as text for the panels.
import type { Todo } from "#guards/guard.ts";
import type { Goal } from "#log/plan.ts";
import type { Look } from "../look.ts";
import { hang, oneLine } from "../transcript/lines.ts";

export function goalState({ paint, say }: Look, goal: Goal): string {
  if (goal.proven) return paint.good(say({ en: "proven", zh: "已验证" }));
  switch (goal.phase) {
    case "active":
      return paint.accent(say({ en: "active", zh: "进行中" }));
    case "paused":
      return paint.muted(say({ en: "paused", zh: "已暂停" }));
    case "blocked":
      return paint.warn(say({ en: "blocked", zh: "受阻" }));
    case "complete":
      return paint.warn(say({ en: "claimed", zh: "声称完成" }));
  }
}

export function todoHeading({ paint, say }: Look, todos: readonly Todo[]): string {
  const done = todos.filter(({ status }) => status === "completed").length;
  return `${paint.bold(say({ en: "Todos", zh: "待办" }))} ${paint.muted(`${done}/${todos.length}`)}`;
}

export function currentTodo(todos: readonly Todo[]): Todo | undefined {
  return todos.find(({ status }) => status === "in_progress") ?? todos.find(({ status }) => status === "pending");
}

export function todoMark({ paint, glyph }: Look, { status }: Todo): string {
  if (status === "completed") return paint.good(glyph.ok);
  return status === "in_progress" ? paint.accent(glyph.active) : paint.muted(glyph.pending);
}

export function todoLines(look: Look, todo: Todo, width: number): string[] {
  const paints = { completed: look.paint.muted, in_progress: look.paint.bold, pending: undefined };
  return hang(`${todoMark(look, todo)} `, oneLine(todo.content), width, paints[todo.status]);
}
