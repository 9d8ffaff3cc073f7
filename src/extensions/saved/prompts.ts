// Prompt commands: messages that the user keeps in files, as Markdown or in Gemini CLI's TOML.

import { quoted } from "#guards/shell/quoting.ts";
import { shortened } from "#text/printable.ts";
import { readFrontMatter } from "../front-matter.ts";
import type { ExtensionPlace } from "../place.ts";
import { firstSentences } from "../skills/discover.ts";
import { findSaved, type SavedFile, splitWords } from "./files.ts";

export interface PromptCommand extends SavedFile {
  description: string;
  /** What the file says of its arguments. */
  hint: string;
}

const IN_GEMINI = /[/\\]\.gemini[/\\]commands[/\\]/;
const LONGEST_HELP = 200;

export function findPrompts(place: ExtensionPlace): PromptCommand[] {
  const matches = (path: string): boolean => (IN_GEMINI.test(path) ? /\.toml$/i : /\.md$/i).test(path);
  return findSaved(
    place,
    { folder: "commands", others: [".claude/commands", ".gemini/commands"], matches },
    readPrompt,
  );
}

function readPrompt(saved: SavedFile): PromptCommand {
  const { fields, body } = isToml(saved) ? readToml(saved.text) : readFrontMatter(saved.text);
  if (!body) throw new Error("It holds no prompt. Write one.");
  const hint = fields["argument-hint"] ?? "";
  return {
    ...saved,
    text: body,
    description: shortened(String(fields.description || firstSentences(body)), LONGEST_HELP),
    // YAML reads `[file]` as a list.
    hint: shortened(Array.isArray(hint) ? `[${hint.join(", ")}]` : hint, 60),
  };
}

function isToml({ file = "" }: SavedFile): boolean {
  return /\.toml$/i.test(file);
}

function readToml(text: string): ReturnType<typeof readFrontMatter> {
  const { prompt, description }: { prompt?: unknown; description?: unknown } = Bun.TOML.parse(text);
  const fields = { description: typeof description === "string" ? description : "" };
  return { fields, body: typeof prompt === "string" ? prompt.trim() : "" };
}

const MARKDOWN_SHELL = /(?<=^|\s)!`([^`\n]+)`/g;
const TOML_SHELL = /!\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}/g;
const PLACEHOLDER = /\$ARGUMENTS(?:\[(\d+)\]|\b)|\$(\d)(?!\w|[.,]\d)/g;
const SHELL_NOTE = "First run each command marked [output of …] above, and read its output in that place.";

/**
 * The message that `/name rest` stands for. A shell command in the file is left for the model to run, so that it passes
 * the guards.
 */
export function expandPrompt(command: PromptCommand, rest: string): string {
  const toml = isToml(command);
  const marked = command.text.replace(toml ? TOML_SHELL : MARKDOWN_SHELL, (_, line: string) => {
    return `[output of \`${line.trim().replaceAll("{{args}}", "{{quoted args}}")}\`]`;
  });
  const fill = (given: string): string =>
    toml ? fillToml(marked, given) : fillMarkdown(marked, given, command.hint !== "");
  const unplaced = fill(rest) === fill("") && rest && `Arguments: ${rest}`;
  return [fill(rest), unplaced, marked !== command.text && SHELL_NOTE].filter(Boolean).join("\n\n");
}

function fillToml(text: string, rest: string): string {
  return text.replace(/@\{([^{}\n]+)\}|\{\{(quoted )?args\}\}/g, (_, path?: string, isQuoted?: string) => {
    if (path) return `@${path}`;
    return isQuoted ? quoted(rest) : rest;
  });
}

/**
 * Claude Code first counted from `$1` and now counts from `$0`, so a file counts from 0 only if it has a `$0`. Where no
 * arguments are announced, a `$1` in a code fence belongs to that code.
 */
function fillMarkdown(text: string, rest: string, announced: boolean): string {
  const words = splitWords(rest);
  const pieces = text.split(/(^[ \t]*```[\s\S]*?^[ \t]*```)/m);
  const numbered = (at: number): boolean => announced || at % 2 === 0;
  const first = pieces.some((piece, at) => numbered(at) && /\$0(?!\w|[.,]\d)/.test(piece)) ? 0 : 1;
  const fill = (piece: string, at: number): string =>
    piece.replace(PLACEHOLDER, (whole, index?: string, digit?: string) => {
      if (digit) return (numbered(at) ? words[Number(digit) - first] : undefined) ?? whole;
      return index ? (words[Number(index)] ?? "") : rest;
    });
  return pieces.map(fill).join("");
}
