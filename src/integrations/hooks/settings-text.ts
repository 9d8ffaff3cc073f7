// Edits to a host's settings, each as small as it can be, so that the user's comments stay.
import { applyEdits, findNodeAtLocation, modify, parseTree } from "jsonc-parser/lib/esm/main.js";
import { isFields } from "#guards/fields.ts";

type Keys = (string | number)[];

const COMMA = /^\s*,/;

/** Turns the value at `keys`, which is `from`, into `to`. */
export function changed(text: string, keys: Keys, from: unknown, to: unknown): string {
  if (Bun.deepEquals(from, to)) return text;
  if (to === undefined) return without(text, keys);
  if (Array.isArray(from) && Array.isArray(to)) return changedList(text, keys, from, to);
  if (!isFields(from) || !isFields(to)) return withValue(text, keys, to);
  const names = Object.keys({ ...from, ...to }).reverse();
  return names.reduce((edited, name) => changed(edited, [...keys, name], from[name], to[name]), text);
}

function changedList(text: string, keys: Keys, from: readonly unknown[], to: readonly unknown[]): string {
  let edited = text;
  let kept = 0;
  for (const item of from) {
    if (Bun.deepEquals(item, to[kept])) kept++;
    else edited = without(edited, [...keys, kept]);
  }
  return to.slice(kept).reduce((longer: string, item) => withValue(longer, [...keys, -1], item), edited);
}

function withValue(text: string, keys: Keys, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const insertSpaces = !indent.startsWith("\t");
  const formattingOptions = { insertSpaces, tabSize: insertSpaces ? indent.length : 4 };
  // A field added last would come between the one before and its comment.
  return applyEdits(text, modify(text, keys, value, { formattingOptions, getInsertionIndex: () => 0 }));
}

/** The library also takes out the comments beside a value, so it is left only the case of a comment before the comma. */
function without(text: string, keys: Keys): string {
  const tree = parseTree(text);
  const value = tree && findNodeAtLocation(tree, keys);
  const node = value?.parent?.type === "property" ? value.parent : value;
  if (!node) return text;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const start = previous ? previous.offset + previous.length : node.offset;
  const [gap, tail] = [text.slice(start, node.offset), text.slice(node.offset + node.length)];
  if (COMMA.test(tail)) return joined(text.slice(0, node.offset), tail.replace(COMMA, ""));
  if (COMMA.test(gap)) return joined(text.slice(0, start) + gap.replace(COMMA, ""), tail);
  return siblings.length === 1 ? joined(text.slice(0, start), tail) : withValue(text, keys, undefined);
}

/** Without the empty line where something stood alone. */
function joined(head: string, tail: string): string {
  return (tail.startsWith("\n") ? head.replace(/\n?[ \t]*$/, "") : head) + tail;
}
