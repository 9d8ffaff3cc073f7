import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { downloadedPolicy, type NotDownloaded } from "#guards/config/shared-policies.ts";
import { messageOf } from "#guards/errors.ts";
import { PolicyError } from "#guards/policy/policy.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";

const MOST_BYTES = 2 ** 20;
const PATIENCE_MS = 10_000;

/** Keeps the policy under its digest, so that it is fetched once and then works offline. */
export async function downloadPolicy({ url, sha256 }: NotDownloaded, data: string): Promise<void> {
  const bytes = await fetchBytes(url).catch((error) => {
    throw new PolicyError(
      `The policy ${url} could not be downloaded (${messageOf(error)}), and nothing runs without it. Check the network and the address.`,
    );
  });
  const found = Bun.SHA256.hash(bytes, "hex");
  if (found !== sha256) {
    throw new PolicyError(
      `The policy ${url} is not the one that extends pins. If the change is meant, write #sha256=${found}.`,
    );
  }
  const path = downloadedPolicy(data, sha256);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeAtomically(path, bytes);
}

async function fetchBytes(url: string): Promise<Uint8Array> {
  // A redirect could lead a cloned repository's policy to a plain address of the user's own network.
  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
  const target = response.headers.get("location");
  if (!response.ok) throw new Error(target ? `it has moved to ${target}` : `HTTP ${response.status}`);
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of response.body ?? []) {
    size += part.length;
    if (size > MOST_BYTES) throw new Error("it is over the limit of 1 MB");
    parts.push(part);
  }
  return Buffer.concat(parts);
}
