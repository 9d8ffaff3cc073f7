import { z } from "zod";
import { type GuardSettings, SCRATCH } from "#platform/browser/engine.ts";
import { Stored } from "./stored.ts";

export const DEFAULT_GUARDS: GuardSettings = { presets: [], policy: "" };
export const UNREADABLE_GUARDS =
  "This workspace's guard settings are damaged, or from a newer version of the app. Update it, or save them again in Settings.";

const SCHEMA: z.ZodType<GuardSettings> = z.object({ presets: z.array(z.string()), policy: z.string() });

export function storedGuards(workspaceId: string): Pick<Stored<GuardSettings>, "read" | "write" | "remove"> {
  const common = new Stored(`guards.${workspaceId}`, SCHEMA);
  if (workspaceId !== SCRATCH) return common;
  // Each tab has its own Scratch, and so its own guards for it. They start as those that were last saved in any tab.
  const own = new Stored(`guards.${workspaceId}`, SCHEMA, "tab");
  return {
    read() {
      const kept = own.read();
      if (kept.value || kept.unreadable) return kept;
      const first = common.read();
      if (!first.unreadable) own.tryWrite(first.value ?? DEFAULT_GUARDS);
      return first;
    },
    write(settings) {
      own.write(settings);
      common.tryWrite(settings);
    },
    remove: () => own.remove(),
  };
}

/** Throws when they cannot be read: the defaults might allow what the user forbade. */
export function guardsOf(workspaceId: string): GuardSettings {
  const { value = DEFAULT_GUARDS, unreadable } = storedGuards(workspaceId).read();
  if (unreadable) throw new Error(UNREADABLE_GUARDS);
  return value;
}
