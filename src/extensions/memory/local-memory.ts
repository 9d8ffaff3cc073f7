import { join } from "node:path";
import type { Memory } from "#agent/tools/services.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import type { ExtensionPlace } from "../place.ts";
import { type Entries, parseEntries, setWithinLimit, storedText } from "./entries.ts";

export function localMemory({ folders }: Pick<ExtensionPlace, "folders">): Memory {
  const { data, workspace } = folders;
  const folder = join(data, "memory", new Bun.CryptoHasher("sha256").update(workspace).digest("hex").slice(0, 24));
  const path = join(folder, "memory.json");

  async function update(signal: AbortSignal, change: (entries: Entries) => void): Promise<void> {
    const [{ whileLocked }, { writeAtomically }] = await Promise.all([
      import("#system/process/lock.ts"),
      import("#system/files/atomic-write.ts"),
    ]);
    const write = (): void => {
      const entries = readEntries(path);
      change(entries);
      writeAtomically(path, storedText(entries, workspace), { mode: 0o600 });
    };
    await whileLocked(join(folder, "locks"), "this workspace's memory", write, signal);
  }

  return {
    get: async () => Object.fromEntries(readEntries(path)),
    set: (key, value, signal) => update(signal, (entries) => setWithinLimit(entries, key, value)),
    delete: (key, signal) => update(signal, (entries) => entries.delete(key)),
  };
}

function readEntries(path: string): Entries {
  return parseEntries(readTextFile(path), path);
}
