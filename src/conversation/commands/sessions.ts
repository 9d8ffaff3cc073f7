// Starting, choosing, naming, copying, saving and deleting sessions.
import { codeOf } from "#guards/errors.ts";
import type { SessionSummary } from "#log/stored-sessions.ts";
import { localTime } from "#text/figures.ts";
import { shortened } from "#text/printable.ts";
import {
  type Command,
  type CommandContext,
  type Outcome,
  shownPath,
  splitForce,
  typedPath,
  unquoted,
  WrongArguments,
  wholeNumber,
} from "./command.ts";

type Context = CommandContext<"sessions">;

const TITLE_LENGTH = 40;

export const SESSION_COMMANDS: readonly Command[] = [
  {
    name: "new",
    help: { en: "Start a new session", zh: "新建会话" },
    needs: "sessions",
    async run(_rest, { sessions }) {
      await sessions.create();
      return {
        en: "This is a new session. /session lists the others.",
        zh: "已新建会话。/session 可查看其他会话。",
        tone: "good",
      };
    },
  },
  {
    name: "session",
    usage: "[ID]",
    help: { en: "Go on with another session", zh: "切换到另一个会话" },
    needs: "sessions",
    async run(id, context) {
      const { conversation, sessions } = context;
      if (!id) return sessionChoices(context);
      if (id !== conversation.status.id) await sessions.open(id);
      const name = named(conversation.status);
      return { en: `This is the session ${name}.`, zh: `当前会话：${name}。`, tone: "good" };
    },
  },
  {
    name: "rename",
    usage: "TITLE",
    help: { en: "Name this session", zh: "给当前会话命名" },
    whileBusy: true,
    async run(rest, { conversation }) {
      await conversation.history.rename(unquoted(rest));
      const { title } = conversation.status;
      return { en: `Renamed to "${title}".`, zh: `已命名为“${title}”。`, tone: "good" };
    },
  },
  {
    name: "fork",
    usage: "[TURN]",
    help: { en: "Go on in a copy, from any turn", zh: "从某个回合起复制出新会话" },
    needs: "sessions",
    run: fork,
  },
  {
    name: "export",
    usage: "[FILE] [--force]",
    help: { en: "Save this session as Markdown", zh: "把会话导出为 Markdown" },
    needs: "sessions",
    whileBusy: true,
    run: exportSession,
  },
  {
    name: "delete",
    usage: "[ID] [--force]",
    help: { en: "Delete this session, or another", zh: "删除当前或指定的会话" },
    needs: "sessions",
    run: deleteSession,
  },
];

function named({ id, title }: { id: string; title: string }): string {
  return title ? `"${shortened(title, TITLE_LENGTH)}" (${id})` : id;
}

async function sessionChoices({ conversation, sessions, say, glyph }: Context): Promise<Outcome> {
  const choices = (await sessions.list()).map(({ id, time, title, messages }) => {
    const count = say({ en: `${messages} ${messages === 1 ? "message" : "messages"}`, zh: `${messages} 条消息` });
    return {
      line: `/session ${id}`,
      label: shortened(title, TITLE_LENGTH) || id,
      detail: [localTime(time), count, id].join(` ${glyph.dot} `),
      current: id === conversation.status.id,
    };
  });
  if (choices.length === 0) return { en: "This workspace has no sessions yet.", zh: "这个工作区还没有会话。" };
  return { type: "choices", title: say({ en: "Sessions", zh: "会话" }), choices };
}

async function fork(rest: string, { conversation, sessions, say }: Context): Promise<Outcome> {
  const turns = conversation.history.turns();
  if (!rest && turns.length > 1) {
    const choices = turns.map(({ turn, text }) => ({
      line: `/fork ${turn}`,
      label: `${turn}. ${shortened(text, 60)}`,
    }));
    const title = say({ en: "Fork after which turn?", zh: "复制到哪个回合为止？" });
    return { type: "choices", title, choices: choices.toReversed() };
  }
  const turn = rest ? wholeNumber(rest) : turns[0]?.turn;
  if (turn === undefined) return { en: "There is nothing to fork yet.", zh: "还没有可复制的回合。" };
  const original = conversation.status.id;
  await sessions.fork(turn);
  return {
    en: `This is a copy up to turn ${turn}. Files are as they were.\n/session ${original} goes back.`,
    zh: `这是截至第 ${turn} 回合的副本，文件保持不变。\n用 /session ${original} 返回。`,
    tone: "good",
  };
}

function exportSession(rest: string, context: Context): Outcome {
  const { sessions, say } = context;
  const [typed, force] = splitForce(rest);
  const file = typedPath(typed);
  try {
    const written = shownPath(sessions.exportTo(file || undefined, force), context);
    return { en: `Exported to ${written}`, zh: `已导出到 ${written}`, tone: "good" };
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    const question = say({ en: `${file} exists. Overwrite it?`, zh: `${file} 已存在。要覆盖吗？` });
    const declined = say({ en: "Nothing was written.", zh: "没有写入任何内容。" });
    return { type: "confirm", question, line: `/export ${typed} --force`, declined };
  }
}

async function deleteSession(rest: string, context: Context): Promise<Outcome> {
  const { conversation, sessions, say } = context;
  const { status } = conversation;
  const [start, force] = splitForce(rest);
  if (/\s/.test(start)) throw new WrongArguments();
  const session = start && start !== status.id ? await storedSession(start, context) : status;
  const name = named(session);
  if (!force) {
    const question = say({ en: `Delete the session ${name} for good?`, zh: `要永久删除会话 ${name} 吗？` });
    const declined = say({ en: "Nothing was deleted.", zh: "没有删除任何内容。" });
    return { type: "confirm", question, line: `/delete ${session.id} --force`, declined };
  }
  await sessions.delete(session.id);
  return { en: `Deleted the session ${name}.`, zh: `已删除会话 ${name}。`, tone: "good" };
}

async function storedSession(start: string, { sessions, say }: Context): Promise<SessionSummary> {
  const [found, another] = (await sessions.list()).filter(({ id }) => id.startsWith(start));
  if (found && !another) return found;
  const problem = {
    en: `${found ? "More than one" : "No"} session's id starts with "${start}". /session lists them.`,
    zh: `${found ? "有多个" : "没有"}会话的 id 以“${start}”开头。用 /session 查看。`,
  };
  throw new Error(say(problem));
}
