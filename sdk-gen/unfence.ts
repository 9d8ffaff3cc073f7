import { tokenizer } from "acorn";

const FENCE = /^\s*(?:`{3,}|~{3,})[ \t]*([\w-]*)[^`]*$/;
const SCRIPT = /^(?:[jt]sx?|javascript|typescript)$/i;

/** The lines from `from` up to `to`, between two fences. */
interface Block {
  language: string;
  from: number;
  to: number;
}

/** Blanks Markdown fences and the prose around them, keeping every line in its place. */
export function unfence(code: string): string {
  if (!code.includes("```") && !code.includes("~~~")) return code;
  const lines = code.split("\n");
  const blocks = fencedBlocks(lines);
  const [first] = blocks;
  if (!first || isQuoted(lines.slice(0, first.from - 1).join("\n"), code)) return code;
  // A closing fence with no opening one.
  if (lines.slice(first.from).every((line) => line.trim() === "")) return lines.with(first.from - 1, "").join("\n");
  const scripts = blocks.filter((block) => SCRIPT.test(block.language));
  const kept = scripts.length > 0 ? scripts : [first];
  return lines.map((line, index) => (kept.some(({ from, to }) => index >= from && index < to) ? line : "")).join("\n");
}

function fencedBlocks(lines: string[]): Block[] {
  const blocks: Block[] = [];
  let open: Block | undefined;
  for (const [index, line] of lines.entries()) {
    const language = FENCE.exec(line)?.[1];
    if (language === undefined) continue;
    if (open) {
      open.to = index;
      open = undefined;
    } else {
      open = { language, from: index + 1, to: lines.length };
      blocks.push(open);
    }
  }
  return blocks;
}

/** Whether the text `before` a fence leaves it inside a template, a comment or a continued string. */
function isQuoted(before: string, code: string): boolean {
  if (before.trimEnd().endsWith("\\")) return true;
  try {
    Array.from(tokenizer(`${before}\n`, { ecmaVersion: "latest" }));
    return false;
  } catch (error) {
    const { message } = error as Error;
    if (message.startsWith("Unterminated comment")) return code.includes("*/", before.length);
    return message.startsWith("Unterminated template");
  }
}
