import { type AnyNode, type Program, parse, type Token, tokenizer } from "acorn";

/** Replaces `remove` characters at `at` with `text`. */
export interface Edit {
  at: number;
  text: string;
  remove?: number;
}

export function parseScript(text: string): Program {
  return parse(text, {
    ecmaVersion: "latest",
    allowReturnOutsideFunction: true,
    allowAwaitOutsideFunction: true,
    allowImportExportEverywhere: true,
    allowHashBang: false,
    preserveParens: true,
  });
}

/** For text that has no tree yet. Gives none if the text cannot be cut into tokens. */
export function tokensOf(text: string): (Token & { text: string })[] {
  try {
    const tokens = [...tokenizer(text, { ecmaVersion: "latest" })];
    return tokens.map((token) => ({ ...token, text: text.slice(token.start, token.end) }));
  } catch {
    return [];
  }
}

export function children(node: AnyNode): AnyNode[] {
  return Object.values(node)
    .flat()
    .filter((child) => typeof child?.type === "string");
}

export function walk(node: AnyNode, visit: (node: AnyNode, parent?: AnyNode) => void, parent?: AnyNode): void {
  visit(node, parent);
  for (const child of children(node)) walk(child, visit, node);
}

/** The variable that a node names, if it does: `a` in `a.b`, but not `b`. */
export function variableName(node: AnyNode, parent: AnyNode | undefined): string | undefined {
  if (node.type !== "Identifier") return undefined;
  if (parent?.type === "MemberExpression" && parent.property === node && !parent.computed) return undefined;
  if (
    parent &&
    "computed" in parent &&
    "key" in parent &&
    parent.key === node &&
    !parent.computed &&
    parent.value !== node
  )
    return undefined;
  return node.name;
}

export function unwrapped(node: AnyNode): AnyNode {
  return node.type === "ParenthesizedExpression" ? unwrapped(node.expression) : node;
}

/** Keeps the line breaks of what it replaces. */
export function replace(text: string, from: number, to: number, replacement: string): Edit {
  return { at: from, remove: to - from, text: replacement + text.slice(from, to).replace(/[^\n]/g, "") };
}

/** Edits at the same place apply in the order given. */
export function applyEdits(text: string, edits: Edit[]): string {
  let result = "";
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.at - b.at)) {
    result += text.slice(copied, edit.at) + edit.text;
    copied = Math.max(copied, edit.at + (edit.remove ?? 0));
  }
  return result + text.slice(copied);
}

/** A program that cannot run, because of what stands at `at` in `text`. */
export class FormError extends Error {
  readonly line: number | undefined;

  constructor(message: string, text: string, at: number | undefined) {
    super(message);
    this.line = at === undefined ? undefined : text.slice(0, at).split("\n").length;
  }
}
