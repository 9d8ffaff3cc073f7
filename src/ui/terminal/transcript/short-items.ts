// The short items of a transcript: the user's messages, notes, a turn's end, the model's activity, and the welcome.
import type { ItemOf } from "#conversation/transcript/items.ts";
import { turnOutcome } from "#conversation/transcript/wording.ts";
import { wholeSeconds } from "#text/figures.ts";
import type { Action } from "../keys/actions.ts";
import type { Keymap } from "../keys/keymap.ts";
import type { Look, Words } from "../look.ts";
import { changedFiles, hang, moreLines, oneLine, safe, spinner, wrap } from "./lines.ts";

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

const INTRODUCTION: Words = {
  en: "Say what you want done. The model writes programs, and every call they make passes the guards.",
  zh: "说出你想做的事。\n模型编写程序，每次调用都经过守卫。",
};

const PREFIXES: [string, Words] = ["/  @  !", { en: "a command, a file, a shell line", zh: "命令、文件、shell 命令" }];

const KEYS: [Action, Words][] = [
  ["palette", { en: "all commands", zh: "全部命令" }],
  ["toggle_output", { en: "unfold the last program", zh: "展开最近的程序" }],
  ["cancel", { en: "stop the agent", zh: "停止当前工作" }],
  ["keys", { en: "all keys", zh: "全部快捷键" }],
];

export function drawWelcome({ paint, say }: Look, keymap: Keymap, width: number): string[] {
  const inner = Math.min(width - 2, 64);
  const rows = [PREFIXES];
  for (const [action, words] of KEYS) {
    const [key] = keymap.labels(action);
    if (key) rows.push([key, words]);
  }
  const column = Math.max(...rows.map(([key]) => key.length)) + 3;
  const keys = rows.flatMap(([key, words]) => hang(key.padEnd(column), say(words), inner, paint.muted));
  const lines = ["", paint.accent(paint.bold("cst-ptc")), ...wrap(say(INTRODUCTION), inner, paint.muted), "", ...keys];
  return lines.map((line) => `  ${line}`);
}
