// The workspace's files, and what turns did to them.

import type { UndoResult } from "#system/undo/undo.ts";
import { shortened, shown } from "#text/printable.ts";
import type { Words } from "#text/words.ts";
import { type Command, type CommandContext, type Outcome, oneOf, shownPath } from "./command.ts";

const MOST_LISTED = 12;

const DIRECTIONS = {
  undo: { zh: "撤销", opposite: "redo" },
  redo: { zh: "重做", opposite: "undo" },
};
type Direction = keyof typeof DIRECTIONS;

const INIT_REQUEST: Words = {
  en: `Write an AGENTS.md at the root of this project, for coding agents that will work in it. Look at the project first. \
Say what it is, how it is laid out, how to build, test and lint it, and which conventions its code follows. \
Keep it short, and include only what you have confirmed. If there is one already, improve it and keep what still holds.`,
  zh: `请在本项目根目录写一份 AGENTS.md，供之后在这里工作的编程 agent 阅读。先查看项目，\
再说明它是什么、目录结构、如何构建、测试和检查，以及代码遵循的约定。\
保持简短，只写你确认过的内容。如果文件已存在，请改进它并保留仍然正确的部分。`,
};

export const FILE_COMMANDS: readonly Command[] = [
  {
    name: "undo",
    usage: "[force]",
    help: { en: "Take back the last turn's file changes", zh: "撤销上一回合的文件改动" },
    run: (rest, context) => reverse("undo", rest, context),
  },
  {
    name: "redo",
    usage: "[force]",
    help: { en: "Bring back what was undone", zh: "恢复刚撤销的改动" },
    run: (rest, context) => reverse("redo", rest, context),
  },
  {
    name: "init",
    help: { en: "Have the model write AGENTS.md", zh: "让模型编写 AGENTS.md" },
    run: (_rest, { say }) => ({ type: "send", draft: { text: say(INIT_REQUEST) } }),
  },
];

async function reverse(direction: Direction, rest: string, context: CommandContext): Promise<Outcome> {
  const { conversation } = context;
  const { zh, opposite } = DIRECTIONS[direction];
  if (rest) oneOf(rest, ["force", "--force"]);
  const result = await conversation.history[direction](rest !== "");
  if (result.status === "nothing") return { en: `There is nothing to ${direction}.`, zh: `没有可${zh}的改动。` };
  // Every view shows the event of one that was done.
  if (result.status === "done") return undefined;
  return notReversed(result, { verb: direction, zh, opposite, line: `/${direction} force` }, context);
}

/** Why files were not put back. `line` is the command that goes over later edits, and `opposite` takes that back. */
export function notReversed(
  result: UndoResult & { status: "edited" | "running" },
  { verb, zh, opposite, line }: Record<"verb" | "zh" | "opposite" | "line", string>,
  context: CommandContext,
): Outcome {
  const { say } = context;
  if (result.status === "edited") {
    const edited = listed(result.edited, context).join(", ");
    const files = edited && say({ en: `Edited since that turn: ${edited}`, zh: `这些文件在那之后被改过：${edited}` });
    const commits = result.git?.length ? say({ en: "Your commits stay.", zh: "你的提交会保留。" }) : "";
    const since = [files, ...(result.git ?? []).map(shown), commits].filter(Boolean).join("\n");
    const question = {
      en: `${since}\nLose those edits and ${verb} anyway? /${opposite} brings them back.`,
      zh: `${since}\n仍要${zh}并丢弃这些修改吗？/${opposite} 可以找回。`,
    };
    const declined = say({ en: "Nothing was changed.", zh: "没有做任何改动。" });
    return { type: "confirm", question: say(question), line, declined };
  }
  const { label } = result.turn;
  const turn = label.trim() ? `"${shortened(label, 50)}"` : say({ en: "a turn", zh: "一个回合" });
  return { en: `${turn} is still running. Wait for it or stop it.`, zh: `${turn} 仍在运行。请等待或停止它。` };
}

function listed(paths: readonly string[], context: CommandContext): string[] {
  const names = paths.slice(0, MOST_LISTED).map((path) => shownPath(path, context));
  const more = paths.length - names.length;
  return more > 0 ? [...names, context.say({ en: `${more} more`, zh: `另外 ${more} 个` })] : names;
}
