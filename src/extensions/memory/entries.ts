// A workspace's memory as it is stored, wherever that is.
import { messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";

const VERSION = 1;
/** All of it goes into every conversation. */
const MOST_KB = 16;

export type Entries = Map<string, string>;

export function setWithinLimit(entries: Entries, key: string, value: string): void {
  const before = sizeOf(entries);
  const after = sizeOf(entries.set(key, value));
  if (after <= Math.max(MOST_KB * 1024, before)) return;
  throw new Error(
    `The memory would be over its ${MOST_KB} KB, so nothing was saved. Delete or shorten an entry first.`,
  );
}

function sizeOf(entries: Entries): number {
  return new TextEncoder().encode(JSON.stringify(Object.fromEntries(entries))).length;
}

export function storedText(entries: Entries, workspace: string): string {
  return `${JSON.stringify({ version: VERSION, workspace, entries: Object.fromEntries(entries) }, null, 2)}\n`;
}

/** `path` names it in errors. */
export function parseEntries(text: string | undefined, path: string): Entries {
  if (!text?.trim()) return new Map();
  const damaged = (cause: string): Error =>
    new Error(`The memory in ${path} is damaged (${cause}), and was left as it is. Mend the file, or delete it.`);
  let stored: unknown;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    throw damaged(messageOf(error));
  }
  if (isFields(stored) && Number(stored.version) > VERSION) {
    throw new Error(`${path} was written by a newer cst-ptc. Update cst-ptc to use it.`);
  }
  if (!isFields(stored) || !isFields(stored.entries)) throw damaged('it has no "entries" object');
  const entries: Entries = new Map();
  for (const [key, value] of Object.entries(stored.entries)) {
    if (typeof value !== "string") throw damaged(`the value of ${JSON.stringify(key)} is not a string`);
    entries.set(key, value);
  }
  return entries;
}
