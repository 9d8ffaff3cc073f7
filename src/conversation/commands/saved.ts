// /save, and the user's prompts, scripts and skills as commands.
import type { ResultEvent } from "#agent/events.ts";
import type { SavedCommand } from "#extensions/saved/saved.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { shortened } from "#text/printable.ts";
import type { Draft } from "../conversation.ts";
import { type Command, type CommandContext, type Outcome, shownPath, WrongArguments } from "./command.ts";

/** These only send a message, so a saved command may take their names. */
export const REPLACEABLE = ["init", "review"];
const LISTED_CHARACTERS = 80;
const FLAG = /(?:^|\s)--(user|force)(?=\s|$)/g;

export const SAVE: Command = {
  name: "save",
  usage: "NAME [KEY=VALUE...] [TEXT] [--user]",
  help: { en: "Keep the last good program as a script", zh: "把上一个成功的程序保存为脚本" },
  async run(rest, context) {
    const { conversation, extensions, say } = context;
    const flags = [...rest.matchAll(FLAG)].map(([, flag]) => flag);
    const [, given, typed = ""] =
      /^\/?([\p{L}\p{N}][\p{L}\p{N}_-]{0,63})(?:\.ts)?(?:\s+(.*))?$/su.exec(rest.replace(FLAG, "").trim()) ?? [];
    if (!given) throw new WrongArguments();
    const options = { name: given.toLowerCase(), user: flags.includes("user"), force: flags.includes("force") };
    const { name } = options;
    if (!conversation.saved) throw new Error("Scripts cannot be saved here.");
    if (options.user && !extensions)
      throw new Error("From here, a script is saved in the workspace. Leave out --user.");
    try {
      const file = shownPath(await conversation.saved.save(typed, options), context);
      return {
        en: `Saved ${file}. Run it as /${name}, or with cst-ptc run ${name}.`,
        zh: `已保存 ${file}。用 /${name} 或 cst-ptc run ${name} 运行。`,
        tone: "good",
      };
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
      const question = say({ en: `The script ${name} exists. Overwrite it?`, zh: `脚本 ${name} 已存在。要覆盖吗？` });
      const declined = say({ en: "Nothing was written.", zh: "没有写入任何内容。" });
      return { type: "confirm", question, line: `/save ${rest} --force`, declined };
    }
  },
};

/** One whose name is `taken` by a built-in command is named after its origin, as `project:undo`. */
export function asCommand(saved: SavedCommand, taken: readonly string[]): Command {
  const { name, origin, kind, usage } = saved;
  const help = shortened(saved.description, LISTED_CHARACTERS);
  return {
    name: taken.includes(name) && !REPLACEABLE.includes(name) ? `${origin}:${name}` : name,
    // A prompt's arguments can always be left out.
    usage: kind === "script" || usage.startsWith("[") ? usage || undefined : `[${usage || "TEXT"}]`,
    help: { en: help, zh: help },
    whileBusy: kind === "prompt",
    anyArguments: true,
    run: (rest, context) =>
      kind === "prompt" ? { type: "send", draft: saved.draft(rest) } : run(saved, rest, context),
  };
}

async function run(script: SavedCommand, rest: string, { conversation, workspace }: CommandContext): Promise<Outcome> {
  let draft: Draft;
  try {
    draft = script.draft(rest);
  } catch (error) {
    return { type: "error", text: messageOf(error), mayBeMessage: rest !== "" };
  }
  const running = conversation.saved?.runScript(draft);
  // A remote client follows the events, and its request must not wait for the script's end.
  const result = workspace && (await running);
  const text = result?.ok && resultText(result).trimEnd();
  return text ? { type: "text", text } : undefined;
}

/** What a program printed and returned, in whole lines. */
export function resultText({ output, value }: ResultEvent): string {
  if (value === undefined) return output;
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return output + (text.endsWith("\n") ? text : `${text}\n`);
}
