// An extension's own OS sandbox. The guards behind it are loaded only when its first process starts.
import type { Launch } from "#system/process/confinement.ts";
import type { ConfinedExtension } from "./confined-extension.ts";
import type { ExtensionPlace, SandboxEntry } from "./place.ts";

export interface OwnSandbox {
  /** Rejects when there is no sandbox: the extension must not then run without one. */
  confine(launch: Launch, cwd: string): Promise<Launch>;
  /** Final, and synchronous. */
  close(): void;
}

export function sandboxFor(subject: string, entry: SandboxEntry, place: ExtensionPlace, roots?: string[]): OwnSandbox {
  let confined: ConfinedExtension | undefined;
  let closed = false;
  return {
    async confine(launch, cwd) {
      const { ConfinedExtension } = await import("./confined-extension.ts");
      confined ??= new ConfinedExtension(subject, entry, place, roots);
      const prepared = await confined.confine(launch, cwd);
      if (!closed) return prepared;
      confined.close();
      throw new Error(`${subject} was closed as it started.`);
    },
    close() {
      closed = true;
      confined?.close();
    },
  };
}
