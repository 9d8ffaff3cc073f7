// /rewind: choosing an earlier point, and what goes back to it.
import { shortened } from "#text/printable.ts";
import type { Words } from "#text/words.ts";
import type { RewindChoice } from "../conversation.ts";
import { type Command, type CommandContext, type Outcome, oneOf, WrongArguments, wholeNumber } from "./command.ts";
import { notReversed } from "./files.ts";

const PARTS = {
  both: { en: "The files and the conversation", zh: "文件与对话" },
  conversation: { en: "Only the conversation", zh: "仅对话" },
  files: { en: "Only the files", zh: "仅文件" },
} satisfies Record<string, Words>;
const PART_NAMES = Object.keys(PARTS) as (keyof typeof PARTS)[];

export const REWIND: Command = {
  name: "rewind",
  usage: "[N [both|conversation|files]]",
  help: { en: "Go back to an earlier message or program", zh: "回到之前的消息或程序" },
  async run(rest, context) {
    const { conversation, say } = context;
    const [number, part, force, extra] = rest.split(/\s+/);
    const points = await conversation.history.rewindPoints();
    if (!number) return pointChoices(points, context);
    const point = wholeNumber(number);
    const chosen = points[point - 1];
    if (extra) throw new WrongArguments();
    if (!chosen)
      throw new Error(
        say({ en: `There is no point ${point}. /rewind lists them.`, zh: `没有第 ${point} 个节点。用 /rewind 查看。` }),
      );
    const name = shortened(chosen.text, 40);
    if (!part) {
      const choices = PART_NAMES.map((word) => ({ line: `/rewind ${point} ${word}`, label: say(PARTS[word]) }));
      return {
        type: "choices",
        title: say({ en: `What goes back to before "${name}"`, zh: `把什么恢复到“${name}”之前` }),
        choices,
      };
    }
    const word = oneOf(part, PART_NAMES);
    if (force) oneOf(force, ["force", "--force"]);
    const request = { point, files: word !== "conversation", conversation: word !== "files", force: Boolean(force) };
    const result = await conversation.history.rewind(request);
    if (result.status === "edited" || result.status === "running")
      return notReversed(
        result,
        { verb: "rewind", zh: "回退", opposite: "undo", line: `/rewind ${point} ${word} force` },
        context,
      );
    // Every view shows the event that names the files.
    if (word === "files")
      return result.status === "done"
        ? undefined
        : { en: "The files are already as they were then.", zh: "文件已是当时的状态。" };
    const text = say({ en: `The conversation is back to before "${name}".`, zh: `对话已回到“${name}”之前。` });
    return { type: "text", text, tone: "good", typed: chosen.kind === "message" ? chosen.text : undefined };
  },
};

function pointChoices(points: readonly RewindChoice[], { say, glyph }: CommandContext): Outcome {
  if (points.length === 0) return { en: "There is nothing to go back to yet.", zh: "还没有可回退的节点。" };
  const choices = points.map(({ kind, text, changedSince: count }, at) => ({
    line: `/rewind ${at + 1}`,
    label: `${kind === "message" ? glyph.pointer : `  ${glyph.dot}`} ${shortened(text, 44)}`,
    detail: count
      ? say({ en: `${count} ${count === 1 ? "file" : "files"} changed since`, zh: `之后改动 ${count} 个文件` })
      : undefined,
  }));
  return { type: "choices", title: say({ en: "Go back to before", zh: "回到哪一步之前" }), choices: choices.reverse() };
}
