// Tells which globals a program needs, so that it pays for no others.
import type { AnyNode } from "acorn";
import type { GlobalsPart } from "../guest/port.ts";
import { variableName, walk } from "./syntax.ts";

const GLOBALS: Record<GlobalsPart, string[]> = {
  atomic: ["atomic"],
  base64: ["atob", "btoa"],
  clone: ["structuredClone"],
  console: ["console"],
  data: ["inputs", "state"],
  recovered: ["recovered"],
  text: ["TextEncoder", "TextDecoder"],
  timers: [
    "setTimeout",
    "setInterval",
    "setImmediate",
    "clearTimeout",
    "clearInterval",
    "clearImmediate",
    "queueMicrotask",
    "performance",
  ],
  url: ["URL", "URLSearchParams"],
};
/** With these a program can reach a global without naming it. */
const INDIRECT = ["globalThis", "eval", "Function"];
const ANY_NAME = new RegExp([...Object.values(GLOBALS).flat(), ...INDIRECT].join("|"));
/** What the prelude's own console has. */
const PLAIN_CONSOLE = ["log", "info", "warn", "error", "debug"];

export function globalsNamed(tree: AnyNode, text: string): GlobalsPart[] {
  if (!ANY_NAME.test(text)) return [];
  const names = new Set<string | undefined>();
  walk(tree, (node, parent) => {
    const name = variableName(node, parent);
    const member = memberName(parent);
    if (name === "console" && PLAIN_CONSOLE.includes(member ?? "")) return;
    names.add(INDIRECT.includes(name ?? "") ? (member ?? name) : name);
  });
  const parts = Object.keys(GLOBALS) as GlobalsPart[];
  return parts.filter((part) => [...GLOBALS[part], ...INDIRECT].some((name) => names.has(name)));
}

function memberName(node: AnyNode | undefined): string | undefined {
  return node?.type === "MemberExpression" && !node.computed && "name" in node.property
    ? node.property.name
    : undefined;
}
