// Fills in a replacement for each match. ast-grep's own rewriting skips a match inside another, and always writes LF.
import { usualEnd } from "#system/files/lines.ts";
import { METAVARIABLE } from "./pattern.ts";

const NEEDS_NO_SEMICOLON = /^$|;$|^(?:export |async )*(?:function|class|if|for|while|try|switch)\b.*}$/s;

/** Offsets into a text's UTF-8 bytes. */
export interface Span {
  start: number;
  end: number;
}

export interface SpanMatch extends Span {
  /** Undefined for a `$$$NAME` that matched no node. */
  captures: Map<string, Span | undefined>;
}

/** The names in `replacement` that `pattern` does not capture. */
export function unknownNames(pattern: string, replacement: string): string[] {
  const names = new Set(Array.from(pattern.matchAll(METAVARIABLE), ([, many, one]) => many ?? one));
  return Array.from(replacement.matchAll(METAVARIABLE)).flatMap(([written, many, one]) => {
    const name = many ?? one;
    return name && names.has(name) && !name.startsWith("_") ? [] : written;
  });
}

export function replaceMatches(text: string, matches: readonly SpanMatch[], replacement: string): string {
  const bytes = Buffer.from(text);
  const sorted = matches.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const lineEnd = usualEnd(text);

  function indentAt(offset: number): string {
    const start = offset === 0 ? 0 : bytes.lastIndexOf("\n", offset - 1) + 1;
    let end = start;
    while (end < offset && (bytes[end] === 0x20 || bytes[end] === 0x09)) end++;
    return bytes.toString("utf8", start, end);
  }

  /** The text of `span`, with the matches in it replaced. Only those from index `first` on count. */
  function rewritten({ start, end }: Span, first: number): string {
    let [result, at] = ["", start];
    for (let index = first, match = sorted[index]; match && match.start < end; match = sorted[++index]) {
      if (match.start < at || match.end > end) continue;
      result += bytes.toString("utf8", at, match.start) + filled(match, index);
      at = match.end;
    }
    return result + bytes.toString("utf8", at, end);
  }

  function filled({ start, end, captures }: SpanMatch, index: number): string {
    const indent = indentAt(start);
    let template = replacement;
    for (const [name, span] of captures) if (!span) template = withoutEmptyList(template, name);
    const lines = template.split(/\r?\n/).map((line, number) => {
      const lineIndent = indent + (/^[ \t]*/.exec(line)?.[0] ?? "");
      const withCaptures = line.replace(METAVARIABLE, (written, many?: string, one?: string) => {
        const span = captures.get(many ?? one ?? "");
        return span ? reindented(rewritten(span, index + 1), indentAt(span.start), lineIndent, number > 0) : written;
      });
      return number > 0 && line ? indent + withCaptures : withCaptures;
    });
    // A pattern with no semicolon matches a statement together with its own.
    const isCaptured = [...captures.values()].some((span) => span?.end === end);
    const keepsSemicolon = bytes[end - 1] === 0x3b && !isCaptured && !NEEDS_NO_SEMICOLON.test(replacement.trim());
    return lines.join(lineEnd) + (keepsSemicolon ? ";" : "");
  }

  return rewritten({ start: 0, end: bytes.length }, 0);
}

/** `f(a, $$$REST)` with no rest is `f(a)`. */
function withoutEmptyList(template: string, name: string): string {
  const list = String.raw`\$(?:\$\$)?${name}(?![A-Z\d_])`;
  return template.replace(new RegExp(String.raw`,\s*${list}|${list}(?:\s*,\s*)?`, "g"), "");
}

/** Code that may hold a string of several lines is left alone, unless the replacement puts it on a line of its own. */
function reindented(code: string, from: string, to: string, onOwnLine: boolean): string {
  if (from === to || !onOwnLine || /`|"""|'''/.test(code)) return code;
  return code.replace(new RegExp(String.raw`\n${from}(?![\r\n])`, "g"), `\n${to}`);
}
