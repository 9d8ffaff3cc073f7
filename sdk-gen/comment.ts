const LONGEST = { description: 2000, note: 300, comment: 4000 };

/** The comment that ends a line of declarations. Nothing in it can end the line. */
export function comment(description: string, notes: Iterable<string>): string {
  const parts = [oneLine(description, LONGEST.description), ...[...notes].map((note) => oneLine(note, LONGEST.note))];
  const last = parts.findLastIndex(Boolean);
  if (last < 0) return "";
  const ended = parts.map((part, index) => (!part || index === last || /[.!?;]$/.test(part) ? part : `${part};`));
  // A comment that starts with "@ts-" would be a compiler directive.
  return `// ${oneLine(ended.join(" "), LONGEST.comment).replace(/^@+(?=ts-)/, "")}`;
}

export function oneLine(text: string, longest: number): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return (line.length > longest ? `${line.slice(0, longest)}… (cut)` : line).toWellFormed();
}
