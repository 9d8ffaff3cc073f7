import { join } from "node:path";
import { within } from "#guards/paths.ts";
import { applyChanges, sameBytes } from "#system/files/changes.ts";
import { byPath, explained } from "#system/files/file-system.ts";
import { MAX_BYTES, MEGABYTE } from "#system/files/limits.ts";
import { ABSENT } from "#system/undo/change.ts";
import { sizeOf } from "./contents.ts";
import type { WorkspaceFiles } from "./engine.ts";
import { fileSystemOf } from "./file-system.ts";
import { nameOf, ROOT } from "./tree.ts";
import type { Volume } from "./volume.ts";

/** Holds the outputs that were too long for the model. They belong to sessions, and not to the project. */
export const OUTPUTS = join(ROOT, ".agent/sessions");
const BURST_MS = 100;
const AT_ONCE = 32;

export function userFiles(volume: Volume): WorkspaceFiles {
  const files = fileSystemOf(volume);

  async function writeIf(name: string, bytes: Uint8Array, may: (path: string) => Promise<boolean>): Promise<boolean> {
    const write = writeOf(name, bytes);
    const { result } = await volume.change(async () => {
      if (!(await may(write.path))) return false;
      await applyChanges(files, [write], nameOf);
      return true;
    });
    return result;
  }

  return {
    list: async () =>
      [...volume.tree.states]
        .flatMap(([path, state]) =>
          state.kind === "file" && !within(OUTPUTS, path)
            ? { path: nameOf(path), size: sizeOf(state.id), executable: (state.mode & 0o100) !== 0 }
            : [],
        )
        .sort(byPath),
    read: async (name) =>
      files.read(pathOf(name)).catch((error) => {
        throw explained(error, `read ${name}`);
      }),
    write: async (name, bytes) => void (await writeIf(name, bytes, async () => true)),
    replace: (name, bytes, old) =>
      writeIf(name, bytes, async (path) =>
        (await files.entry(path)) ? old !== undefined && sameBytes(await files.read(path), old) : old === undefined,
      ),
    async writeAll(contents, { replaced, progress }) {
      const { result } = await volume.change(async () => {
        const wanted = [...contents].filter(([name]) => replaced.has(name) || !volume.tree.states.has(pathOf(name)));
        for (let done = 0; done < wanted.length; done += AT_ONCE) {
          progress(done);
          const writes = wanted
            .slice(done, done + AT_ONCE)
            .map(([name, { bytes, executable }]) => ({ ...writeOf(name, bytes), executable }));
          // Each write waits on the browser's storage, so they overlap here. A failure comes again below.
          await Promise.allSettled(writes.map(({ bytes }) => volume.contents.keep(bytes)));
          await applyChanges(files, writes, nameOf);
        }
        return wanted.length;
      });
      return result;
    },
    remove: async (name) => removeAll(volume, pathOf(name)),
    watch(listener) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const stop = volume.watch(() => {
        timer ??= setTimeout(() => {
          timer = undefined;
          listener();
        }, BURST_MS);
      });
      return () => {
        stop();
        clearTimeout(timer);
      };
    },
  };
}

export async function removeAll(volume: Volume, path: string): Promise<void> {
  await volume.change(async () => {
    for (const inside of volume.tree.subtree(path)) volume.set(inside, ABSENT);
  });
}

function writeOf(name: string, bytes: Uint8Array) {
  if (bytes.length <= MAX_BYTES) return { kind: "write", path: pathOf(name), bytes } as const;
  throw new Error(`${name} is over the limit of ${MAX_BYTES / MEGABYTE} MB for a file. Leave it out, or split it.`);
}

function pathOf(name: string): string {
  if (name.split("/").every((part) => part && part !== "." && part !== ".." && !part.includes("\0")))
    return join(ROOT, name);
  throw new Error(`${JSON.stringify(name)} is not a path inside the workspace. Give one such as src/main.ts.`);
}
