// Each session's cache counts, kept in the user's data folder so that they outlast its log.
// A session has one file, and its lock lets only one process write there. The file's lines add up.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { COUNTS, cacheUseByModel, type ModelCounts, requestsIn } from "./cache-use.ts";
import type { Entry } from "./entry.ts";
import type { SessionPlace } from "./folder.ts";
import { LogError } from "./log.ts";

const VERSION = 1;

export class CacheStatistics {
  readonly folder: string;

  constructor({ data, workspace }: SessionPlace) {
    this.folder = join(data, "cache-statistics", Bun.SHA256.hash(workspace, "hex").slice(0, 24));
  }

  add(id: string, entries: readonly Entry[]): void {
    this.#write(appendFileSync, id, entries);
  }

  /** From the session's whole log, which may be older than its file here. */
  replace(id: string, entries: readonly Entry[]): void {
    this.#write(writeFileSync, id, entries);
  }

  ids(): string[] {
    const files = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return files.filter((name) => name.endsWith(".jsonl")).map((name) => basename(name, ".jsonl"));
  }

  /** A torn line is passed over. Throws a `LogError` for a file of a newer version. */
  read(id: string): ModelCounts[] {
    const path = join(this.folder, `${id}.jsonl`);
    const lines = readFileSync(path, "utf8").split("\n").flatMap(parseLine);
    if (lines.some(({ version }) => version > VERSION))
      throw new LogError(`${path} was written by a newer cst-ptc. Update cst-ptc to read it.`);
    return lines.filter((line) => COUNTS.every((name) => Number.isFinite(line[name])));
  }

  #write(write: typeof appendFileSync, id: string, entries: readonly Entry[]): void {
    const uses = cacheUseByModel(requestsIn(entries));
    if (uses.length === 0) return;
    const lines = uses.map(({ hitRate: _, ...counts }) => `${JSON.stringify({ version: VERSION, ...counts })}\n`);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    write(join(this.folder, `${id}.jsonl`), lines.join(""), { mode: 0o600 });
  }
}

function parseLine(line: string): (ModelCounts & { version: number })[] {
  try {
    return [JSON.parse(line) ?? []].flat();
  } catch {
    return [];
  }
}
