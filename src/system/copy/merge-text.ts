// The three-way merge of one file's content. Bytes are read as Latin-1, so that any encoding survives.
import { diff3Merge } from "node-diff3";

/** The merged content, or why there is none, as a phrase that follows the file's name. */
export function mergeText(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | string {
  if (base.equals(ours) || ours.equals(theirs)) return theirs;
  if (base.equals(theirs)) return ours;
  if ([base, ours, theirs].some((bytes) => bytes.includes(0))) return "is binary, and has changed on both sides";
  const texts = [base, ours, theirs].map((bytes) => bytes.toString("latin1"));
  // A side that changed every line end would otherwise clash on every line.
  const [was, ...now] = texts.map((text) => text.includes("\r\n") && !/(?<!\r)\n/.test(text));
  const converted = now.some((crlf) => crlf !== was);
  const [old = [], mine = [], other = []] = texts.map((text) =>
    (converted ? text.replaceAll("\r\n", "\n") : text).split(/(?<=\n)/),
  );
  const merged = mergeLines(old, mine, other);
  if (typeof merged === "number") return `has changed on both sides, near line ${merged}`;
  const text = merged.join("");
  return Buffer.from(converted && !was ? text.replaceAll("\n", "\r\n") : text, "latin1");
}

/** Gives the line of `ours` at which they clash, if they do. */
function mergeLines(base: string[], ours: string[], theirs: string[]): string[] | number {
  // The library's time grows with the square of the lines, so those that all three start or end with are kept from it.
  const shortest = Math.min(base.length, ours.length, theirs.length);
  const agree = (at: number): boolean => base.at(at) === ours.at(at) && base.at(at) === theirs.at(at);
  let [head, tail] = [0, 0];
  while (head < shortest && agree(head)) head++;
  while (head + tail < shortest && agree(-1 - tail)) tail++;
  const middle = (lines: string[]): string[] => lines.slice(head, lines.length - tail);
  const regions = diff3Merge(middle(ours), middle(base), middle(theirs), { excludeFalseConflicts: true });
  const clash = regions.find(({ conflict }) => conflict)?.conflict;
  if (clash) return head + clash.aIndex + 1;
  return [...base.slice(0, head), ...regions.flatMap(({ ok = [] }) => ok), ...base.slice(base.length - tail)];
}
