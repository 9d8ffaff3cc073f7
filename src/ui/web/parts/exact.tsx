import { h } from "preact";
import { shown } from "#text/printable.ts";

/** Runs of white space long enough to push what follows out of sight, and whatever is not plain ASCII. */
const SUSPECT = /([\p{Zs}\t]{40,}|\n(?:[ \t]*\n){3,}|[^\t\n -~]+)/u;

export function isPlainText(text: string): boolean {
  return !SUSPECT.test(text);
}

/** Text that the user must be able to trust, such as a command that is up for approval: nothing in it can hide. */
export function Exact({ text }: { text: string }) {
  const pieces = text.split(SUSPECT).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (piece.startsWith("\n")) return ["\n", h("mark", null, `[${piece.split("\n").length - 2} blank lines]`), "\n"];
    if (/^[\p{Zs}\t]{40,}$/u.test(piece)) return h("mark", null, `[${piece.length} spaces]`);
    const visible = shown(piece).replace(/\p{Zs}/gu, (space) => `\\u{${space.charCodeAt(0).toString(16)}}`);
    return visible === piece ? piece : h("mark", null, visible);
  });
  return <span class="exact">{pieces}</span>;
}
