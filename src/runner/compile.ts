// From what the model wrote to what QuickJS runs. No step moves a line, so errors need no source map.
import { globalsNamed } from "./forms/globals.ts";
import { HOOKS, hookEdits } from "./forms/hooks.ts";
import { moduleEdits } from "./forms/modules.ts";
import { resultEdits } from "./forms/result.ts";
import { readScript, type Script } from "./forms/script.ts";
import { applyEdits, type Edit, FormError, parseScript } from "./forms/syntax.ts";
import type { GlobalsPart } from "./guest/port.ts";

/** On success, `source` is an expression: an async function that takes the prelude's `Hooks`. */
export type Compiled =
  { ok: true; source: string; globals: GlobalsPart[] } | { ok: false; message: string; line?: number };

export function compile(code: string, tools: readonly string[]): Compiled {
  try {
    const written = readScript(code);
    const { edits, exported } = moduleEdits(written.tree, written.text, tools);
    const plain = edited(written, edits);
    const { text, tree } = edited(plain, resultEdits(plain, exported));
    const source = `(async function(${HOOKS}){${applyEdits(text, hookEdits(tree, text))}\n})`;
    return { ok: true, source, globals: globalsNamed(tree, text) };
  } catch (error) {
    if (error instanceof FormError) return { ok: false, message: error.message, line: error.line };
    return { ok: false, message: `SyntaxError: ${(error as Error).message}` };
  }
}

function edited(script: Script, edits: Edit[]): Script {
  if (edits.length === 0) return script;
  const text = applyEdits(script.text, edits);
  return { text, tree: parseScript(text) };
}
