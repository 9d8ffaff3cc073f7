import { parse } from "unbash";

const CTRL_C = "\x03";
/** Ctrl+C, Ctrl+D or Ctrl+Z. Models often add a newline. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are the keys
const LONE_KEY = /^[\x03\x04\x1a](?=[\r\n]*$)/;
const EDITING_KEY = /(?![\r\n])\p{Cc}/u;
/** Escapes, comments and quotes. Only within double quotes does a `!` still call up history. */
const QUOTED = /\\.|(?<=^|\s)#.*|'[^'\n]*'|"(?:\\.|[^"\\])*"/gm;
const HISTORY = /(?<!\$|\$\{|\[)![^\s=("]|^\^|(?:^|[;&|])[ ]*fc\b/m;
/** A change of folder that comes after another command, and so may have to wait for it. */
const LATER_MOVE = /(?<=[;&|\n] *)(?:cd|pushd|popd)\b[^;&|\n]*/g;
/** A terminal in line mode drops what is past this. */
const LONGEST_LINE = 4095;
const MOST = { characters: 32_000, lines: 1000, readings: 64 };

/** Follows what is typed at a shell, so that a command is judged whole however it arrives. */
export class Typing {
  /** The unfinished command that the shell holds. Several, when another program may have taken some of the keys. */
  #held = [""];
  /** The changes of folder that a busy shell may not have reached yet. */
  #moves: string[] = [];

  /** The commands that may run once `input` is typed. Throws when they cannot be told from the text. */
  commands(input: string, busy: boolean): string[] {
    const key = LONE_KEY.exec(input)?.[0];
    if (key === CTRL_C) return [];
    const text = asRead(key ? "" : input);
    refuseEditing(text);
    const commands = this.#held.map((held) => held + text);
    for (const command of commands) refuseUnclear(command);
    if (commands.length > MOST.readings) {
      throw new Error('Too much was typed in pieces. Send "\\x03", then the whole command in one input.');
    }
    // A running program may take any number of lines, and leave the rest to the shell.
    if (busy) commands.push(...text.split("\n"));
    if (busy && text.trim()) commands.push(...this.#moves.map((_, at) => [...this.#moves.slice(at), text].join("\n")));
    return [...new Map(commands.map((command) => [command.trim(), command])).values()].filter((line) => line.trim());
  }

  typed(input: string, busy: boolean): void {
    const key = LONE_KEY.exec(input)?.[0];
    if (key === CTRL_C) {
      this.#held = [""];
      return;
    }
    const text = asRead(key ? input.slice(1) : input);
    const moves = (busy ? `\n${text}` : this.#held[0] + text).match(LATER_MOVE) ?? [];
    this.#moves = [...(busy ? this.#moves : []), ...moves].slice(-MOST.readings);
    const held = this.#held.map((before) => unfinished(before + text));
    if (busy) held.push(text.slice(text.lastIndexOf("\n") + 1));
    this.#held = [...new Set(held)];
    if (busy || key || !text.endsWith("\n")) this.interrupted();
  }

  /** The shell may have dropped what it held, or not. */
  interrupted(): void {
    if (!this.#held.includes("")) this.#held.push("");
  }
}

function asRead(input: string): string {
  return input.replaceAll("\r", "\n");
}

function refuseEditing(text: string): void {
  const key = EDITING_KEY.exec(text)?.[0];
  if (key === undefined) return;
  throw new Error(
    `input holds the key ${JSON.stringify(key)}, which would edit or complete the shell's line after it was checked. ` +
      "Type the whole command as plain text, send Ctrl+C, Ctrl+D or Ctrl+Z alone, " +
      "and start a program that needs such keys as a session of its own.",
  );
}

function refuseUnclear(command: string): void {
  const lines = command.split("\n");
  const tooLong = command.length > MOST.characters || lines.length > MOST.lines;
  if (tooLong || lines.some((line) => Buffer.byteLength(line) > LONGEST_LINE)) {
    throw new Error("That is too long to type into a shell. Write it to a script file, and run that.");
  }
  const expanded = command.replace(QUOTED, (part) => (part.startsWith('"') ? part.replace(/\\./g, "_") : "_"));
  if (HISTORY.test(expanded)) {
    throw new Error(
      "input would call up the shell's history. Type the command out, and put a literal ! in single quotes.",
    );
  }
}

/** The end of `text` that a shell is still waiting to have completed. */
function unfinished(text: string): string {
  if (text.endsWith("\n") && !parse(text).errors && isFinished(text)) return "";
  let held = "";
  for (const line of text.split(/(?<=\n)/)) {
    held += line;
    if (line.endsWith("\n") && isFinished(held)) held = "";
  }
  return held;
}

function isFinished(lines: string): boolean {
  const [error] = parse(lines).errors ?? [];
  // A shell drops a command with a stray token, and waits for the rest of any other.
  if (error) return error.message.startsWith("unexpected token");
  // After a backslash or in a here-document, a further word does not start a command.
  return parse(`${lines}next`).commands.at(-1)?.pos === lines.length;
}
