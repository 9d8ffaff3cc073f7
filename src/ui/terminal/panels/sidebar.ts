import type { Status } from "#conversation/conversation.ts";
import { todosShown } from "#conversation/transcript/todos.ts";
import type { Extensions } from "#extensions/extensions.ts";
import type { Goal } from "#log/plan.ts";
import type { Look } from "../look.ts";
import { dotted, firstLines, oneLine, wrap } from "../transcript/lines.ts";
import { Panel } from "./panel.ts";
import { goalState, todoHeading, todoLines } from "./plan.ts";

const MOST_LINES = 6;
/** How many finished todos at the top of the list are shown, so that the current one stays visible. */
const MOST_FINISHED = 5;

/** The goal, its check, the todos and the MCP servers, beside the transcript of a wide screen. */
export class Sidebar extends Panel {
  constructor(
    look: Look,
    status: () => Status,
    private readonly servers?: () => ServerCount,
  ) {
    super(look, status);
  }

  protected draw(status: Status, width: number): string[] {
    const { goal } = status;
    const { paint, glyph, say } = this.look;
    const inner = width - 2;
    const none = [
      paint.bold(say({ en: "Goal", zh: "目标" })),
      ...wrap(say({ en: "None yet. Set one with /goal.", zh: "暂无。用 /goal 设定。" }), inner, paint.muted),
    ];
    const lines = [
      ...(goal ? this.#goal(goal, status, inner) : none),
      ...this.#check(goal, inner),
      ...this.#todos(status, inner),
      ...this.#servers(),
    ];
    const framed = lines.map((line, index) => `${paint.border(index === 0 ? glyph.topLeft : glyph.bar)} ${line}`);
    return [...framed, paint.border(glyph.bottomLeft)];
  }

  #goal(goal: Goal, status: Status, width: number): string[] {
    const { paint, say } = this.look;
    return [
      dotted(this.look, [paint.bold(say({ en: "Goal", zh: "目标" })), goalState(this.look, goal, status)]),
      ...this.#paragraph(goal.objective, width),
      ...(goal.reason ? this.#paragraph(goal.reason, width).map(paint.warn) : []),
    ];
  }

  #check(goal: Goal | null, width: number): string[] {
    if (!goal) return [];
    const { paint, say } = this.look;
    const title = paint.bold(say({ en: "Check", zh: "检查" }));
    if (!goal.check) {
      const none = say({ en: "None, so nothing can be proven.", zh: "没有检查，无法验证。" });
      return ["", title, ...wrap(none, width, paint.muted)];
    }
    const whose = goal.checkBy === "user" ? { en: "yours", zh: "由你设定" } : { en: "the model's", zh: "由模型设定" };
    const heading = dotted(this.look, [title, paint.muted(say(whose))]);
    return ["", heading, ...this.#paragraph(goal.check, width).map(paint.name)];
  }

  #todos(status: Status, width: number): string[] {
    const { todos } = todosShown(status);
    if (todos.length === 0) return [];
    const { paint, glyph, say } = this.look;
    const firstOpen = todos.findIndex(({ status }) => status !== "completed");
    const hidden = Math.max(0, (firstOpen < 0 ? todos.length : firstOpen) - MOST_FINISHED);
    const earlier = paint.muted(
      `${glyph.ellipsis} ${say({ en: `${hidden} more done`, zh: `另有 ${hidden} 项已完成` })}`,
    );
    const lines = todos.slice(hidden).flatMap((todo) => todoLines(this.look, todo, width));
    return ["", todoHeading(this.look, status), ...(hidden > 0 ? [earlier] : []), ...lines];
  }

  #servers(): string[] {
    if (!this.servers) return [];
    const { paint, say } = this.look;
    const { connected, failed, all } = this.servers();
    const up = paint.muted(say({ en: `${connected}/${all} connected`, zh: `已连接 ${connected}/${all}` }));
    const down = failed > 0 && paint.bad(say({ en: `${failed} failed`, zh: `${failed} 个失败` }));
    return all > 0 ? ["", dotted(this.look, [`${paint.bold("MCP")} ${up}`, down])] : [];
  }

  #paragraph(text: string, width: number): string[] {
    return firstLines(this.look, wrap(oneLine(text), width), MOST_LINES);
  }
}

const POLL_MS = 500;

export interface ServerCount {
  connected: number;
  failed: number;
  all: number;
}

export function serverCount({ mcp }: Extensions): ServerCount {
  const states = (mcp?.status() ?? []).map(({ state }) => state).filter((state) => state !== "disabled");
  const count = (wanted: string) => states.filter((state) => state === wanted).length;
  return { connected: count("connected"), failed: count("failed"), all: states.length };
}

/** Servers connect and crash in the background, and no event of the conversation reports that, so this polls. */
export function watchServerCount(extensions: Extensions, changed: () => void): Timer {
  let last = serverCount(extensions);
  const poll = (): void => {
    const now = serverCount(extensions);
    if (!Bun.deepEquals(now, last)) changed();
    last = now;
  };
  return setInterval(poll, POLL_MS).unref();
}
