import type { Machine } from "./machine.ts";

/** Where the guarded agent works. Every folder is absolute, with no link in its path. */
export interface GuardEnvironment {
  machine: Machine;
  workspace: string;
  /** Folders that path patterns can start with, such as `$CONFIG`. */
  places: Readonly<Record<string, string>>;
}
