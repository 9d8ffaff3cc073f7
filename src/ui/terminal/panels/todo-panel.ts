import type { Status } from "#conversation/conversation.ts";
import { Panel } from "./panel.ts";
import { todoHeading, todoLines } from "./plan-parts.ts";

/** Every todo, in full. */
export class TodoPanel extends Panel {
  protected draw({ todos }: Status, width: number): string[] {
    const { paint, say } = this.look;
    if (todos.length === 0) return [paint.muted(say({ en: "No todos yet.", zh: "暂无待办。" }))];
    return [todoHeading(this.look, todos), ...todos.flatMap((todo) => todoLines(this.look, todo, width))];
  }
}
