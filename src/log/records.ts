// Files of JSON lines that are only ever appended to. Each line is one write, so parallel hooks need no lock.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "#guards/errors.ts";
import { type Fields, fieldsOf } from "#guards/fields.ts";

const VERSION = 1;
const KEPT_MS = 30 * 24 * 3600 * 1000;

/** Named by a digest, so that no key can lead out of the folder. */
export function recordFile(data: string, kind: "sessions" | "audit" | "policies", key: string): string {
  return join(data, "hooks", kind, `${Bun.SHA256.hash(key, "hex").slice(0, 32)}.jsonl`);
}

export function appendRecords(path: string, records: readonly object[]): void {
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    prune(dirname(path));
  }
  // The line end comes first, so that a line torn by a full disk does not spoil the next.
  appendFileSync(path, records.map((record) => `\n${JSON.stringify({ version: VERSION, ...record })}`).join(""), {
    mode: 0o600,
  });
}

export function readRecords<Kind>(path: string): Kind[] {
  const records = linesOf(path).map(fieldsOf);
  if (records.some(({ version }) => Number(version) > VERSION))
    throw new Error(`${path} was written by a newer cst-ptc. Update cst-ptc to use it.`);
  return records.filter((record): record is Fields & Kind => record.version === VERSION);
}

function linesOf(path: string): string[] {
  try {
    return readFileSync(path, "utf8").split("\n").filter(Boolean);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

function prune(folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && Date.now() - stats.mtimeMs > KEPT_MS) rmSync(path, { force: true });
  }
}
