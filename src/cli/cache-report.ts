import { setting, settingsFile } from "#config/settings.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { CacheStatistics } from "#log/cache-statistics.ts";
import {
  type CacheUse,
  cacheUseByModel,
  cacheUseOf,
  type ModelCounts,
  meetsTarget,
  requestsIn,
} from "#log/cache-use.ts";
import { type SessionPlace, storedIds } from "#log/folder.ts";
import { LogError } from "#log/log.ts";
import { readSession } from "#log/stored-sessions.ts";
import { columns } from "./columns.ts";
import type { Invocation } from "./invocation.ts";
import { complain, EXIT, stdout } from "./process.ts";

interface Counted {
  /** Undefined for a session that cannot be read. */
  counts: ModelCounts[] | undefined;
  deleted?: boolean;
}

export function cacheReport({ flags, words, env }: Invocation): number {
  if (words.length > 1) throw new ConfigError("cache-report takes one session's id, or none for the whole workspace.");
  const folders = findFolders(flags.workspace ?? ".", env);
  const target = setting("cache_target", { flags, env, file: settingsFile(folders.config) });
  const prefix = words[0] ?? flags.session ?? flags.resume;
  const found: Counted[] =
    prefix === undefined ? readWorkspace(folders) : [{ counts: requestsIn(readSession(folders.workspace, prefix)) }];
  const used = found.filter(({ counts }) => counts?.length);
  const counts = used.flatMap(({ counts }) => counts ?? []);
  const deleted = used.filter(({ deleted }) => deleted).length;
  if (flags.json) {
    const all = cacheUseOf(counts);
    const unreadable = found.filter(({ counts }) => !counts).length;
    const report = { ...all, sessions: used.length, deleted, unreadable, target, targetMet: meetsTarget(all, target) };
    stdout(`${JSON.stringify({ type: "cache-report", ...report, models: cacheUseByModel(counts) })}\n`);
  } else if (counts.length > 0) {
    stdout(reportText(counts, deleted, target));
  } else {
    stdout(`This ${prefix === undefined ? "workspace" : "session"} has made no request, so its hit rate is unknown.\n`);
  }
  return EXIT.ok;
}

/** Counts a session from its log or, once it is deleted, from the statistics that were kept of it. */
function readWorkspace(place: SessionPlace): Counted[] {
  const statistics = new CacheStatistics(place);
  const stored = new Set(storedIds(place.workspace));
  return [...new Set([...stored, ...statistics.ids()])].map((id) => {
    const deleted = !stored.has(id);
    try {
      return { counts: deleted ? statistics.read(id) : requestsIn(readSession(place.workspace, id)), deleted };
    } catch (error) {
      if (!(error instanceof LogError)) throw error;
      complain(`The session ${id} is left out. ${error.message}`);
      return { counts: undefined };
    }
  });
}

function reportText(counts: readonly ModelCounts[], deleted: number, target: number): string {
  const all = cacheUseOf(counts);
  const table = columns([
    ["Model", "Requests", "Compactions", "Cold", "Unknown", "Input", "Cached", "Hit rate"],
    ...cacheUseByModel(counts).map((use) => row(`${use.provider}/${use.model}`, use)),
    row("All", all),
  ]);
  const met = meetsTarget(all, target);
  const verdict = met === null ? "cannot be judged while requests are unknown" : met ? "is met" : "is not met";
  const notes = [
    all.unknown > 0 &&
      `The provider gave no cache figure for ${all.unknown} of ${all.requests} requests. They are unknown, and count as neither hits nor misses.`,
    deleted > 0 && `This includes ${deleted} deleted ${deleted === 1 ? "session" : "sessions"}.`,
    `The target of ${Number((target * 100).toFixed(4))}% ${verdict}.`,
  ];
  return `${table}\n${notes.filter(Boolean).join("\n")}\n`;
}

function row(name: string, { requests, compactions, cold, unknown, input, cachedInput, hitRate }: CacheUse): string[] {
  const counts = [name, ...[requests, compactions, cold, unknown].map(String)];
  if (hitRate === null) return [...counts, "-", "-", "unknown"];
  // Rounded down, so that only a perfect rate reads 100%.
  const percent = Math.floor((cachedInput * 1000) / input) / 10;
  return [...counts, String(input), String(cachedInput), `${percent.toFixed(1)}%`];
}
