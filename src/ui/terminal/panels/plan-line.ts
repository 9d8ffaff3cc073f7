import type { Status } from "#conversation/conversation.ts";
import type { Todo } from "#guards/guard.ts";
import type { Goal } from "#log/plan.ts";
import { cut, cutBefore, dotted, oneLine } from "../transcript/lines.ts";
import { Panel } from "./panel.ts";
import { currentTodo, goalState, todoHeading, todoMark } from "./plan-parts.ts";

/** What the sidebar shows, for a screen with no room for one. */
export class PlanLine extends Panel {
  protected draw({ goal, todos }: Status, width: number): string[] {
    return [...(goal ? [this.#goal(goal, width)] : []), ...(todos.length > 0 ? [this.#todos(todos)] : [])];
  }

  #goal(goal: Goal, width: number): string {
    const { look } = this;
    const { paint, glyph, say } = look;
    const command = goal.check && cut(look, oneLine(goal.check), Math.floor(width / 4));
    const check = command && `${paint.muted(say({ en: "check", zh: "检查" }))} ${paint.name(command)}`;
    const ending = paint.muted(` ${glyph.dot} `) + dotted(look, [check, goalState(look, goal)]);
    return cutBefore(look, `${paint.bold(say({ en: "Goal ", zh: "目标" }))} ${oneLine(goal.objective)}`, ending, width);
  }

  #todos(todos: readonly Todo[]): string {
    const current = currentTodo(todos);
    const heading = todoHeading(this.look, todos);
    return current ? `${heading} ${todoMark(this.look, current)} ${oneLine(current.content)}` : heading;
  }
}
