// The folder of results. Each trial is one file, written whole or not at all: a kill loses only what was running,
// and shards can share a folder.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { ConfigError } from "#guards/config/config-error.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";
import {
  differences,
  digest,
  type Plan,
  planSchema,
  RECORD_VERSION,
  type Row,
  resultSchema,
  type Score,
  type Trial,
  trialsOf,
} from "./plan.ts";
import { resultsCsv, summary } from "./reports.ts";
import { bytesOf } from "./tree.ts";

const PLAN = "plan.json";
const TRIALS = "trials";
const REPORTS = { csv: "results.csv", summary: "summary.md" };

export class EvalRecord {
  readonly trials: readonly Trial[];
  readonly #digest: string;

  private constructor(
    readonly folder: string,
    readonly plan: Plan,
  ) {
    this.trials = trialsOf(plan);
    this.#digest = digest(planSchema.parse(plan));
  }

  /** Undefined when the folder holds no evaluation. */
  static read(folder: string): EvalRecord | undefined {
    const plan = readJson(join(folder, PLAN), planSchema, "Give another folder");
    return plan && new EvalRecord(folder, plan);
  }

  /** Like `read`, but refuses a folder that holds another evaluation than `plan`. */
  static resume(folder: string, plan: Plan): EvalRecord | undefined {
    const stored = EvalRecord.read(folder);
    const changes = stored ? differences(stored.plan, plan) : [];
    if (changes.length === 0) return stored;
    throw new ConfigError(
      `${folder} holds another evaluation: ${changes.join("; ")}. Put that back to go on with it, or give another --out.`,
    );
  }

  /** Goes on with the folder's evaluation, or begins it there. */
  static open(folder: string, plan: Plan): EvalRecord {
    const stored = EvalRecord.resume(folder, plan);
    if (stored) return stored;
    const foreign = Object.values(REPORTS).find((name) => existsSync(join(folder, name)));
    // Looked for again, since a shard that shares the folder may have just begun it.
    if (foreign && !existsSync(join(folder, PLAN))) {
      throw new ConfigError(
        `${join(folder, foreign)} is not from cst-ptc eval, and would be lost. Give another --out.`,
      );
    }
    const record = new EvalRecord(folder, plan);
    record.#write(PLAN, `${JSON.stringify(plan, null, 2)}\n`);
    return record;
  }

  /** The trials that have a result, in order. */
  rows(): Row[] {
    const folder = join(this.folder, TRIALS);
    const present = new Set(existsSync(folder) ? readdirSync(folder) : []);
    const cure = "Delete it, and that trial will run again";
    return this.trials.flatMap((trial) => {
      const name = `${stem(trial)}.json`;
      const result = present.has(name) ? readJson(join(folder, name), resultSchema, cure) : undefined;
      if (!result) return [];
      const { version: _version, scripted: _scripted, plan, trial: number, ...score } = result;
      if (plan === this.#digest && number === trial.number) return { ...score, ...trial };
      throw new ConfigError(`${join(folder, name)} is the result of another trial or evaluation. ${cure}.`);
    });
  }

  eventsFile(trial: Trial): string {
    return join(this.folder, TRIALS, `${stem(trial)}.events.jsonl`);
  }

  /** `events` is in JSON lines. The result goes last, since it is what marks the trial as done. */
  save(trial: Trial, score: Score, events: string | Uint8Array | undefined): void {
    if (events) this.#write(join(TRIALS, `${stem(trial)}.events.jsonl`), events);
    const head = { version: RECORD_VERSION, plan: this.#digest, trial: trial.number, scripted: this.plan.scripted };
    this.#write(join(TRIALS, `${stem(trial)}.json`), `${JSON.stringify(resultSchema.parse({ ...score, ...head }))}\n`);
  }

  /** From what is on disk, so with the trials of other shards too. */
  report(notes: readonly string[] = []): { rows: Row[]; files: string[] } {
    const rows = this.rows();
    this.#write(REPORTS.csv, resultsCsv(rows, this.plan.scripted));
    this.#write(REPORTS.summary, summary(this.plan, rows, this.trials.length, notes));
    return { rows, files: Object.values(REPORTS).map((name) => join(this.folder, name)) };
  }

  #write(name: string, content: string | Uint8Array): void {
    try {
      mkdirSync(join(this.folder, TRIALS), { recursive: true });
      writeAtomically(join(this.folder, name), content);
    } catch (error) {
      throw new ConfigError(`Cannot write in ${this.folder} (${messageOf(error)}). Give a writable folder with --out.`);
    }
  }
}

function stem({ number }: Trial): string {
  return String(number).padStart(4, "0");
}

function readJson<Data>(path: string, schema: z.ZodType<Data>, cure: string): Data | undefined {
  const text = readTextFile(path);
  if (text === undefined) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // Reported below, like JSON of the wrong shape.
  }
  if (isFields(value) && typeof value.version === "number" && value.version > RECORD_VERSION) {
    throw new ConfigError(`${path} was written by a newer cst-ptc. Update cst-ptc to use it.`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new ConfigError(`${path} is damaged, or is not from cst-ptc eval. ${cure}.`);
}

/** Copies the shards' trials into `out`, which may be one of them. Nothing is copied unless all of them fit together. */
export function mergeShards(folders: readonly string[], out: string): EvalRecord {
  const shards = folders.map((folder) => {
    const shard = EvalRecord.read(folder);
    if (shard) return shard;
    throw new ConfigError(`${folder} holds no plan.json. Name the --out folder of each shard.`);
  });
  const [first] = shards;
  if (!first) throw new ConfigError("Name the folders to merge: cst-ptc eval merge DIR… --out DIR.");
  const existing = EvalRecord.read(out);

  const found = new Map<number, { row: Row; shard: EvalRecord }>();
  const eventsOf = ({ row, shard }: { row: Row; shard: EvalRecord }) => bytesOf(shard.eventsFile(row));
  for (const shard of existing ? [existing, ...shards] : shards) {
    const changes = differences(first.plan, shard.plan);
    if (changes.length > 0) {
      throw new ConfigError(
        `${shard.folder} is not of the same evaluation as ${first.folder}: ${changes.join("; ")}. Run every shard with the same flags and fixtures.`,
      );
    }
    for (const row of shard.rows()) {
      const earlier = found.get(row.number);
      if (!earlier) found.set(row.number, { row, shard });
      // Two runs can give the same row, but their events differ.
      else if (!Bun.deepEquals([earlier.row, eventsOf(earlier)], [row, eventsOf({ row, shard })])) {
        throw new ConfigError(
          `Trial ${row.number} was run in both ${earlier.shard.folder} and ${shard.folder}. Delete one of its two results.`,
        );
      }
    }
  }

  const merged = existing ?? EvalRecord.open(out, first.plan);
  for (const { row, shard } of found.values()) {
    if (shard === existing) continue;
    merged.save(row, row, eventsOf({ row, shard }));
  }
  return merged;
}
