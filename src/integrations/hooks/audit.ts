// The audit trail: what the hooks and the MCP relay decided, one file for each workspace.
import { renameSync, statSync } from "node:fs";
import type { Folders } from "#guards/config/folders.ts";
import { codeOf } from "#guards/errors.ts";
import type { Decision } from "#guards/verdict.ts";
import { shortened } from "#text/call-summary.ts";
import { appendRecord, readRecords, recordFile } from "./records.ts";

/** A full file becomes the older of two. */
const MOST_BYTES = 2 * 2 ** 20;
const LONGEST_TEXT = 500;

export interface AuditEntry {
  time: string;
  host: string;
  session: string;
  tool: string;
  /** The command, path or address. Never a file's contents. */
  subject: string;
  /** `pass`: no verdict, so the host's own approvals went on. */
  decision: Decision | "pass";
  rule?: string;
  reason?: string;
}

export function audit({ data, workspace }: Pick<Folders, "data" | "workspace">, entry: Omit<AuditEntry, "time">): void {
  const path = recordFile(data, "audit", workspace);
  try {
    if (statSync(path).size > MOST_BYTES) renameSync(path, `${path}.old`);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
  const bounded = Object.entries(entry).map(([name, text]) => [name, text && shortened(text, LONGEST_TEXT)]);
  appendRecord(path, { time: new Date().toISOString(), ...Object.fromEntries(bounded) });
}

/** Oldest first. */
export function readAudit({ data, workspace }: Folders): AuditEntry[] {
  const path = recordFile(data, "audit", workspace);
  return [...readRecords<AuditEntry>(`${path}.old`), ...readRecords<AuditEntry>(path)];
}
