// Reads a release from a URL or a folder. Its checksums are verified against their signature, and its files against those.

import { createHash } from "node:crypto";
import fs from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { firstGiven, type Sources } from "#config/choice.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { decodeText } from "#guards/text.ts";
import { withStallLimit } from "#model/providers/stall.ts";
import { stallSeconds, transport } from "#platform/local/model-fetch.ts";
import type { Environment } from "#system/process/environment.ts";
import { fingerprint, signerOf } from "./signature.ts";

const MOST_TEXT_BYTES = 2 ** 20;
const MOST_PACKED_BYTES = 2 ** 29;
const MOST_EXECUTABLE_BYTES = 2 ** 30;

interface Release {
  version: string;
  /** The trusted key that signed it, if any. */
  signer: string | undefined;
  executable(name: string): Promise<Buffer>;
}

export interface Trust {
  /** With no key, the signature is not looked at. */
  signers: readonly string[];
  /** A signature may be missing. A wrong one is still refused. */
  allowUnsigned: boolean;
}

export async function openRelease(place: string, trust: Trust, access: Access): Promise<Release> {
  const listing = await readFrom(place, "SHA256SUMS", MOST_TEXT_BYTES, access);
  const signer = await trustedSigner(place, listing, trust, access);
  const sums = readSums(decodeText(listing));

  async function verified(name: string, limit: number): Promise<Buffer> {
    const wanted = sums.get(name);
    if (!wanted)
      throw new Error(`SHA256SUMS at ${place} does not list ${name}. Give a release that has it with --from.`);
    const bytes = await readFrom(place, name, limit, access);
    if (createHash("sha256").update(bytes).digest("hex") === wanted) return bytes;
    throw new Error(
      `${name} from ${place} does not match its checksum, so nothing was changed. Try again: it may have been cut short, or the release may be half published.`,
    );
  }

  const version = /^v?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$/.exec(
    decodeText(await verified("VERSION", MOST_TEXT_BYTES)).trim(),
  )?.[1];
  if (!version)
    throw new Error(`VERSION at ${place} is not a version such as 1.2.3. Give another release with --from.`);
  return {
    version,
    signer,
    async executable(name) {
      const packed = await verified(name, MOST_PACKED_BYTES);
      try {
        return gunzipSync(packed, { maxOutputLength: MOST_EXECUTABLE_BYTES });
      } catch (error) {
        throw new Error(`Cannot unpack ${name} (${messageOf(error)}). Give another release with --from.`);
      }
    },
  };
}

async function trustedSigner(place: string, sums: Buffer, trust: Trust, access: Access): Promise<string | undefined> {
  if (trust.signers.length === 0) return undefined;
  const signature = await readFrom(place, "SHA256SUMS.sig", MOST_TEXT_BYTES, access).catch((error: Error) => {
    if (!isMissing(error.cause)) throw error;
  });
  if (!signature) {
    if (trust.allowUnsigned) return undefined;
    throw new Error(
      `The release at ${place} has no SHA256SUMS.sig, so nothing was changed. If you know that it was never signed, and trust that place, add --allow-unsigned.`,
    );
  }
  const signer = signerOf(sums, decodeText(signature));
  if (!signer) {
    throw new Error(
      `SHA256SUMS at ${place} does not match its signature, so nothing was changed. Try again, since the release may be half published; if it stays so, tell its publisher.`,
    );
  }
  if (trust.signers.includes(signer)) return signer;
  throw new Error(
    `The release at ${place} is signed by ${fingerprint(signer)}, not by ${trust.signers.map(fingerprint).join(" or ")}, so nothing was changed. If its publisher has a new key, get that from them by another way, and give it with --signer.`,
  );
}

/** Object stores answer 403 for a file that is not there. */
function isMissing(cause: unknown): boolean {
  return ["ENOENT", "403", "404", "410"].includes(codeOf(cause));
}

/** As `sha256sum` writes them, in its text or its binary mode. */
export function readSums(text: string): Map<string, string> {
  const lines = text.matchAll(/^([\da-f]{64})[ \t]+\*?(?:\.\/)?(\S+)[ \t]*$/gim);
  return new Map(Array.from(lines, ([, sum = "", name = ""]) => [name, sum.toLowerCase()]));
}

/** The release's file for the system that this executable was built for. */
export function ownFileName(): string {
  const { platform, arch } = process;
  if (platform === "win32") return `cst-ptc-windows-${arch}.exe.gz`;
  return `cst-ptc-${platform}-${arch}${platform === "linux" && runsOnMusl() ? "-musl" : ""}.gz`;
}

function runsOnMusl(): boolean {
  try {
    return fs.readFileSync("/proc/self/maps", "latin1").includes("/ld-musl-");
  } catch {
    return fs.existsSync("/etc/alpine-release");
  }
}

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

interface Access {
  env: Environment;
  signal: AbortSignal;
}

/** The bytes of one file, which may be no longer than `limit`. */
async function readFrom(place: string, name: string, limit: number, access: Access): Promise<Buffer> {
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
      { cause: error },
    );
  }
  return Buffer.concat(chunks);
}

/** Hosts of releases redirect to other hosts, and each may have a proxy of its own. */
async function download(first: URL, { env, signal }: Access): Promise<AsyncIterable<Uint8Array> | Uint8Array[]> {
  // The checksum is of the stored bytes, though a server may label a .gz as an encoding.
  const init = { signal, redirect: "manual", decompress: false, headers: { "accept-encoding": "identity" } } as const;
  let url = first;
  for (let followed = 0; followed <= MOST_REDIRECTS; followed++) {
    // Plain HTTP is safe only while it stays on this machine.
    const route = transport({ base: url.href, proxy: url.protocol === "http:" ? "" : undefined }, env);
    const response = await withStallLimit(route, stallSeconds(env, STALL_SECONDS) * 1000)(url.href, init);
    if (response.ok) return response.body ?? [];
    await response.body?.cancel();
    const location = response.status < 400 && response.headers.get("location");
    if (!location)
      throw Object.assign(new Error(`the server answered ${response.status}`), { code: `${response.status}` });
    const next = URL.parse(location, url.href);
    if (!next || !isSafe(next) || (url.protocol === "https:" && next.protocol !== "https:")) {
      throw new Error("the server redirects to an address that is not https");
    }
    url = next;
  }
  throw new Error("the server redirects without end");
}
