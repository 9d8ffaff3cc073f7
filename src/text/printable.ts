// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding them is this file's job

export const COLOUR_CODES = /\x1b\[[\d;]*m/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/**
 * Text from a model, a file or a command, made safe for a terminal. Control characters are shown rather than
 * dropped, so that nothing can be hidden from someone who is asked to approve it.
 */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? `^${String.fromCharCode(code + 64)}` : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

/** A command's output, without the colours and progress bars that it meant for a terminal of its own. */
export function plainOutput(text: string): string {
  return printable(text.replace(/\x1b\[[0-9;?]*[A-Za-z]/g, "").replace(/\r+\n?/g, "\n"));
}

/** Characters that take no room or look like none. Joiners and variation selectors stay: emoji are made of them. */
const UNSEEN = /(?![\u200d\ufe0f])[\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]|(?<![^\0-\x7f])[\u200d\ufe0f]/gu;

/** Outside text as one safe line, in which every character can be seen. */
export function shown(text: string): string {
  return printable(text.toWellFormed().replaceAll("\n", "^J"))
    .replaceAll("\t", "    ")
    .replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** ASCII words with one space between them, which most texts are. */
const PLAIN_LINE = /^(?:[!-~]+(?: [!-~]+)*)?$/;

/** One printable line of at most `most` characters. */
export function shortened(text: string, most: number): string {
  if (text.length <= most && PLAIN_LINE.test(text)) return text;
  const line = printable(
    text
      .slice(0, most * 4)
      .replace(/\s+/g, " ")
      .trim(),
  );
  return line.length > most ? `${line.slice(0, most - 1).toWellFormed()}…` : line;
}
