// The one table of slash commands, and how a typed line finds its entry. It runs in a browser too.

import { messageOf } from "#guards/errors.ts";
import { editDistance, nearest } from "#guards/nearest.ts";
import { UNICODE } from "#text/glyphs.ts";
import { shortened } from "#text/printable.ts";
import type { Words } from "#text/words.ts";
import type { Conversation } from "../conversation.ts";
import { AGENTS } from "./agents.ts";
import { CHANGE_COMMANDS } from "./changes.ts";
import { type Command, type CommandContext, type Group, type Wording, WrongArguments } from "./command.ts";
import { CONTEXT } from "./context.ts";
import { APPROVAL_COMMANDS, SESSION_ALIASES } from "./familiar.ts";
import { FILE_COMMANDS } from "./files.ts";
import { GUARD_COMMANDS } from "./guards.ts";
import { MODEL_COMMANDS } from "./models.ts";
import { PLUGIN_COMMANDS } from "./plugins.ts";
import { type CommandListing, type CommandResult, needsArgument, type Part, type Row, synopsis } from "./result.ts";
import { REWIND } from "./rewind.ts";
import { asCommand, REPLACEABLE, SAVE } from "./saved.ts";
import { SESSION_COMMANDS } from "./sessions.ts";
import { SKILL_COMMANDS } from "./skills.ts";
import { COST, STATUS } from "./status.ts";
import { TURN_COMMANDS } from "./turns.ts";

const SECTIONS = {
  general: { en: "General", zh: "常用", commands: [STATUS, CONTEXT, COST] },
  turn: { en: "Goal and turn", zh: "目标与回合", commands: TURN_COMMANDS },
  files: { en: "Files", zh: "文件", commands: [...CHANGE_COMMANDS, REWIND, ...FILE_COMMANDS] },
  sessions: { en: "Sessions", zh: "会话", commands: [...SESSION_COMMANDS, ...SESSION_ALIASES] },
  model: { en: "Model", zh: "模型", commands: MODEL_COMMANDS },
  guards: { en: "Guards", zh: "守卫", commands: [...GUARD_COMMANDS, ...APPROVAL_COMMANDS] },
  extensions: { en: "Extensions", zh: "扩展", commands: [...SKILL_COMMANDS, ...PLUGIN_COMMANDS, AGENTS, SAVE] },
};

const AS_MESSAGE = {
  en: "\nIf the line is a message, put /queue before it.",
  zh: "\n如果这是一条消息，请在前面加上 /queue。",
};

export interface FrontEnd {
  /** By default, English. */
  wording?: Wording;
  /** The groups that its user may reach. By default, all that the conversation has. */
  groups?: readonly Group[];
  /** Commands that it offers although it withholds their group. */
  alsoOffered?: readonly string[];
  /** The commands that only it has, by their section of /help. One takes the place of a shared command of its name. */
  own?: Partial<Record<keyof typeof SECTIONS, readonly Command[]>>;
  /** What its /help has before and after the commands. */
  help?(): { opening: string; closing: readonly Part[] };
  /** It opens a list of choices at once, and calls `fetch` itself. */
  lateChoices?: boolean;
  /** A person types its commands, and is asked before yolo is turned on. */
  confirmsYolo?: boolean;
}

export class CommandTable {
  readonly #conversation: Conversation;
  readonly #frontEnd: FrontEnd;
  readonly #context: CommandContext;
  readonly #sections: (Words & { commands: readonly Command[] })[];
  /** With those that are not offered, so that their names are not taken for paths. */
  readonly #all: readonly Command[];
  readonly #offered: readonly Command[];

