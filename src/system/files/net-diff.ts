import { decode } from "#text/decode.ts";
import { sameBytes } from "./changes.ts";
import type { FileDiff } from "./file-diff.ts";
import { byPath, type Entry, type FileSystem } from "./file-system.ts";
import { MEGABYTE } from "./limits.ts";
import { isAllCrlf } from "./lines.ts";
import type { Overlay } from "./overlay.ts";
import { unifiedHunks } from "./unified-hunks.ts";

const MAX_SHOWN_BYTES = 8 * MEGABYTE;
/** For all files together. Past it, a file's changes are shown as one coarse hunk. */
const COMPARING_MS = 1500;

/** A file before or after. It has no bytes when it is a link, too large or unreadable. */
interface Side {
  entry: Entry;
  bytes?: Uint8Array;
}

type Content = Pick<FileDiff, "patch" | "added" | "removed">;

/** How the overlay's files differ from those on disk, by path. */
export async function netDiffs(
  overlay: Overlay,
  disk: FileSystem,
  nameOf: (path: string) => string,
): Promise<FileDiff[]> {
  const deadline = performance.now() + COMPARING_MS;
  const movedAway = new Set([...overlay.held].map(([path, held]) => held?.origin !== path && held?.origin));
  const diffs: FileDiff[] = [];
  for (const [real, held] of overlay.held) {
    const path = nameOf(real);
    const before = movedAway.has(real) ? undefined : await sideAt(disk, real);
    const after = held && (await sideAt(overlay, real));
    const from = held?.origin === real ? undefined : held?.origin;
    if (before && (!after || from)) diffs.push({ path, kind: "delete", ...compare(before, undefined, deadline) });
    if (!after) continue;
    if (from) {
      const content = held.bytes ? compare(await sideAt(disk, from), after, deadline) : inWords("");
      diffs.push({ path, kind: "move", from: nameOf(from), ...content });
    } else if (!before) {
      diffs.push({ path, kind: "create", ...compare(undefined, after, deadline) });
    } else if (held.bytes) {
      const content = compare(before, after, deadline);
      if (content.patch) diffs.push({ path, kind: "modify", ...content });
    }
  }
  return diffs.sort(byPath);
}

async function sideAt(files: FileSystem, path: string): Promise<Side | undefined> {
  const entry = await files.entry(path).catch(() => undefined);
  if (!entry || entry.kind === "dir") return undefined;
  if (entry.kind !== "file" || entry.size > MAX_SHOWN_BYTES) return { entry };
  return { entry, bytes: await files.read(path).catch(() => undefined) };
}

function compare(before: Side | undefined, after: Side | undefined, deadline: number): Content {
  const content = compareBytes(before, after, deadline);
  return { ...content, patch: modeChange(before?.entry, after?.entry) + content.patch };
}

function modeChange(before: Entry | undefined, after: Entry | undefined): string {
  if (!after) return "";
  if (!before) return after.mode & 0o111 ? "The file is executable.\n" : "";
  if (before.kind === "link") return "A file takes the place of a symbolic link.\n";
  return modeWords(before.mode, after.mode);
}

export function modeWords(before: number, after: number): string {
  return before === after ? "" : `The mode changes from ${before.toString(8)} to ${after.toString(8)}.\n`;
}

function compareBytes(before: Side | undefined, after: Side | undefined, deadline: number): Content {
  if (before?.entry.kind === "link" && !after) return inWords("A symbolic link; its target stays.\n");
  const sizes = `${before?.entry.size ?? 0} bytes before, ${after?.entry.size ?? 0} after`;
  const [oldBytes, newBytes] = [before, after].map((side) =>
    side?.entry.kind === "file" ? side.bytes : new Uint8Array(),
  );
  if (!oldBytes || !newBytes) return inWords(`Not shown, as the file is too large or unreadable: ${sizes}.\n`);
  return compareContents(oldBytes, newBytes, deadline);
}

/** `deadline` is a reading of `performance.now()`. */
export function compareContents(oldBytes: Uint8Array, newBytes: Uint8Array, deadline: number): Content {
  const sizes = `${oldBytes.length} bytes before, ${newBytes.length} after`;
  if (sameBytes(oldBytes, newBytes)) return inWords("");
  const [old, fresh] = [decode(oldBytes)?.text, decode(newBytes)?.text];
  if (old === undefined || fresh === undefined) return inWords(`A binary file: ${sizes}.\n`);
  if (old === fresh) return inWords("Only the encoding changes.\n");
  if (plain(old) === plain(fresh)) {
    const keepsBom = old.startsWith("\ufeff") === fresh.startsWith("\ufeff");
    return inWords(keepsBom ? "Only line ends change.\n" : "Only the byte order mark or line ends change.\n");
  }
  const hunks = unifiedHunks(plain(old), plain(fresh), deadline - performance.now());
  const changesEnds = old.includes("\n") && fresh.includes("\n") && isAllCrlf(old) !== isAllCrlf(fresh);
  return changesEnds ? { ...hunks, patch: `Line ends change too.\n${hunks.patch}` } : hunks;
}

function plain(text: string): string {
  return text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
}

export function inWords(patch: string): Content {
  return { patch, added: 0, removed: 0 };
}
