/** Each line with its own line end. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** "" for a last line that has none. */
export function endOf(line: string): string {
  if (line.endsWith("\r\n")) return "\r\n";
  return line.endsWith("\n") ? "\n" : "";
}

export function withoutEnd(line: string): string {
  return line.slice(0, line.length - endOf(line).length);
}

/** The line end that most of the text's lines have. */
export function usualEnd(text: string): string {
  if (!text.includes("\r\n")) return "\n";
  return text.split("\r\n").length * 2 > text.split("\n").length ? "\r\n" : "\n";
}

/** A CR before a CRLF would not survive the way to LF and back, so such text counts as mixed. */
export function isAllCrlf(text: string): boolean {
  return text.includes("\r\n") && !/(?<!\r)\n|\r\r\n/.test(text);
}
