// The short items of a transcript: the user's messages, notes, a turn's end, and what the model is doing.
import type { ItemOf } from "#conversation/transcript/items.ts";
import { turnOutcome } from "#conversation/transcript/wording.ts";
import { wholeSeconds } from "#text/figures.ts";
import type { Look } from "../look.ts";
import { changedFiles, hang, moreLines, oneLine, safe } from "./lines.ts";
import { spinner } from "./spinner.ts";

const MOST_MESSAGE_LINES = 30;

export function drawMessage(look: Look, { text, images, steering }: ItemOf<"message">, width: number): string[] {
  const { paint, glyph, say } = look;
  const all = safe(text.trim()).split("\n");
  const shown = all.slice(0, MOST_MESSAGE_LINES).join("\n");
  const below = [
    all.length > MOST_MESSAGE_LINES && moreLines(look, all.length - MOST_MESSAGE_LINES),
    ...images.map((name) => paint.muted(`[${say({ en: "image", zh: "图片" })} ${oneLine(name)}]`)),
    steering && paint.muted(say({ en: "(steering this turn)", zh: "（引导当前回合）" })),
  ];
  return [
    ...hang(paint.accent(`${glyph.pointer} `), shown, width, (line) => paint.accent(paint.bold(line))),
    ...below.filter(Boolean).map((line) => `  ${line}`),
  ];
}

export function drawNote({ paint, glyph, say }: Look, { text, tone }: ItemOf<"note">, width: number): string[] {
  const marks = {
    plain: paint.muted(glyph.dot),
    good: paint.good(glyph.ok),
    warn: paint.warn("!"),
    bad: paint.bad(glyph.failed),
  };
  return hang(`${marks[tone]} `, safe(say(text).trimEnd()), width);
}

export function drawActivity(look: Look, { text, clock }: ItemOf<"activity">): string[] {
  return [`${spinner(look)} ${look.paint.muted(`${look.say(text)} ${wholeSeconds(Date.now() - clock.began)}`)}`];
}

export function drawTurnEnd(look: Look, { done }: ItemOf<"end">, width: number): string[] {
  const { paint, glyph, say } = look;
  const files = changedFiles(look, done.changed, width - 2).map((line) => `  ${line}`);
  const outcome = turnOutcome(done);
  if (!outcome) return files;
  const { title, tone, mark = "dot", detail, cause = "" } = outcome;
  const colour = paint[tone === "plain" ? "muted" : tone];
  const below = detail ? `${say({ en: ": ", zh: "：" })}${safe(say(detail))}\n${oneLine(cause)}`.trimEnd() : "";
  return [...files, ...hang(`${colour(glyph[mark])} `, colour(paint.bold(say(title))) + below, width)];
}
