// Finished attempts, in their session's folder: `attempt-N.json` to merge from, and `attempt-N.diff` to read.
import { writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { z } from "zod";
import type { Copies, StoredAttempt } from "#conversation/platform.ts";
import { hasFolder, makeFolder, SESSIONS } from "#log/folder.ts";
import { EXECUTABLE, type FileState, LINK, PLAIN } from "#system/copy/tree.ts";
import { textOf } from "#system/process/os-sandbox/paths.ts";

const VERSION = 1;

const fileState = z.object({
  mode: z.enum([PLAIN, EXECUTABLE, LINK]),
  bytes: z.string().transform((text) => Buffer.from(text, "base64")),
});

const storedAttempt = z.object({
  version: z.literal(VERSION),
  result: z.object({
    id: z.string(),
    report: z.any(),
    changed: z.array(z.string()),
    diff: z.string(),
    proven: z.boolean(),
    failure: z.string().optional(),
  }),
  changes: z.array(
    z.object({
      path: z.string().refine((path) => !isAbsolute(path) && !path.split("/").includes("..")),
      before: fileState.optional(),
      after: fileState.optional(),
      problem: z.string().optional(),
    }),
  ),
});

export function attemptFiles(workspace: string, session: string): Pick<Copies, "save" | "load"> {
  const folder = `${SESSIONS}/${session}`;
  const encoded = (state?: FileState): object | undefined =>
    state && { ...state, bytes: state.bytes.toString("base64") };
  return {
    save({ result, changes }) {
      const stem = join(makeFolder(workspace, folder), `attempt-${result.id}`);
      const stored = changes.map((change) => ({
        ...change,
        before: encoded(change.before),
        after: encoded(change.after),
      }));
      const options = { mode: 0o600, flag: "wx" };
      writeFileSync(`${stem}.diff`, result.diff, options);
      writeFileSync(`${stem}.json`, JSON.stringify({ version: VERSION, result, changes: stored }), options);
    },
    load(id): StoredAttempt | undefined {
      const path = join(workspace, folder, `attempt-${id}.json`);
      const text = /^\d+$/.test(id) && hasFolder(workspace, folder) && textOf(path);
      if (!text) return undefined;
      try {
        return storedAttempt.parse(JSON.parse(text));
      } catch {
        throw new Error(`${path} is damaged, or was written by a newer cst-ptc. Run the task again.`);
      }
    },
  };
}
