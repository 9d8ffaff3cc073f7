// Where a release's files lie: under a URL, or in a folder.
import fs from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { firstGiven, type Sources } from "#config/choice.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { messageOf } from "#guards/errors.ts";
import { withStallLimit } from "#model/providers/stall.ts";
import { stallSeconds, transport } from "#platform/local/model-fetch.ts";
import type { Environment } from "#system/process/environment.ts";

const MOST_REDIRECTS = 10;
const STALL_SECONDS = 60;

/** A URL with no slash at its end, or an absolute path. */
export function choosePlace(sources: Sources): string | undefined {
  const given = firstGiven(sources);
  if (!given) return undefined;
  const { from, value } = given;
  const url = /^[a-z][\w+.-]+:\/\//i.test(value) ? URL.parse(value) : undefined;
  if (url === undefined || url?.protocol === "file:") {
    const folder = url ? fileURLToPath(url) : resolve(value);
    if (fs.existsSync(join(folder, "SHA256SUMS"))) return folder;
    throw new ConfigError(`${folder}, from ${from}, has no SHA256SUMS. Give a release's folder, or its https URL.`);
  }
  // It is not quoted, since it may hold a password.
  if (!url || !isSafe(url) || url.username || url.password || url.search || url.hash) {
    throw new ConfigError(
      `${from} is no place for releases. Give a folder, or an https URL with no password or query; http is for this machine only.`,
    );
  }
  return url.href.replace(/\/+$/, "");
}

function isSafe({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname));
}

export interface Access {
  env: Environment;
  signal: AbortSignal;
}

/** The bytes of one file, which may be no longer than `limit`. */
export async function readFrom(place: string, name: string, limit: number, access: Access): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    const source = isAbsolute(place)
      ? fs.createReadStream(join(place, name), { signal: access.signal })
      : await download(new URL(`${place}/${name}`), access);
    for await (const chunk of source) {
      size += chunk.length;
      if (size > limit) throw new Error(`it is over the limit of ${limit} bytes`);
      chunks.push(chunk);
    }
  } catch (error) {
    // The runtime's advice is for programmers.
    const cause = messageOf(error).replace(/\.? For more information.*|\.$/s, "");
    throw new Error(
      `Cannot get ${name} from ${place}: ${cause}. Nothing was changed. Try again, or give another --from.`,
    );
  }
  return Buffer.concat(chunks);
}

/** Hosts of releases redirect to other hosts, and each may have a proxy of its own. */
async function download(first: URL, { env, signal }: Access): Promise<AsyncIterable<Uint8Array> | Uint8Array[]> {
  // The checksum is of the file as it lies, though a server may label a .gz as an encoding.
  const init = { signal, redirect: "manual", decompress: false, headers: { "accept-encoding": "identity" } } as const;
  let url = first;
  for (let followed = 0; followed <= MOST_REDIRECTS; followed++) {
    // Plain HTTP is safe only while it stays on this machine.
    const route = transport({ base: url.href, proxy: url.protocol === "http:" ? "" : undefined }, env);
    const response = await withStallLimit(route, stallSeconds(env, STALL_SECONDS) * 1000)(url.href, init);
    if (response.ok) return response.body ?? [];
    await response.body?.cancel();
    const location = response.status < 400 && response.headers.get("location");
    if (!location) throw new Error(`the server answered ${response.status}`);
    const next = URL.parse(location, url.href);
    if (!next || !isSafe(next) || (url.protocol === "https:" && next.protocol !== "https:")) {
      throw new Error("the server redirects to an address that is not https");
    }
    url = next;
  }
  throw new Error("the server redirects without end");
}
