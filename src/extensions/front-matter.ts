// The head of a Markdown file, between two `---` lines. People write it as loose YAML, such as
// `description: Use when: releasing`, which a YAML parser would refuse.

interface FrontMatter {
  /** Keys are in lower case. Numbers and booleans stay text, and so does a nested map. */
  fields: Record<string, string | string[]>;
  body: string;
}

const HEAD = /^(?:[ \t]*\n)*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const KEY = /^["']?([\w-]+)["']?[ \t]*[:：](.*)$/s;
const BLOCK_MARK = /^[|>][-+\d]{0,2}(?:\s+#.*)?$/;
const LIST_ITEM = /^-(?:\s+|$)/;
const DOUBLE_QUOTED = /^"((?:[^"\\]|\\.)*)"\s*(?:#.*)?$/s;
const SINGLE_QUOTED = /^'((?:[^']|'')*)'\s*(?:#.*)?$/s;
const FLOW_LIST = /^\[([^[\]]*)\]\s*(?:#.*)?$/s;
const FLOW_ITEM = /\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^,]+)/g;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

/** A file without front matter is all body. */
export function readFrontMatter(file: string): FrontMatter {
  const text = file.replace(/^\ufeff/, "").replace(/\r\n?|[\u2028\u2029]/g, "\n");
  const [whole = "", head = ""] = HEAD.exec(text) ?? [];
  const fields = entriesOf(head.split("\n")).map(({ key, first, rest }) => [key, valueFrom(first, rest)]);
  return { fields: Object.fromEntries(fields), body: text.slice(whole.length).trim() };
}

interface Entry {
  key: string;
  /** What follows the colon. */
  first: string;
  /** The lines up to the next key. */
  rest: string[];
}

function entriesOf(lines: readonly string[]): Entry[] {
  const margin = indentOf(lines.find((line) => KEY.test(line.trimStart())) ?? "");
  const entries: Entry[] = [];
  for (const line of lines) {
    const outer = indentOf(line) <= margin ? line.trimStart() : "";
    const [, key, first = ""] = KEY.exec(outer) ?? [];
    if (key) entries.push({ key: key.toLowerCase(), first: first.trim(), rest: [] });
    else if (!outer.startsWith("#")) entries.at(-1)?.rest.push(line);
  }
  return entries;
}

function valueFrom(first: string, rest: readonly string[]): string | string[] {
  if (BLOCK_MARK.test(first)) return first.startsWith("|") ? literal(rest) : folded(rest);
  const lines = [first, ...rest].map((line) => line.trim()).filter((line) => line && !line.startsWith("#"));
  const isList = lines[0] !== first && LIST_ITEM.test(lines[0] ?? "") && lines.every((line) => LIST_ITEM.test(line));
  if (isList) return lines.map((line) => scalar(line.replace(LIST_ITEM, "")));
  const flow = FLOW_LIST.exec(lines.map(withoutComment).join(" "))?.[1];
  if (flow === undefined) return scalar(lines.join(" "));
  return (flow.match(FLOW_ITEM) ?? []).map((item) => scalar(item.trim())).filter(Boolean);
}

function literal(lines: readonly string[]): string {
  const margin = indentOf(lines.find((line) => line.trim()) ?? "");
  const unindented = lines.map((line) => line.slice(Math.min(margin, indentOf(line))));
  return unindented.join("\n").trim();
}

function folded(lines: readonly string[]): string {
  const paragraphs = lines
    .map((line) => line.trim())
    .join("\n")
    .trim()
    .split("\n\n");
  return paragraphs.map((paragraph) => paragraph.replaceAll("\n", " ")).join("\n");
}

function scalar(text: string): string {
  const double = DOUBLE_QUOTED.exec(text)?.[1];
  if (double !== undefined) return double.replace(/\\(u[\da-fA-F]{4}|.)/g, (_, code: string) => unescaped(code));
  return SINGLE_QUOTED.exec(text)?.[1]?.replaceAll("''", "'") ?? withoutComment(text);
}

function unescaped(code: string): string {
  return code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code);
}

/** `#12` in a sentence is no comment. */
function withoutComment(text: string): string {
  return text.replace(/\s#(?!\d).*$/s, "").trim();
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
