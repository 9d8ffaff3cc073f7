// The audit trail: what was decided in sessions, hooks and the MCP relay. One file for each workspace, and copies where a policy asks.
import { appendFileSync, existsSync, renameSync, statSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { codeOf, messageOf } from "#guards/errors.ts";
import { isBuiltin, type Scope } from "#guards/policy/policy.ts";
import type { Decision } from "#guards/verdict.ts";
import { version } from "#package.json";
import { selfCommand } from "#system/process/self.ts";
import { shortened } from "#text/printable.ts";
import { conceal } from "./log.ts";
import { appendRecords, readRecords, recordFile } from "./records.ts";

/** A full file becomes the older of two. */
const MOST_BYTES = 2 * 2 ** 20;
const LONGEST_TEXT = 500;

export interface Decided {
  tool: string;
  /** The command, path or address. Never a file's contents. */
  subject: string;
  /** `pass`: no verdict, so the host's own approvals went on. */
  decision: Decision | "pass";
  rule?: string;
  reason?: string;
}

export interface TrailEntry extends Decided {
  time: string;
  /** A hook's host, "mcp" or "cst-ptc". */
  host: string;
  session: string;
  /** These four are absent from entries that version 0.1.0 wrote. */
  user?: string;
  machine?: string;
  workspace?: string;
  /** The digest of the policies in force. */
  policy?: string;
}

/** An entry that waits for its OTLP endpoint. */
export interface Unsent {
  otlp: string;
  headers?: Record<string, string>;
  entry: TrailEntry;
  /** Why the last try failed. */
  failure?: string;
}

export interface TrailSource {
  data: string;
  /** The repository's root, as `workspaceOf` gives it. */
  workspace: string;
  host: string;
  session: string;
  scopes: readonly Scope[];
  /** Hidden, beside credentials of well-known shapes. */
  secrets?: readonly string[];
  /** Hears that a copy could not be made. */
  warn(text: string): void;
}

export const outboxOf = (data: string): string => join(data, "hooks", "outbox", "unsent.jsonl");

/** Throws when the workspace's own file cannot be written. */
export function addToTrail(source: TrailSource, decisions: readonly (Decided & { time?: string })[]): void {
  const { data, workspace, host, session, scopes, secrets = [] } = source;
  const origin = { user: userName(), machine: hostname(), workspace, policy: digestOf(scopes) };
  const entries = decisions.map((decided): TrailEntry => {
    // Before it is shortened, since half a credential would not be recognised.
    const { time = new Date().toISOString(), subject, reason, ...rest } = conceal(decided, secrets);
    const texts = { subject: shortened(subject, LONGEST_TEXT), reason: reason && shortened(reason, LONGEST_TEXT) };
    return {
      time,
      host,
      session: shortened(session, LONGEST_TEXT),
      ...rest,
      tool: shortened(rest.tool, LONGEST_TEXT),
      ...texts,
      ...origin,
    };
  });
  const path = recordFile(data, "audit", workspace);
  try {
    if (statSync(path).size > MOST_BYTES) renameSync(path, `${path}.old`);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
  appendRecords(path, entries);
  for (const scope of scopes) if (scope.policy.trail) copy(entries, scope, source);
}

/** Oldest first. */
export function readTrail(data: string, workspace: string): TrailEntry[] {
  const path = recordFile(data, "audit", workspace);
  return [...readRecords<TrailEntry>(`${path}.old`), ...readRecords<TrailEntry>(path)];
}

/** What to tell the user when entries wait because their endpoint has failed. */
export function unsentNotice(data: string): string | undefined {
  const unsent = readRecords<Unsent>(outboxOf(data));
  const failed = unsent.findLast(({ failure }) => failure);
  return (
    failed &&
    `${unsent.length} entries of the trail wait for ${failed.otlp} (${failed.failure}). They go with the next one.`
  );
}

function copy(entries: readonly TrailEntry[], { origin, policy }: Scope, { data, warn }: TrailSource): void {
  const { file, otlp, headers } = policy.trail ?? {};
  try {
    if (file) appendFileSync(file, entries.map((entry) => `${JSON.stringify({ version: 1, ...entry })}\n`).join(""));
  } catch (error) {
    warn(`The trail was not copied to ${file} (${messageOf(error)}). Make it writable, or change ${origin}.`);
  }
  if (!otlp) return;
  const outbox = outboxOf(data);
  const waiting = existsSync(outbox) && unsentNotice(data);
  if (waiting) warn(waiting);
  appendRecords(
    outbox,
    entries.map((entry): Unsent => ({ otlp, headers, entry })),
  );
  // A process of its own sends them, so that no call waits for the endpoint and an exit loses nothing.
  Bun.spawn([...selfCommand(), "--internal-send-trail", data], {
    cwd: data,
    detached: true,
    stdio: ["ignore", "ignore", "ignore"],
  }).unref();
}

function userName(): string {
  const { username, uid } = userInfo();
  return username === "unknown" ? String(uid) : username;
}

/** The same on every machine that has the same policies and version, wherever their files are. */
function digestOf(scopes: readonly Scope[]): string {
  const policies = scopes.map((scope) => (isBuiltin(scope) ? `${scope.origin} ${version}` : scope.policy));
  return Bun.SHA256.hash(JSON.stringify(policies), "hex").slice(0, 16);
}
