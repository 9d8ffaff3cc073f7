// Loading the YAML parser and zod would double the time of a hook call, so what they made of a text is kept.
import { statSync } from "node:fs";
import type * as Parser from "#guards/policy/parse.ts";
import type { Policy } from "#guards/policy/policy.ts";
import { version } from "#package.json";
import { appendRecord, readRecords, recordFile } from "./records.ts";

/** Keyed by the text and the build, so nothing stale can be found. Trust is not kept: it is looked up each time. */
export function rememberingParser(data: string): typeof Parser.parsePolicy {
  return (source, file) => {
    const path = recordFile(data, "policies", `${version} ${statSync(process.execPath).mtimeMs} ${source}`);
    const [kept] = readRecords<{ policy: Policy }>(path);
    if (kept) return kept.policy;
    const parser: typeof Parser = require("#guards/policy/parse.ts");
    const policy = parser.parsePolicy(source, file);
    appendRecord(path, { policy });
    return policy;
  };
}
