// The tools that a server listed last time, so that a start need not wait for it.
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "#config/trust.ts";
import { isFields } from "#guards/fields.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";
import type { ServerConfig } from "./entry.ts";

const VERSION = 1;

export interface ListedTool {
  name: string;
  description: string;
  input: unknown;
  output?: unknown;
  readOnly: boolean;
}

export interface Listing {
  tools: ListedTool[];
  /** The server asks for the roots, and so is taken to start relative paths from the first of them. */
  usesRoots: boolean;
}

/** Named by a digest, so that a changed entry is asked afresh and no secret in it is stored. */
function fileOf(data: string, { name, address }: ServerConfig): string {
  return join(data, "mcp", `${digest(JSON.stringify([name, address]))}.json`);
}

/** Undefined when there is no list, or none that this version can read. */
export function readToolCache(data: string, config: ServerConfig): Listing | undefined {
  try {
    const { version, tools, usesRoots } = JSON.parse(readFileSync(fileOf(data, config), "utf8"));
    const valid = version === VERSION && Array.isArray(tools) && tools.every(isListedTool);
    return valid ? { tools, usesRoots: usesRoots === true } : undefined;
  } catch {
    return undefined;
  }
}

export function writeToolCache(data: string, config: ServerConfig, listing: Listing): void {
  const file = fileOf(data, config);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeAtomically(file, JSON.stringify({ version: VERSION, ...listing }), { mode: 0o600 });
  } catch {
    // The next start asks the server again.
  }
}

function isListedTool(tool: unknown): tool is ListedTool {
  if (!isFields(tool)) return false;
  return typeof tool.name === "string" && typeof tool.description === "string" && typeof tool.readOnly === "boolean";
}
