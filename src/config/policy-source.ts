import type { Folders } from "#guards/config/folders.ts";
import { type DiskPolicySource, diskPolicySource as sourceOf } from "#guards/config/policy-source.ts";
import type { parsePolicy } from "#guards/policy/parse.ts";

export { NotDownloaded } from "#guards/config/shared-policies.ts";
export type { DiskPolicySource };
export type Parser = typeof parsePolicy;

/** With Bun's own SHA-256: loading `node:crypto` would add 6 ms to every hook call. */
export function diskPolicySource(
  folders: Folders,
  holders: readonly string[],
  parser: Parser,
  assumeTrust = false,
): DiskPolicySource {
  return sourceOf(folders, holders, { parser, assumeTrust, hash: (content) => Bun.SHA256.hash(content, "hex") });
}
