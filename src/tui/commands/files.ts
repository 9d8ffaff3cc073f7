// The workspace's files, and what turns did to them.
import { absolutePath, within } from "../../../guards/paths.ts";
import type { TurnName, UndoResult } from "../../history/undo.ts";
import { shortened } from "../../text/call-summary.ts";
import type { Words } from "../look.ts";
import { unquoted } from "./arguments.ts";
import type { CommandContext, SlashCommand } from "./command.ts";

const MOST_LISTED = 12;

const DIRECTIONS = {
  undo: { past: "Undid", zh: "撤销", opposite: "redo" },
  redo: { past: "Redid", zh: "重做", opposite: "undo" },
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

export const FILE_COMMANDS: readonly SlashCommand[] = [
  {
    name: "diff",
    usage: "[PATH]",
    help: { en: "Show git's status and diff", zh: "查看 git status 与 diff" },
    whileBusy: true,
    async run(rest, { conversation, dialogs, screen, look }) {
      const { status, diff } = await conversation.workspace.gitChanges(unquoted(rest) || undefined);
      const text = [status.trimEnd(), diff.trimEnd()].filter(Boolean).join("\n\n");
      const none = {
        en: `Nothing has changed${rest && ` in ${rest}`} since the last commit.`,
        zh: `自上次提交以来${rest && ` ${rest} `}没有改动。`,
      };
      if (!text) return screen.note(look.say(none));
      await dialogs.page(look.say({ en: "Changes since the last commit", zh: "自上次提交以来的改动" }), text, "diff");
    },
  },
  {
    name: "undo",
    help: { en: "Take back the last turn's file changes", zh: "撤销上一回合的文件改动" },
    run: (_rest, context) => reverse("undo", context),
  },
  {
    name: "redo",
    help: { en: "Bring back what was undone", zh: "恢复刚撤销的改动" },
    run: (_rest, context) => reverse("redo", context),
  },
  {
    name: "image",
    usage: "PATH",
    help: { en: "Attach an image to the next message", zh: "给下一条消息附加图片" },
    whileBusy: true,
    run: (rest, context) => context.screen.attach(pathOf(rest, context)),
  },
  {
    name: "init",
    help: { en: "Have the model write AGENTS.md", zh: "让模型编写 AGENTS.md" },
    run: (_rest, { conversation, look }) => conversation.send({ text: look.say(INIT_REQUEST) }),
  },
];

/** The absolute path that an argument names, as it is typed or as `@` completes it. */
export function pathOf(
  rest: string,
  {
    conversation: {
      config: { setup },
    },
  }: CommandContext,
): string {
  return absolutePath(unquoted(rest.replace(/^@/, "")), { cwd: setup.folders.workspace, home: setup.folders.home });
}

export function shownPath(path: string, { conversation }: CommandContext): string {
  return within(conversation.status.workspace, path) || path;
}

async function reverse(direction: Direction, context: CommandContext): Promise<void> {
  const { conversation, dialogs, screen, look } = context;
  const { zh, opposite } = DIRECTIONS[direction];
  let result = await conversation.history[direction]();
  if (result.status === "edited") {
    const edited = listed(result.edited, context).join(", ");
    const question = {
      en: `Edited since that turn: ${edited}\nLose those edits and ${direction} anyway? /${opposite} brings them back.`,
      zh: `这些文件在那之后被改过：${edited}\n仍要${zh}并丢弃这些修改吗？/${opposite} 可以找回。`,
    };
    if (await dialogs.confirm(look.say(question))) result = await conversation.history[direction](true);
  }
  screen.note(outcome(result, direction, context), result.status === "done" ? "good" : "plain");
}

function outcome(result: UndoResult, direction: Direction, context: CommandContext): string {
  const { say } = context.look;
  const { past, zh } = DIRECTIONS[direction];
  if (result.status === "nothing") return say({ en: `There is nothing to ${direction}.`, zh: `没有可${zh}的改动。` });
  if (result.status === "edited") return say({ en: "Nothing was changed.", zh: "没有做任何改动。" });
  const turn = titled(result.turn, context);
  if (result.status === "running") {
    return say({ en: `${turn} is still running. Wait for it or stop it.`, zh: `${turn} 仍在运行。请等待或停止它。` });
  }
  const lines = (verb: Words, paths: string[]) => listed(paths, context).map((path) => `  ${say(verb)} ${path}`);
  const skipped = { en: "skipped (too large, unreadable or moved in)", zh: "已跳过（过大、不可读或从别处移入）" };
  const uncovered = {
    en: "A command in that turn ran with no snapshot, so what it changed stays.",
    zh: "该回合有命令在没有快照的情况下运行，它的改动仍然保留。",
  };
  return [
    say({ en: `${past} ${turn}.`, zh: `已${zh} ${turn}。` }),
    ...lines({ en: "restored", zh: "已恢复" }, result.restored),
    ...lines({ en: "removed", zh: "已删除" }, result.removed),
    ...lines(skipped, result.skipped),
    ...(result.uncovered ? [say(uncovered)] : []),
  ].join("\n");
}

function titled({ label }: TurnName, { look }: CommandContext): string {
  return label.trim() ? `"${shortened(label, 50)}"` : look.say({ en: "a turn", zh: "一个回合" });
}

function listed(paths: readonly string[], context: CommandContext): string[] {
  const names = paths.slice(0, MOST_LISTED).map((path) => shownPath(path, context));
  const more = paths.length - names.length;
  return more > 0 ? [...names, context.look.say({ en: `${more} more`, zh: `另外 ${more} 个` })] : names;
}
