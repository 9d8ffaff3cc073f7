// The relay's part of the audit trail that `guard log` shows.

import { messageOf } from "#guards/errors.ts";
import type { GuardEnvironment } from "#guards/machine.ts";
import { type AuditEntry, audit } from "#integrations/hooks/audit.ts";
import { workspaceOf } from "#integrations/hooks/place.ts";

export type Trail = (entry: Omit<AuditEntry, "time" | "host" | "session">) => void;

/** A trail that cannot be written is reported, and the client keeps its server. */
export function trailOf({ workspace, machine, places }: GuardEnvironment, warn: (text: string) => void): Trail {
  const data = places.$DATA;
  const session = crypto.randomUUID();
  const root = workspaceOf(workspace, machine.home);
  return (entry) => {
    try {
      if (data) audit({ data, workspace: root }, { host: "mcp", session, ...entry });
    } catch (error) {
      warn(`This call is missing from guard log (${messageOf(error)}). Make ${data} writable.`);
    }
  };
}
