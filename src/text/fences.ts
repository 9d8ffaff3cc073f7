// Fenced code blocks in Markdown.

/** A block that is never closed runs to the end. */
const BLOCK = /^[ \t>]*(`{3,}(?![^\n]*`)|~{3,})[\s\S]*?(?:^[ \t>]*\1|(?![\s\S]))/gm;

export function withoutCodeBlocks(markdown: string): string {
  return markdown.replace(BLOCK, "");
}

/** A code block that nothing in `text` can close. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}${text.endsWith("\n") ? "" : "\n"}${fence}`;
}
