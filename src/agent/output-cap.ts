// Fits printed values into a number of bytes.

/** The values of one line, shown with spaces between them. */
export type Line = readonly string[];

const HEAD_SHARE = 0.6;
/** Below this, a value's share would be mostly the mark that says it was cut. */
const SMALLEST_SHARE = 256;
/** A line of more bytes than this is shortened before any other line is left out. */
export const LONG_LINE = 1000;
/** Bytes kept from the start of a line that is shortened around a match, for a prefix such as `path:line:`. */
const LINE_START = 160;
const MARK_BYTES = 80;

const CAP = { least: 16_384, most: 98_304, unknownWindow: 65_536 };

const encoder = new TextEncoder();

/** The bytes of a report, where neither the user nor the call sets them: about an eighth of a window of `tokens`. */
export function capFor(tokens = Number.POSITIVE_INFINITY): number {
  if (!Number.isFinite(tokens)) return CAP.unknownWindow;
  return Math.min(Math.max(Math.floor(tokens / 2), CAP.least), CAP.most);
}

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

export function wholeText(lines: readonly Line[]): string {
  return lines.map((values) => values.join(" ")).join("\n");
}

export function lineCount(text: string): number {
  let count = 1;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export interface Cutting {
  /** The number of the text's first line. The marks count from it. */
  firstLine?: number;
  /** What a search matched in long lines. Such a line is shortened around its match. */
  matches?: readonly string[];
}

/** Short values stay whole, and the long ones share what is left equally, so that none crowds out another. */
export function fit(lines: readonly Line[], bytes: number, { firstLine = 1, matches }: Cutting = {}): string {
  const values = lines.flat();
  const share = values.length < bytes ? fairShare(values.map(byteLength), bytes - values.length - lines.length) : 0;
  if (share < SMALLEST_SHARE) return cutAtLines(wholeText(lines), bytes, { firstLine, matches });
  let next = firstLine;
  const fitted = lines.map((line) => {
    const shown = line.map((value) => {
      const text = cutAtLines(value, share, { firstLine: next, matches });
      next += lineCount(value) - 1;
      return text;
    });
    next++;
    return shown;
  });
  return wholeText(fitted);
}

/** The largest limit under which all of `sizes` fit into `total`. */
function fairShare(sizes: number[], total: number): number {
  let left = total;
  for (const [i, size] of sizes.sort((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - i));
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** At most `most` bytes. Long lines are shortened first; then whole lines are left out of the middle. */
function cutAtLines(text: string, most: number, { firstLine = 1, matches }: Cutting): string {
  if (text.length <= most && byteLength(text) <= most) return text;
  const lines = text.split("\n");
  const sizes = lines.length * 2 < most ? lines.map(byteLength) : undefined;
  const share = sizes ? fairShare(sizes, most - lines.length + 1) : 0;
  const longest = Math.min(LONG_LINE, most >> 2);
  if (share >= longest) return lines.map((line) => shortenLine(line, share, matches)).join("\n");

  let room = most - MARK_BYTES;
  if (room <= 0) return "";
  const take = (from: number, step: number, leave: number, count: number): string[] => {
    const taken: string[] = [];
    while (taken.length < count) {
      const line = shortenLine(lines[from + step * taken.length] ?? "", longest, matches);
      const left = room - byteLength(line) - 1;
      if (left < leave) break;
      room = left;
      taken.push(line);
    }
    return taken;
  };
  const head = take(0, 1, room * (1 - HEAD_SHARE), lines.length);
  const tail = take(lines.length - 1, -1, 0, lines.length - head.length).reverse();
  const missing = lines.length - head.length - tail.length;
  const mark = `[… cut here: ${missing} lines (offset ${firstLine + head.length}, limit ${missing}) …]`;
  return [...head, ...(missing > 0 ? [mark] : []), ...tail].join("\n");
}

/** At most `most` bytes of one line: what is around a match if it holds one, or else its head and tail. */
export function shortenLine(line: string, most: number, matches: readonly string[] = []): string {
  if (line.length * 3 <= most || byteLength(line) <= most) return line;
  const at = matches.map((match) => line.indexOf(match)).find((index) => index !== -1);
  const room = most - LINE_START - MARK_BYTES;
  if (at === undefined || room <= 0) return cut(line, most, "");
  const bytes = encoder.encode(line);
  const from = Math.max(byteLength(line.slice(0, at)) - (room >> 2), LINE_START);
  return keepSpans(bytes, [0, LINE_START, from, Math.min(from + room, bytes.length)], "");
}

/** At most `most` bytes: the head and the tail, cut between characters. `gap` goes on both sides of the mark. */
export function cut(text: string, most: number, gap = "\n"): string {
  const bytes = encoder.encode(text);
  if (bytes.length <= most) return text;
  const room = most - byteLength(bytesMark(bytes.length, gap));
  if (room <= 0) return "";
  const head = Math.floor(room * HEAD_SHARE);
  return keepSpans(bytes, [0, head, bytes.length - (room - head), bytes.length], gap);
}

function bytesMark(count: number, gap: string): string {
  return count > 0 ? `${gap}[… ${count} bytes cut …]${gap}` : "";
}

/** Two spans of UTF-8, narrowed to whole characters, with a mark for what is left out after each. */
function keepSpans(bytes: Uint8Array, [a, b, c, d]: [number, number, number, number], gap: string): string {
  const boundary = (at: number, step: number): number =>
    ((bytes[at] ?? 0) & 0xc0) === 0x80 ? boundary(at + step, step) : at;
  const [headEnd, start] = [boundary(b, -1), boundary(c, c === b ? -1 : 1)];
  const end = Math.max(boundary(d, -1), start);
  const text = (from: number, to: number): string => new TextDecoder().decode(bytes.subarray(from, to));
  return text(a, headEnd) + bytesMark(start - headEnd, gap) + text(start, end) + bytesMark(bytes.length - end, gap);
}
