// From TypeScript, as a model wrote it, to JavaScript and its tree.
import type { Program } from "acorn";
import { transform } from "sucrase";
import { unfence } from "#sdk-gen/unfence.ts";
import { markNamespaces } from "./modules.ts";
import { applyEdits, FormError, parseScript, tokensOf } from "./syntax.ts";

export interface Script {
  text: string;
  tree: Program;
}

const LONE_SURROGATE = /\p{Surrogate}/gu;
const SHEBANG = /^\s*#!.*/;

export function readScript(code: string): Script {
  const unfenced = unfence(code.replace(/\r\n?/g, "\n")).replace(SHEBANG, (line) => line.replace("#!", "//"));
  // A lone surrogate would not survive the way into QuickJS, but its escape does.
  const text = markNamespaces(unfenced.replace(LONE_SURROGATE, (unit) => JSON.stringify(unit).slice(1, -1)));
  try {
    return asJavaScript(text) ?? stripTypes(text);
  } catch (error) {
    const repaired = withLastValue(text);
    if (!repaired) throw error;
    return repaired;
  }
}

/** Most programs have no types to strip. With a `<`, as in `f<T>(x)`, one can parse and mean something else. */
function asJavaScript(text: string): Script | undefined {
  try {
    return text.includes("<") ? undefined : { text, tree: parseScript(text) };
  } catch {
    return undefined;
  }
}

function stripTypes(source: string): Script {
  let text = source;
  try {
    text = transform(text, { transforms: ["typescript"], disableESTransforms: true, keepUnusedImports: true }).code;
    return { text, tree: parseScript(text) };
  } catch (error) {
    const { message, pos } = error as Error & { pos?: number };
    throw new FormError(`SyntaxError: ${message.replace(/ \(\d+:\d+\)$/, "")}`, text, pos);
  }
}

/** An object literal or a nameless function at the end parses only in parentheses. */
function withLastValue(text: string): Script | undefined {
  const tokens = tokensOf(text);
  if (tokens.at(-1)?.text === ";") tokens.pop();
  const last = tokens.at(-1);
  if (last?.text !== "}") return undefined;
  let depth = 0;
  let start: number | undefined;
  for (const [index, token] of tokens.entries()) {
    const previous = tokens[index - 1];
    const opensLine = !previous || previous.text === ";" || text.slice(previous.end, token.start).includes("\n");
    if (depth === 0 && opensLine && ["{", "async", "function"].includes(token.text)) start = token.start;
    if (["{", "${", "(", "["].includes(token.type.label)) depth++;
    if (["}", ")", "]"].includes(token.type.label)) depth--;
  }
  if (start === undefined) return undefined;
  const edits = [
    { at: start, text: ";(" },
    { at: last.end, text: ")" },
  ];
  try {
    return stripTypes(applyEdits(text, edits));
  } catch {
    return undefined;
  }
}
