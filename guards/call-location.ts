import type { Machine } from "./machine.ts";

/** Where a call is made. */
export interface CallLocation {
  machine: Machine;
  /** The call's folder, with no link in its path. */
  cwd: string;
  /** Some rule asks about git branches, so they are worth looking up. */
  branches?: boolean;
}
