// The instruction files of a volume.
import { dirname, join, resolve } from "node:path";
import { InstructionFiles, NOTE_NAMES } from "#agent/context/instruction-files.ts";
import type { NoteFiles } from "#agent/context/notes.ts";
import type { Emit } from "#agent/events.ts";
import type { SessionSettings } from "#conversation/platform.ts";
import { GuardChain } from "#guards/chain.ts";
import { within } from "#guards/paths.ts";
import { decodeText } from "#guards/text.ts";
import { SKIPPED_NAMES } from "#system/files/searcher.ts";
import { environmentOf, nameOf, ROOT } from "./tree.ts";
import type { Volume } from "./volume.ts";

/** Well over what the model is told of one file, in any encoding. */
const MOST_BYTES = 256 * 1024;

export function volumeNoteFiles(volume: Volume, settings: () => SessionSettings, emit: Emit): NoteFiles {
  function mayRead(path: string): boolean {
    const { scopes, guards } = settings();
    const chain = new GuardChain(scopes, environmentOf(volume.tree));
    return chain.readFilter("read_file", { mode: guards.mode, state: {} })(path);
  }
  const complaints = new Set<string>();
  function complain(text: string): undefined {
    if (!complaints.has(text)) emit({ type: "notice", text });
    complaints.add(text);
  }
  return new InstructionFiles({
    usersOwn: [],
    over(paths) {
      const folders = new Set([...paths].flatMap((path) => pathsFromRoot(resolve(ROOT, path))));
      return [...folders]
        .filter((folder) => !folder.split("/").some((part) => SKIPPED_NAMES.includes(part)))
        .map((folder) => NOTE_NAMES.map((name) => nameOf(join(folder, name))));
    },
    exists: (name) => volume.tree.state(resolve(ROOT, name)).kind === "file",
    resolve: (from, written) => nameOf(resolve(ROOT, dirname(from), written)),
    async read(name) {
      const path = resolve(ROOT, name);
      const state = volume.tree.state(path);
      if (state.kind !== "file") return undefined;
      if (!mayRead(path)) return complain(`${name} was left out: the guards do not let it be read.`);
      const bytes = await volume.contents.read(state.id).catch(() => undefined);
      return bytes && decodeText(bytes.subarray(0, MOST_BYTES));
    },
    complain,
  });
}

function pathsFromRoot(path: string): string[] {
  return within(ROOT, path) === undefined ? [] : [...pathsFromRoot(dirname(path)), path];
}
