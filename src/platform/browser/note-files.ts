// The AGENTS.md files of a volume.
import { dirname, join, resolve } from "node:path";
import type { NoteFiles } from "#agent/context/notes.ts";
import type { SessionSettings } from "#conversation/platform.ts";
import { GuardChain } from "#guards/chain.ts";
import { within } from "#guards/paths.ts";
import { decodeText } from "#guards/text.ts";
import { SKIPPED_NAMES } from "#system/files/searcher.ts";
import { environmentOf, nameOf, ROOT } from "./tree.ts";
import type { Volume } from "./volume.ts";

const NAME = "AGENTS.md";
/** Well over what the model is told of one file, in any encoding. */
const MOST_BYTES = 256 * 1024;

export function volumeNoteFiles(volume: Volume, settings: () => SessionSettings): NoteFiles {
  function mayRead(path: string): boolean {
    const { scopes, guards } = settings();
    const chain = new GuardChain(scopes, environmentOf(volume.tree));
    return chain.readFilter("read_file", { mode: guards.mode, state: {} })(path);
  }
  return {
    standing: () => [NAME],
    over(paths) {
      const folders = new Set([...paths].flatMap((path) => pathsFromRoot(resolve(ROOT, path))));
      const names = [...folders].map((folder) => nameOf(join(folder, NAME)));
      return names.filter((name) => !name.split("/").some((part) => SKIPPED_NAMES.includes(part)));
    },
    async read(name) {
      const path = resolve(ROOT, name);
      const state = volume.tree.state(path);
      if (state.kind !== "file" || !mayRead(path)) return undefined;
      const bytes = await volume.contents.read(state.id).catch(() => undefined);
      return bytes && decodeText(bytes.subarray(0, MOST_BYTES));
    },
  };
}

function pathsFromRoot(path: string): string[] {
  return within(ROOT, path) === undefined ? [] : [...pathsFromRoot(dirname(path)), path];
}
