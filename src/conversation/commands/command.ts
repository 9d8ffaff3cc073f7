// What a slash command is, and how it reads the text after its name.

import type { Extensions } from "#extensions/extensions.ts";
import { within } from "#guards/paths.ts";
import type { UNICODE } from "#text/glyphs.ts";
import type { Words } from "#text/words.ts";
import type { Conversation } from "../conversation.ts";
import type { CommandResult } from "./result.ts";

/** The members of a conversation that a platform may lack, or a front end may withhold. */
export type Group = "sessions" | "model" | "config" | "workspace" | "extensions";

export interface Wording {
  say(words: Words): string;
  glyph: typeof UNICODE;
}

export type CommandContext<Needed extends Group = never> = Wording &
  Pick<Conversation, Group> &
  Required<Pick<Conversation, Needed>> & {
    conversation: Omit<Conversation, Group>;
    confirmsYolo?: boolean;
    /** The approval mode that /yolo goes back to. */
    beforeYolo?: "ask" | "auto";
  };

/** Words are short for a result of the type text, and nothing for one of the type none. */
export type Outcome = CommandResult | (Words & { tone?: "good" }) | undefined;

interface Entry<Needed extends Group> {
  /** Without the slash. */
  name: string;
  /** What may follow the name. If it starts with a bracket, it may be left out. */
  usage?: string;
  help: Words;
  /** It can be used while a turn runs. */
  whileBusy?: boolean;
  /** It takes any text after its name, whatever its usage says. */
  anyArguments?: true;
  /** What its argument can be completed to. */
  words?: readonly string[] | ((context: CommandContext<Needed>) => readonly string[]);
  /** `rest` is the text after the name. What it throws becomes a result of the type error. */
  run(rest: string, context: CommandContext<Needed>): Outcome | Promise<Outcome>;
}

/** One that `needs` a group is offered only where that group is present. */
export type Command = (Entry<never> & { needs?: undefined }) | { [G in Group]: Entry<G> & { needs: G } }[Group];

/** The command's usage is shown in its place. */
export class WrongArguments extends Error {}

/** The one of `words` that `rest` names, in any letter case. */
export function oneOf<Word extends string>(rest: string, words: readonly Word[]): Word {
  const word = words.find((word) => word === rest.toLowerCase());
  if (word === undefined) throw new WrongArguments();
  return word;
}

export function wholeNumber(rest: string): number {
  if (!/^[1-9]\d{0,8}$/.test(rest)) throw new WrongArguments();
  return Number(rest);
}

/** Without the quotes that a habit from the shell puts around the whole of it. */
export function unquoted(text: string): string {
  const [, double, single] = /^(?:"([^"]*)"|'([^']*)')$/.exec(text) ?? [];
  return double ?? single ?? text;
}

/** A path as it is typed, or as `@` completes it. */
export function typedPath(rest: string): string {
  return unquoted(rest.replace(/^@/, ""));
}

/** Takes a final `--force` off the text. */
export function splitForce(rest: string): [text: string, force: boolean] {
  const text = rest.replace(/(^|\s)--force$/, "");
  return [text.trim(), text !== rest];
}

export function shownPath(path: string, { conversation }: CommandContext): string {
  return within(conversation.status.workspace, path) || path;
}

/** Throws under the minimal tool set, which has none. */
export async function loadedExtensions(context: CommandContext<"extensions">, reload = false): Promise<Extensions> {
  const extensions = context.extensions.current;
  const minimal = {
    en: "The minimal tool set has no extensions. /tools default brings them in.",
    zh: "minimal 工具集不加载扩展。用 /tools default 启用。",
  };
  if (!extensions) throw new Error(context.say(minimal));
  await extensions.load();
  if (reload) requireIdle(context);
  if (reload) await extensions.reload();
  return extensions;
}

/** A reload ends every server and worker, which a running turn may be using. */
export function requireIdle({ conversation, say }: CommandContext): void {
  const busy = {
    en: "That cannot be done during a turn. Wait for it to end, or stop it with Esc.",
    zh: "回合进行中不能这样做。请等它结束，或按 Esc 停止。",
  };
  if (conversation.status.busy) throw new Error(say(busy));
}
