import type { Guarding } from "#agent/dispatch/guarding.ts";
import { ProtectedFiles } from "#agent/dispatch/proof.ts";
import type { Runtime } from "../platform.ts";

/** They are watched so that a check cannot be passed by changing them, which matters only where commands run. */
export function protectedFiles({ commands }: Runtime, guarding: Guarding): ProtectedFiles {
  const isProtected = (path: string): boolean =>
    guarding.chain.rules.keepsIntact(path) && !guarding.evidence.made.includes(path);
  return new ProtectedFiles(
    async (signal) =>
      commands && guarding.chain.rules.keepsFilesIntact ? commands.digests(isProtected, signal) : new Map(),
    (path) => commands?.digestOf(path) ?? "",
  );
}
