// The goal and the todos: their two panels, and the text that the sidebar shares.

import type { Status } from "#conversation/conversation.ts";
import { restsUnchecked, todosShown } from "#conversation/transcript/todos.ts";
import type { Todo } from "#guards/guard.ts";
import type { Goal } from "#log/plan.ts";
import type { Look } from "../look.ts";
import { cut, cutBefore, dotted, hang, oneLine } from "../transcript/lines.ts";
import { Panel } from "./panel.ts";

/** What the sidebar shows, for a screen with no room for one. */
export class PlanLine extends Panel {
  protected draw(status: Status, width: number): string[] {
    const { goal, todos } = status;
    if (restsUnchecked(status) && !todosShown(status).count?.done) return [];
    return [...(goal ? [this.#goal(goal, status, width)] : []), ...(todos.length > 0 ? [this.#todos(status)] : [])];
  }

  #goal(goal: Goal, status: Status, width: number): string {
    const { look } = this;
    const { paint, glyph, say } = look;
    const command = goal.check && cut(look, oneLine(goal.check), Math.floor(width / 4));
    const check = command && `${paint.muted(say({ en: "check", zh: "检查" }))} ${paint.name(command)}`;
    const ending = paint.muted(` ${glyph.dot} `) + dotted(look, [check, goalState(look, goal, status)]);
    return cutBefore(look, `${paint.bold(say({ en: "Goal ", zh: "目标" }))} ${oneLine(goal.objective)}`, ending, width);
  }

  #todos(status: Status): string {
    const current = currentTodo(todosShown(status).todos);
    const heading = todoHeading(this.look, status);
    return current ? `${heading} ${todoMark(this.look, current)} ${oneLine(current.content)}` : heading;
  }
}

/** Every todo, in full. */
export class TodoPanel extends Panel {
  protected draw(status: Status, width: number): string[] {
    const { todos } = todosShown(status);
    const { paint, say } = this.look;
    if (todos.length === 0) return [paint.muted(say({ en: "No todos yet.", zh: "暂无待办。" }))];
    return [todoHeading(this.look, status), ...todos.flatMap((todo) => todoLines(this.look, todo, width))];
  }
}

export function goalState({ paint, say }: Look, goal: Goal, status: Status): string {
  if (restsUnchecked(status)) return paint.muted(say({ en: "no check", zh: "无检查" }));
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

export function todoHeading({ paint, say }: Look, status: Status): string {
  const { count } = todosShown(status);
  return paint.bold(say({ en: "Todos", zh: "待办" })) + (count ? ` ${paint.muted(`${count.done}/${count.all}`)}` : "");
}

function currentTodo(todos: readonly Todo[]): Todo | undefined {
  return todos.find(({ status }) => status === "in_progress") ?? todos.find(({ status }) => status === "pending");
}

function todoMark({ paint, glyph }: Look, { status }: Todo): string {
  if (status === "completed") return paint.good(glyph.ok);
  return status === "in_progress" ? paint.accent(glyph.active) : paint.muted(glyph.pending);
}

export function todoLines(look: Look, todo: Todo, width: number): string[] {
  const paints = { completed: look.paint.muted, in_progress: look.paint.bold, pending: undefined };
  return hang(`${todoMark(look, todo)} `, oneLine(todo.content), width, paints[todo.status]);
}
