// Policy files on disk. The caller brings the parser, since loading it takes a while.

import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import type { parsePolicy } from "../policy/parse.ts";
import { type Policy, PolicyError } from "../policy/policy.ts";
import type { PolicyFile, PolicySource } from "../policy/scopes.ts";
import { decodeText } from "../text.ts";
import type { Folders } from "./folders.ts";
import { downloadedPolicy, NotDownloaded, packagedPolicy } from "./shared-policies.ts";
import { readBytes } from "./text-file.ts";
import { digest, readTrust } from "./trust.ts";

export interface DiskPolicySource extends PolicySource {
  /** Each file of a workspace that has been opened, with the digest of what was read. */
  opened: { file: PolicyFile; policy: Policy; digest: string }[];
}

interface Reading {
  parser: typeof parsePolicy;
  assumeTrust?: boolean;
  /** SHA-256 in hex, for a runtime that has a quicker way to it. */
  hash?: typeof digest;
}

export function diskPolicySource(
  { home, config, data }: Folders,
  holders: readonly string[],
  reading: Reading,
): DiskPolicySource {
  const { parser, assumeTrust, hash = digest } = reading;
  const opened: DiskPolicySource["opened"] = [];
  return {
    home,
    opened,
    packaged: packagedPolicy,
    open(file) {
      const { path, sha256 } = file;
      const isRemote = sha256 !== undefined && path.startsWith("https://");
      const bytes = readBytes(isRemote ? downloadedPolicy(data, sha256) : path);
      const differs = sha256 !== undefined && (!bytes || hash(bytes) !== sha256);
      if (differs && isRemote) throw new NotDownloaded(path, sha256);
      if (!bytes) return undefined;
      if (differs)
        throw new PolicyError(
          `${path} is not the one that extends pins. If the change is meant, write #sha256=${hash(bytes)}.`,
        );
      const policy = parser(decodeText(bytes), file.path);
      if (file.holder === undefined || assumeTrust) return { policy, trusted: true };
      opened.push({ file, policy, digest: hash(bytes) });
      return { policy, trusted: readTrust(config, file.holder).files[file.path] === hash(bytes) };
    },
    // Of two with one name the later stays: the user's own cannot be shadowed by a workspace's.
    presets: () =>
      new Map([...holders.flatMap((holder) => presetsIn(join(holder, ".agent"), holder)), ...presetsIn(config)]),
  };
}

function presetsIn(folder: string, holder?: string): [string, PolicyFile][] {
  try {
    return readdirSync(join(folder, "presets"))
      .filter((name) => /\.(ya?ml|json)$/i.test(name))
      .map((name) => [parse(name).name.toLowerCase(), { path: join(folder, "presets", name), holder }]);
  } catch {
    return [];
  }
}