  constructor(conversation: Conversation, frontEnd: FrontEnd = {}) {
    const { own, alsoOffered = [], groups = ["sessions", "model", "config", "workspace", "extensions"] } = frontEnd;
    const { say, glyph }: Wording = frontEnd.wording ?? { say: ({ en }) => en, glyph: UNICODE };
    const help: Command = {
      name: "help",
      help: frontEnd.help
        ? { en: "List the commands and keys", zh: "列出命令与按键" }
        : { en: "List the commands", zh: "列出命令" },
      whileBusy: true,
      run: () => this.#help(),
    };
    const ownNames = Object.values(own ?? {}).flatMap((commands) => commands.map(({ name }) => name));
    this.#conversation = conversation;
    this.#frontEnd = frontEnd;
    this.#context = {
      conversation,
      say,
      glyph,
      confirmsYolo: frontEnd.confirmsYolo,
      ...Object.fromEntries(groups.map((name) => [name, conversation[name]])),
    };
    this.#sections = Object.entries(SECTIONS).map(([name, section]) => ({
      ...section,
      commands: [
        ...(name === "general" ? [help] : []),
        ...section.commands.filter((shared) => !ownNames.includes(shared.name)),
        ...(own?.[name as keyof typeof own] ?? []),
      ],
    }));
    this.#all = this.#sections.flatMap(({ commands }) => commands);
    this.#offered = this.#all.filter(
      ({ name, needs }) => !needs || (conversation[needs] && (groups.includes(needs) || alsoOffered.includes(name))),
    );
  }

  list(): CommandListing[] {
    const { say } = this.#context;
    const saved = this.#saved();
    return [...this.#offered.filter((command) => !replaces(saved, command)), ...saved].map(
      ({ name, usage, help, whileBusy = false }) => ({
        name,
        usage,
        help: say(help),
        whileBusy,
      }),
    );
  }

  /** What the argument of this command can be completed to. */
  words(name: string): readonly string[] {
    const words = this.#offered.find((command) => command.name === name)?.words ?? [];
    return typeof words === "function" ? words(this.#context as CommandContext<Group>) : words;
  }

  /** Whether the line is a command that need not wait for the turn to end. */
  worksWhileBusy(line: string): boolean {
    const found = this.#find(line)?.command;
    return found !== undefined && "run" in found && found.whileBusy === true;
  }

  /** Never rejects. A line that is no command, such as one that starts with a path, comes back to be sent. */
  async run(line: string): Promise<CommandResult> {
    const { command, rest = "" } = this.#find(line) ?? {};
    if (!command) return { type: "send", draft: { text: line } };
    const { conversation, say } = this.#context;
    const refuse = (why: Words): CommandResult => {
      const mayBeMessage = /\S\s+\S/.test(rest);
      return { type: "error", text: say(why) + (mayBeMessage ? say(AS_MESSAGE) : ""), mayBeMessage };
    };
    if (!("run" in command)) return refuse(command);
    if (conversation.status.busy && !command.whileBusy) {
      return refuse({
        en: `/${command.name} cannot run during a turn. Wait for it to end, or stop it with Esc.`,
        zh: `回合进行中不能使用 /${command.name}。请等它结束，或按 Esc 停止。`,
      });
    }
    try {
      if (!fits(command, rest)) throw new WrongArguments();
      // An offered command has the group that it needs.
      const outcome = await command.run(rest, this.#contextFor(command) as CommandContext<Group>);
      if (!outcome) return { type: "none" };
      if (!("type" in outcome)) return { type: "text", text: say(outcome), tone: outcome.tone };
      if (outcome.type !== "choices" || !outcome.fetch || this.#frontEnd.lateChoices) return outcome;
      return { ...outcome, ...(await outcome.fetch()), fetch: undefined };
    } catch (error) {
      if (!(error instanceof WrongArguments)) return { type: "error", text: messageOf(error) };
      const { en, zh } = command.help;
      return refuse({ en: `Usage: ${synopsis(command)}\n${en}`, zh: `用法：${synopsis(command)}\n${zh}` });
    }
  }

  /** A command always gets the group that it needs, even one that is withheld from the others. */
  #contextFor({ needs }: Command): CommandContext {
    return needs && !this.#context[needs] ? { ...this.#context, [needs]: this.#conversation[needs] } : this.#context;
  }

  /** The user's prompts, scripts and skills. */
  #saved(): Command[] {
    const taken = this.#all.map(({ name }) => name);
    return this.#context.conversation.saved?.list().map((saved) => asCommand(saved, taken)) ?? [];
  }

  #find(line: string): { command: Command | Words | undefined; rest: string } | undefined {
    // A saved command is found by its whole name alone, which may have a colon or a dot in it.
    const [, whole = "", after = ""] = /^\/(\S+)(?:\s+(.*))?$/s.exec(line.trim()) ?? [];
    const saved =
      whole &&
      !this.#all.some(({ name }) => name === whole && !REPLACEABLE.includes(name)) &&
      this.#saved().find(({ name }) => name === whole.toLowerCase());
    if (saved) return { command: saved, rest: after };
    const [, typed, rest = ""] = /^\/([\p{L}\p{N}_-]*)(?:\s+(.*))?$/su.exec(line.trim()) ?? [];
    if (typed === undefined || (typed === "" && rest !== "")) return undefined;
    return { command: this.#named(typed.toLowerCase() || "help", rest), rest };
  }

  /** The command, or why there is none. Undefined when the line is a message. */
  #named(typed: string, rest: string): Command | Words | undefined {
    const given = `/${shortened(typed, 40)}`;
    const exact = this.#all.find(({ name }) => name === typed);
    if (exact && this.#offered.includes(exact)) return exact;
    if (exact)
      return {
        en: `${given} cannot be used here. /help lists what can.`,
        zh: `这里不能使用 ${given}。用 /help 查看可用的命令。`,
      };
    // What follows can decide: `/st` is `/status`, `/st hurry` is `/steer`, and `/app is down` is a message.
    const started = this.#offered.filter(({ name }) => name.startsWith(typed));
    const fitting = started.filter((command) => fits(command, rest));
    const found = rest || fitting.length === 1 ? fitting : started;
    if (found.length === 1) return found[0];
    const listed = found.map(({ name }) => `/${name}`).join(", ");
    if (listed) return { en: `${given} could be ${listed}.`, zh: `${given} 可能是 ${listed}。` };
    const near = rest
      ? this.#offered.find((command) => isTypo(typed, command.name) && fits(command, rest))?.name
      : nearest(
          typed,
          this.list().map(({ name }) => name),
        );
    if (rest && !near) return undefined;
    return {
      en: `There is no command ${given}. ${near ? `Did you mean /${near}?` : "/help lists them."}`,
      zh: `没有 ${given} 这个命令。${near ? `是不是 /${near}？` : "用 /help 查看全部命令。"}`,
    };
  }

  #help(): CommandResult {
    const { say } = this.#context;
    const { opening = "", closing = [] } = this.#frontEnd.help?.() ?? {};
    const saved = this.#saved();
    const shown = [...this.#offered.filter((command) => !replaces(saved, command)), ...saved];
    const sections = [
      ...this.#sections,
      { en: "Saved commands, scripts and skills", zh: "已保存的命令、脚本与 skills", commands: saved },
    ];
    const rows = sections.flatMap((section): Row[] => {
      const offered = section.commands.filter((command) => shown.includes(command));
      const rowOf = (command: Command): Row => [
        `${command.whileBusy ? "*" : " "} ${synopsis(command)}`,
        say(command.help),
      ];
      return offered.length > 0 ? [["", ""], [say(section), ""], ...offered.map(rowOf)] : [];
    });
    const first = say({
      en: "The start of a name is enough. * works during a turn too.",
      zh: "输入命令的唯一前缀即可。标 * 的在回合进行中也能用。",
    });
    const parts = [`${first}\n${opening}`.trim(), rows.slice(1), ...closing];
    return { type: "page", title: say({ en: "Help", zh: "帮助" }), parts };
  }
}

function replaces(saved: readonly Command[], { name }: Command): boolean {
  return saved.some((command) => command.name === name);
}

/** Whether the usage has room for `rest`. A usage with no space and no free text takes one word. */
function fits(command: Command, rest: string): boolean {
  if (command.anyArguments) return true;
  if (!rest) return !needsArgument(command);
  return command.usage !== undefined && (!/\s/.test(rest) || / |TEXT|TITLE|PATH|\.\.\./.test(command.usage));
}

/** One letter is wrong, or two are swapped. */
function isTypo(typed: string, name: string): boolean {
  if (Math.abs(typed.length - name.length) > 1) return false;
  const sorted = (word: string) => [...word].sort().join("");
  return editDistance(typed, name) <= (sorted(typed) === sorted(name) ? 2 : 1);
}
