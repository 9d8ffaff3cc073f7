// The goal, and what is said to the model.
import { UNLIMITED_STEPS } from "../session/options.ts";
import { type Command, type CommandContext, type Outcome, unquoted, WrongArguments, wholeNumber } from "./command.ts";
import { JOBS } from "./jobs.ts";
import { goalRows } from "./status.ts";

const GOAL_ACTIONS = ["pause", "resume", "clear"] as const;

const NO_GOAL = {
  en: "There is no goal. Set one with /goal TEXT [--check COMMAND].",
  zh: "还没有目标。用 /goal 目标 [--check 命令] 设定。",
};

const GOAL_CHANGED = {
  pause: { en: "The goal is paused. /goal resume takes it up again.", zh: "目标已暂停。用 /goal resume 恢复。" },
  resume: { en: "The goal is active again.", zh: "目标已恢复。" },
  clear: { en: "The goal is cleared.", zh: "目标已清除。" },
};

export const TURN_COMMANDS: readonly Command[] = [
  {
    name: "goal",
    usage: "[TEXT [--check COMMAND]|pause|resume|clear]",
    help: { en: "Work until a goal is met, or show it", zh: "设定目标并开始，或查看目标" },
    whileBusy: true,
    words: GOAL_ACTIONS,
    run(rest, context) {
      const { status, goal } = context.conversation;
      const action = GOAL_ACTIONS.find((action) => action === rest.toLowerCase());
      if (rest && !action) return startGoal(rest, context);
      if (!status.goal) return NO_GOAL;
      if (!action) return { type: "table", rows: goalRows(status.goal, context) };
      if (action === "clear") goal.clear();
      else goal.pause(action === "pause");
      return { ...GOAL_CHANGED[action], tone: "good" };
    },
  },
  {
    name: "todo",
    help: { en: "Show the todos", zh: "查看待办" },
    whileBusy: true,
    run(_rest, { conversation, glyph }) {
      const marks = { pending: glyph.pending, in_progress: glyph.active, completed: glyph.ok };
      const text = conversation.status.todos.map(({ status, content }) => `${marks[status]} ${content}`).join("\n");
      return text ? { type: "text", text } : { en: "There are no todos.", zh: "没有待办。" };
    },
  },
  {
    name: "steer",
    usage: "TEXT",
    help: { en: "Tell the model at its next step", zh: "在模型的下一步告诉它" },
    whileBusy: true,
    run(rest, { conversation, say }) {
      if (!conversation.status.busy) return { type: "send", draft: { text: rest } };
      const text = say({ en: "The model gets this at its next step.", zh: "模型会在下一步收到。" });
      return { type: "send", draft: { text: rest }, steering: true, text };
    },
  },
  {
    name: "queue",
    usage: "TEXT",
    help: { en: "Send a message once the turn has ended", zh: "等当前回合结束后发送" },
    whileBusy: true,
    run(rest, { conversation, say }) {
      const queued = say({ en: "Queued until this turn ends.", zh: "已排队，本回合结束后发送。" });
      return { type: "send", draft: { text: rest }, text: conversation.status.busy ? queued : undefined };
    },
  },
  {
    name: "continue",
    help: { en: "Go on from where the turn stopped", zh: "从回合停下的地方继续" },
    run: (_rest, { conversation }) => ({ type: "send", draft: conversation.accept("continue") }),
  },
  JOBS,
  {
    name: "retry",
    help: { en: "Drop the last reply and ask again", zh: "丢弃上一条回复并重问" },
    run: async (_rest, { conversation }) => void (await conversation.history.retry()),
  },
  {
    name: "compact",
    help: { en: "Summarise the history to free context", zh: "总结历史，压缩上下文" },
    // A compaction that took place is an event, which the transcript shows.
    run: async (_rest, { conversation }) =>
      (await conversation.history.compact()) ? undefined : { en: "Nothing was compacted.", zh: "没有压缩任何内容。" },
  },
  {
    name: "max-steps",
    usage: "[N|off]",
    help: { en: "Limit the model's steps in a turn", zh: "每回合最多调用模型几次" },
    needs: "model",
    whileBusy: true,
    run(rest, { conversation, model }) {
      if (rest) model.setMaxSteps(rest.toLowerCase() === "off" ? UNLIMITED_STEPS : wholeNumber(rest));
      const { maxSteps } = conversation.status;
      if (maxSteps >= UNLIMITED_STEPS) return { en: "Steps in a turn: no limit.", zh: "每回合不限步数。" };
      return { en: `Steps in a turn: at most ${maxSteps}.`, zh: `每回合最多 ${maxSteps} 步。` };
    },
  },
];

function startGoal(rest: string, { conversation, say }: CommandContext): Outcome {
  // Only the first --check is ours: the command may have one of its own.
  const [, text = rest, command] = /^(.*?)(?:^|\s)--check(?:=|\s|$)(.*)$/s.exec(rest) ?? [];
  const objective = unquoted(text.trim());
  const check = command && unquoted(command.trim());
  if (!objective || check === "") throw new WrongArguments();
  const set = check
    ? {
        en: `The goal is set. It is proven once this passes: ${check}`,
        zh: `目标已设定。以下命令通过才算验证：${check}`,
      }
    : { en: "The goal is set. It has no check of yours.", zh: "目标已设定，你没有指定检查命令。" };
  const { busy } = conversation.status;
  // A turn that sets its own goal ends with the check, even when it changes no file.
  if (check && !busy) return { type: "send", draft: { text: objective, check }, text: say(set) };
  conversation.goal.set(objective, check);
  return { type: "send", draft: { text: objective }, steering: busy, text: say(set) };
}
