// The interface's language, colours and glyphs. Every component gets one `Look`, and writes no escape sequence of its own.
import type { Environment } from "#system/process/environment.ts";
import { ASCII, UNICODE } from "#text/glyphs.ts";
import type { Language, Words } from "#text/words.ts";

export type { Language, Words };

export type Paint = (text: string) => string;

const ROLES = {
  accent: { dark: 75, light: 25 },
  muted: { dark: 245, light: 242 },
  border: { dark: 240, light: 249 },
  good: { dark: 114, light: 28 },
  bad: { dark: 203, light: 160 },
  warn: { dark: 221, light: 130 },
  keyword: { dark: 176, light: 90 },
  string: { dark: 150, light: 22 },
  number: { dark: 215, light: 166 },
  name: { dark: 117, light: 24 },
};

/** Backgrounds, for the lines of a diff. */
const TINTS = { added: { dark: 22, light: 194 }, removed: { dark: 52, light: 224 } };

const ATTRIBUTES = { bold: [1, 22], italic: [3, 23], underline: [4, 24], inverse: [7, 27], struck: [9, 29] };

export interface Look {
  language: Language;
  say(words: Words): string;
  /** Colours are named by role, such as `good` or `muted`. */
  paint: Record<keyof typeof ROLES | keyof typeof TINTS | keyof typeof ATTRIBUTES, Paint>;
  glyph: typeof UNICODE;
  ascii: boolean;
  /** May change after the start, when the terminal reports its background. Whatever was drawn must then be drawn anew. */
  background: "dark" | "light";
}

export function createLook(
  env: Environment,
  chosen: { language?: Language; background?: Look["background"] } = {},
): Look {
  const language = chosen.language ?? (/^zh/i.test(env.LC_ALL || env.LC_MESSAGES || env.LANG || "") ? "zh" : "en");
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG;
  const ascii = env.CST_ASCII === "1" || (Boolean(locale) && !/utf-?8/i.test(locale ?? ""));
  const colours = Object.entries(ROLES).map(([role, shades]): [string, Paint] => [
    role,
    env.NO_COLOR ? (text) => text : (text) => `\x1b[38;5;${shades[look.background]}m${text}\x1b[39m`,
  ]);
  const tints = Object.entries(TINTS).map(([role, shades]): [string, Paint] => [
    role,
    env.NO_COLOR ? (text) => text : (text) => `\x1b[48;5;${shades[look.background]}m${text}\x1b[49m`,
  ]);
  const attributes = Object.entries(ATTRIBUTES).map(([name, [on, off]]): [string, Paint] => [
    name,
    (text) => `\x1b[${on}m${text}\x1b[${off}m`,
  ]);
  const look: Look = {
    language,
    say: (words) => words[language],
    paint: Object.fromEntries([...colours, ...tints, ...attributes]) as Look["paint"],
    glyph: ascii ? ASCII : UNICODE,
    ascii,
    background: chosen.background ?? (/;(7|15)$/.test(env.COLORFGBG ?? "") ? "light" : "dark"),
  };
  return look;
}
