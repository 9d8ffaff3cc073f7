// The JSON files in which the product keeps what the user chose.

import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { editJsonc, type JsonEdit, parseJsonc } from "#guards/config/jsonc.ts";
import { fieldsIn, STORED_VERSION } from "#guards/config/stored.ts";
import { readBytes, readTextFile } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";

export { readStored } from "#guards/config/stored.ts";

const CARRIAGE_RETURN = 13;

/** Reads the file afresh, and keeps its comments and the fields it does not know. Only its owner can read the result. */
export function updateStored(path: string, change: (fields: Fields) => Fields): void {
  const before = readTextFile(path) ?? "";
  const fields = fieldsIn(before, path);
  const wanted = { version: STORED_VERSION, ...fields, ...change(fields) };
  const text = isPlain(before) ? `${JSON.stringify(wanted, null, 2)}\n` : edited(before, fields, wanted, path);
  const lineEnd = readBytes(path)?.includes(CARRIAGE_RETURN) ? "\r\n" : "\n";
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically(path, text.replaceAll("\n", lineEnd), { mode: 0o600 });
  } catch (error) {
    throw new ConfigError(`Cannot save ${path} (${messageOf(error)}). Make its folder writable.`);
  }
}

function isPlain(text: string): boolean {
  try {
    JSON.parse(text.trim() || "{}");
    return true;
  } catch {
    return false;
  }
}

function edited(before: string, fields: Fields, wanted: Fields, path: string): string {
  const start = parseJsonc(before, path) === undefined ? `${before}\n{}\n` : before;
  const text = differences(fields, wanted, []).reduce(editJsonc, start);
  if (differences(fieldsIn(text, path), wanted, []).length === 0) return text;
  throw new ConfigError(`Cannot save ${path}, which gives a field twice. Take one of the two out.`);
}

/** The smallest edits, since the comments inside a replaced object would go with it. */
function differences(from: unknown, to: unknown, keys: string[]): JsonEdit[] {
  if (!isFields(from) || !isFields(to)) return Bun.deepEquals(from, to) ? [] : [{ keys, value: to }];
  const names = Object.keys({ ...from, ...to }).reverse();
  return names.flatMap((name) => differences(from[name], to[name], [...keys, name]));
}
