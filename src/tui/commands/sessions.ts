// Starting, choosing, naming, copying, saving and deleting sessions.
import { statSync } from "node:fs";
import type { SessionSummary } from "../../session/stored-sessions.ts";
import { shortened } from "../../text/call-summary.ts";
import { unquoted, wholeNumber } from "./arguments.ts";
import type { CommandContext, SlashCommand } from "./command.ts";
import { pathOf, shownPath } from "./files.ts";

const TITLE_LENGTH = 40;

export const SESSION_COMMANDS: readonly SlashCommand[] = [
  {
    name: "new",
    help: { en: "Start a new session", zh: "新建会话" },
    async run(_rest, { conversation, screen, look }) {
      await conversation.sessions.create();
      const started = {
        en: "This is a new session. /session lists the others.",
        zh: "已新建会话。/session 可查看其他会话。",
      };
      screen.note(look.say(started), "good");
    },
  },
  {
    name: "session",
    usage: "[ID]",
    help: { en: "Go on with another session", zh: "切换到另一个会话" },
    async run(rest, context) {
      const { conversation, screen, look } = context;
      const id = rest || (await pickSession(context));
      if (!id) return;
      if (id !== conversation.status.id) await conversation.sessions.open(id);
      const name = named(conversation.status);
      screen.note(look.say({ en: `This is the session ${name}.`, zh: `当前会话：${name}。` }), "good");
    },
  },
  {
    name: "rename",
    usage: "TITLE",
    help: { en: "Name this session", zh: "给当前会话命名" },
    whileBusy: true,
    run(rest, { conversation, screen, look }) {
      conversation.history.rename(unquoted(rest));
      const { title } = conversation.status;
      screen.note(look.say({ en: `Renamed to "${title}".`, zh: `已命名为“${title}”。` }), "good");
    },
  },
  {
    name: "fork",
    usage: "[TURN]",
    help: { en: "Go on in a copy, from any turn", zh: "从某个回合起复制出新会话" },
    async run(rest, context) {
      const { conversation, screen, look } = context;
      const turn = rest ? wholeNumber(rest) : await pickTurn(context);
      if (turn === undefined) return;
      const original = conversation.status.id;
      await conversation.sessions.fork(turn);
      const forked = {
        en: `This is a copy up to turn ${turn}. Files are as they were.\n/session ${original} goes back.`,
        zh: `这是截至第 ${turn} 回合的副本，文件保持不变。\n用 /session ${original} 返回。`,
      };
      screen.note(look.say(forked), "good");
    },
  },
  {
    name: "export",
    usage: "[FILE]",
    help: { en: "Save this session as Markdown", zh: "把会话导出为 Markdown" },
    whileBusy: true,
    run: exportSession,
  },
  {
    name: "delete",
    usage: "[ID]",
    help: { en: "Delete this session, or another", zh: "删除当前或指定的会话" },
    run: deleteSession,
  },
];

function named({ id, title }: { id: string; title: string }): string {
  return title ? `"${shortened(title, TITLE_LENGTH)}" (${id})` : id;
}

async function pickSession({ conversation, dialogs, screen, look }: CommandContext): Promise<string | undefined> {
  const sessions = conversation.sessions.list();
  if (sessions.length === 0) {
    screen.note(look.say({ en: "This workspace has no sessions yet.", zh: "这个工作区还没有会话。" }));
    return undefined;
  }
  const choiceOf = ({ id, time, title, messages }: SessionSummary) => {
    const count = look.say({ en: `${messages} ${messages === 1 ? "message" : "messages"}`, zh: `${messages} 条消息` });
    return {
      value: id,
      label: shortened(title, TITLE_LENGTH) || id,
      detail: [localTime(time), count, id].join(` ${look.glyph.dot} `),
      current: id === conversation.status.id,
    };
  };
  return dialogs.pick(look.say({ en: "Sessions", zh: "会话" }), sessions.map(choiceOf));
}

function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

async function pickTurn({ conversation, dialogs, screen, look }: CommandContext): Promise<number | undefined> {
  const turns = conversation.history.turns();
  if (turns.length === 0) screen.note(look.say({ en: "There is nothing to fork yet.", zh: "还没有可复制的回合。" }));
  if (turns.length <= 1) return turns[0]?.turn;
  const choices = turns.map(({ turn, text }) => ({ value: turn, label: `${turn}. ${shortened(text, 60)}` }));
  return dialogs.pick(look.say({ en: "Fork after which turn?", zh: "复制到哪个回合为止？" }), choices.toReversed());
}

async function exportSession(rest: string, context: CommandContext): Promise<void> {
  const { conversation, dialogs, screen, look } = context;
  const file = rest ? pathOf(rest, context) : undefined;
  const exists = file !== undefined && statSync(file, { throwIfNoEntry: false })?.isFile();
  if (exists) {
    const name = shownPath(file, context);
    const question = { en: `${name} exists. Overwrite it?`, zh: `${name} 已存在。要覆盖吗？` };
    const kept = { en: "Nothing was written.", zh: "没有写入任何内容。" };
    if (!(await dialogs.confirm(look.say(question)))) return screen.note(look.say(kept));
  }
  const written = shownPath(conversation.sessions.exportTo(file, exists), context);
  screen.note(look.say({ en: `Exported to ${written}`, zh: `已导出到 ${written}` }), "good");
}

async function deleteSession(rest: string, context: CommandContext): Promise<void> {
  const { conversation, dialogs, screen, look } = context;
  const session = rest ? storedSession(rest, context) : conversation.status;
  const name = named(session);
  const question = { en: `Delete the session ${name} for good?`, zh: `要永久删除会话 ${name} 吗？` };
  const kept = { en: "Nothing was deleted.", zh: "没有删除任何内容。" };
  if (!(await dialogs.confirm(look.say(question)))) return screen.note(look.say(kept));
  await conversation.sessions.delete(rest ? session.id : undefined);
  screen.note(look.say({ en: `Deleted the session ${name}.`, zh: `已删除会话 ${name}。` }), "good");
}

function storedSession(start: string, { conversation, look }: CommandContext): SessionSummary {
  const [found, another] = conversation.sessions.list().filter(({ id }) => id.startsWith(start));
  if (found && !another) return found;
  const problem = {
    en: `${found ? "More than one" : "No"} session's id starts with "${start}". /session lists them.`,
    zh: `${found ? "有多个" : "没有"}会话的 id 以“${start}”开头。用 /session 查看。`,
  };
  throw new Error(look.say(problem));
}
