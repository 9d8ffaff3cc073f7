import type { GuardChain } from "#guards/chain.ts";
import type { Folders } from "#guards/config/folders.ts";
import type { Fields } from "#guards/fields.ts";
import type { AuditEntry } from "./audit.ts";
import type { Host } from "./host.ts";
import type { SessionState } from "./session-state.ts";

/** One event of one host, with all that is needed to answer it. */
export interface Occasion {
  host: Host;
  event: Fields;
  cwd: string;
  folders: Folders;
  state: SessionState;
  /** Reads the policy. Not every event needs it. */
  chain(): Promise<GuardChain>;
  audit(entry: Omit<AuditEntry, "time" | "host" | "session">): void;
}
