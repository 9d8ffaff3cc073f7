// Recorded changes as a patch in git's format. Text here has one character for each byte, so any encoding survives.

import { deflateSync } from "node:zlib";
import { MEGABYTE } from "#system/files/limits.ts";
import { unifiedHunks } from "#system/files/unified-hunks.ts";
import { type Change, contentId, isWhole, type State } from "./change.ts";
import { onDisk } from "./disk-state.ts";
import { blobId, type Objects } from "./objects.ts";

/** For each file. Past it, its changes are one coarse hunk. */
const COMPARING_MS = 2000;
const MOST_BYTES = 128 * MEGABYTE;
/** Like git, it takes a file for binary if this much of its start holds a NUL. */
const SNIFFED_BYTES = 8000;
const LINK_MODE = "120000";
const BASE_85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const BYTES_A_LINE = 52;

interface Side {
  mode: string;
  bytes: Buffer;
}

/**
 * The patch of one file, whose path in it is `name`. Undefined when either content was not kept, or is too large.
 * Without `binary`, a binary file's content is left out, so that a person can read the patch.
 */
export async function patchOf(
  { before, after }: Change,
  name: string,
  objects: Objects,
  binary: boolean,
): Promise<Buffer | undefined> {
  const [old, fresh] = [await sideOf(before, objects), await sideOf(after, objects)];
  if (old === "unkept" || fresh === "unkept") return undefined;
  return statePatch(name, old, fresh, binary);
}

/** The same, from the two contents. */
export function statePatch(name: string, old: Side | undefined, fresh: Side | undefined, binary: boolean): Buffer {
  const path = Buffer.from(onDisk(name)).toString("latin1");
  const changesKind = old && fresh && (old.mode === LINK_MODE) !== (fresh.mode === LINK_MODE);
  const text = changesKind
    ? filePatch(path, old, undefined, binary) + filePatch(path, undefined, fresh, binary)
    : filePatch(path, old, fresh, binary);
  return Buffer.from(text, "latin1");
}

/** Undefined where there is no file. */
async function sideOf(state: State, objects: Objects): Promise<Side | "unkept" | undefined> {
  if (state.kind === "absent" || state.kind === "folder") return undefined;
  if (state.kind === "link") return { mode: LINK_MODE, bytes: Buffer.from(onDisk(state.target)) };
  const mode = (state.mode ?? 0) & 0o100 ? "100755" : "100644";
  if (isWhole(state)) return undefined;
  const id = contentId(state);
  const bytes = id ? (await objects.read([id]).catch(() => undefined))?.get(id) : undefined;
  return bytes && bytes.length <= MOST_BYTES ? { mode, bytes } : "unkept";
}

function filePatch(path: string, old: Side | undefined, fresh: Side | undefined, binary: boolean): string {
  const [a, b] = [quoted(`a/${path}`), quoted(`b/${path}`)];
  const modes = modeLines(old?.mode, fresh?.mode);
  const [oldBytes, newBytes] = [old?.bytes ?? Buffer.alloc(0), fresh?.bytes ?? Buffer.alloc(0)];
  const heading = `diff --git ${a} ${b}\n${modes}`;
  if (oldBytes.equals(newBytes)) return modes && heading;
  const [from, to] = [old ? a : "/dev/null", fresh ? b : "/dev/null"];
  if ([oldBytes, newBytes].some((bytes) => bytes.subarray(0, SNIFFED_BYTES).includes(0))) {
    if (!binary) return `${heading}Binary files ${from} and ${to} differ\n`;
    const ids = [old, fresh].map((side) => (side ? blobId(side.bytes) : "0".repeat(40)));
    return `${heading}index ${ids.join("..")}\nGIT binary patch\n${literal(newBytes)}${literal(oldBytes)}`;
  }
  // A tab marks where a name with spaces ends.
  const ended = (name: string): string => (name.includes(" ") ? `${name}\t` : name);
  const { patch } = unifiedHunks(oldBytes.toString("latin1"), newBytes.toString("latin1"), COMPARING_MS);
  return `${heading}--- ${ended(from)}\n+++ ${ended(to)}\n${patch}`;
}

function modeLines(old: string | undefined, fresh: string | undefined): string {
  if (old === fresh) return "";
  if (!old) return `new file mode ${fresh}\n`;
  return fresh ? `old mode ${old}\nnew mode ${fresh}\n` : `deleted file mode ${old}\n`;
}

/** As a C string, if it holds a quote, a backslash or a control character. */
function quoted(name: string): string {
  const escaped = name.replace(
    /["\\]|[^ -~\x80-\xff]/g,
    (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === name ? name : `"${escaped}"`;
}

/** Deflated, then in base 85. A line starts with a letter for its number of bytes: A to Z, then a to z. */
function literal(bytes: Buffer): string {
  const packed = deflateSync(bytes);
  const padded = Buffer.concat([packed, Buffer.alloc(3)]);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < packed.length; start += BYTES_A_LINE) {
    const length = Math.min(BYTES_A_LINE, packed.length - start);
    const characters = [BASE_85[9 + length]];
    for (let at = start; at < start + length; at += 4) {
      const word = padded.readUInt32BE(at);
      for (let unit = 85 ** 4; unit >= 1; unit /= 85) characters.push(BASE_85[Math.floor(word / unit) % 85]);
    }
    lines.push(characters.join(""));
  }
  return `${lines.join("\n")}\n\n`;
}
