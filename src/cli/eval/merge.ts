import { ConfigError } from "#guards/config/config-error.ts";
import { differences } from "./plan.ts";
import { EvalRecord } from "./record.ts";
import type { Row } from "./result.ts";
import { bytesOf } from "./tree.ts";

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
      else if (!Bun.deepEquals(earlier.row, row)) {
        throw new ConfigError(
          `Trial ${row.number} was run in both ${earlier.shard.folder} and ${shard.folder}. Delete one of its two results.`,
        );
      }
    }
  }

  const merged = existing ?? EvalRecord.open(out, first.plan);
  for (const { row, shard } of found.values()) {
    if (shard === existing) continue;
    merged.save(row, row, bytesOf(shard.eventsFile(row)));
  }
  return merged;
}
