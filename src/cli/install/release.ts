// A release: its version and its executables, each held to the checksum that it lists.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { gunzipSync } from "node:zlib";
import { messageOf } from "#guards/errors.ts";
import { decodeText } from "#guards/text.ts";
import { type Access, readFrom } from "./release-place.ts";

const MOST_TEXT_BYTES = 2 ** 20;
const MOST_PACKED_BYTES = 2 ** 29;
const MOST_EXECUTABLE_BYTES = 2 ** 30;

export interface Release {
  version: string;
  executable(name: string): Promise<Buffer>;
}

export async function openRelease(place: string, access: Access): Promise<Release> {
  const sums = readSums(decodeText(await readFrom(place, "SHA256SUMS", MOST_TEXT_BYTES, access)));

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
