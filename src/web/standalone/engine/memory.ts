import { type Entries, parseEntries, setWithinLimit, storedText } from "../../../extensions/memory/entries.ts";
import type { Memory } from "../../../tools/services.ts";
import { serial } from "./serial.ts";
import { ROOT } from "./tree.ts";
import { readText, type Vault } from "./vault.ts";

const FILE = "memory.json";

/** One for all the sessions of a workspace. */
export function vaultMemory(vault: Vault): Memory {
  const inTurn = serial();
  const read = async (): Promise<Entries> => parseEntries(await readText(vault, FILE), FILE);
  const update = (change: (entries: Entries) => void): Promise<void> =>
    inTurn(async () => {
      const entries = await read();
      change(entries);
      await vault.write(FILE, storedText(entries, ROOT));
    });
  return {
    get: async () => Object.fromEntries(await inTurn(read)),
    set: (key, value) => update((entries) => setWithinLimit(entries, key, value)),
    delete: (key) => update((entries) => entries.delete(key)),
  };
}
