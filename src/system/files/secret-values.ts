// The values in a file of secrets that are worth masking.
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { decodeText } from "#guards/text.ts";

type Named = [name: string, value: string];

const SHORTEST = 8;
/** Below this, a value of letters alone or of digits alone is taken for a setting, unless its name says otherwise. */
const SHORTEST_PLAIN = 12;
const SECRET_NAME = /key|token|secret|pass|pwd|cred|auth|salt|private/i;
/** These turn up in any output, and hide nothing. */
const COMMONPLACE =
  /^(postgres|password|https?:\/\/(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?(\/[a-z\d/]{0,12})?|-----(BEGIN|END) .*)$/;
const TEMPLATES = ["example", "sample", "template", "dist"].map((ending) => `.env.${ending}`);

/** What a template beside it also holds is left out, since anyone may read that. */
export function secretValues(path: string): Named[] {
  const templates = TEMPLATES.map((name) => join(dirname(path), name));
  const open = new Set(templates.flatMap(valuesIn).map(([, value]) => value));
  return valuesIn(path)
    .filter(([, value]) => !open.has(value))
    .flatMap(withParts)
    .filter(isWorthMasking);
}

/** A file in another format, such as a key, gives its lines and the quoted values in them. */
function valuesIn(path: string): Named[] {
  const text = textOf(path);
  const name = basename(path);
  if (/(^|\.)env(\.|$)/.test(name)) return Object.entries(parseEnv(text)).map(([key, value = ""]) => [key, value]);
  const values = text.split("\n").flatMap((line) => [line, /[:=]\s*["']?(.*?)["']?,?\s*$/.exec(line)?.[1] ?? ""]);
  return values.map((value) => ["secret", value.trim()]);
}

function textOf(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch {
    // No command can load it either.
    return "";
  }
}

/** A program may print one line of a key, or only the password of an address. */
function withParts([name, value]: Named): Named[] {
  const lines = value.split(/\r?\n|\\n/).map((line): Named => [name, line.trim()]);
  const password = /^[\w+.-]+:\/\/[^/:@]*:([^/]+)@/.exec(value)?.[1] ?? "";
  return [[name, value], ...lines, [`${name}_password`, password]];
}

function isWorthMasking([name, value]: Named): boolean {
  if (value.length < SHORTEST || COMMONPLACE.test(value)) return false;
  return value.length >= SHORTEST_PLAIN || SECRET_NAME.test(name) || (/\d/.test(value) && /[a-z]/i.test(value));
}
