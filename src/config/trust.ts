import { join } from "node:path";
import { type Trusted, trustedIn } from "#guards/config/trust.ts";
import { isFields } from "#guards/fields.ts";
import { updateStored } from "./stored.ts";

export { digest, readTrust, type Trusted } from "#guards/config/trust.ts";

/** `change` gives undefined to forget the workspace. */
export function updateTrust(config: string, holder: string, change: (trusted: Trusted) => Trusted | undefined): void {
  updateStored(join(config, "trust.json"), ({ workspaces }) => ({
    workspaces: { ...(isFields(workspaces) && workspaces), [holder]: change(trustedIn(workspaces, holder)) },
  }));
}
