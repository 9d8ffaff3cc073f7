// Unified diffs, with git's extra headers. Models miscount, so a hunk ends where its lines do, not where its header says.
import { type FilePatch, type Hunk, hunkLines, isHunkLine, strayLine } from "./file-patch.ts";

const GIT_FIELD =
  /^(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)/;
const HUNK_HEADER = /^@@+ *-(\d+)(?:,(\d+))? +\+\d+(?:,(\d+))?/;

export function parseUnified(lines: string[]): FilePatch[] {
  return new UnifiedReader(lines).read();
}

class UnifiedReader {
  readonly #lines: string[];
  #at = 0;

  constructor(lines: string[]) {
    this.#lines = lines;
  }

  read(): FilePatch[] {
    const files: FilePatch[] = [];
    // Prose may come before the first file, and after the signature of a mailed patch.
    let file: FilePatch | undefined;
    while (this.#at < this.#lines.length) {
      const line = this.#peek();
      if (line.startsWith("diff --git ") || this.#atNames()) {
        file = line.startsWith("diff") ? this.#gitHeader() : this.#plainHeader();
        files.push(file);
      } else if (line.startsWith("@@")) {
        if (!file) throw strayLine(line, this.#at);
        const hunk = this.#hunk();
        if (hunk.lines.length > 0) file.hunks.push(hunk);
      } else {
        if (/^(Binary files .* differ|GIT binary patch)/.test(line)) {
          throw new Error("The patch changes a binary file. Leave that part out, or run git apply.");
        }
        if (line === "-- ") file = undefined;
        if (file && /^[+-]/.test(line)) throw strayLine(line, this.#at);
        this.#at++;
      }
    }
    return files;
  }

  #peek(ahead = 0): string {
    return this.#lines[this.#at + ahead] ?? "";
  }

  #take(): string {
    return this.#lines[this.#at++] ?? "";
  }

  #atNames(): boolean {
    return this.#peek().startsWith("--- ") && this.#peek(1).startsWith("+++ ");
  }

  #plainHeader(): FilePatch {
    const from = readName(this.#take().slice(4));
    const to = readName(this.#take().slice(4));
    return { ...plainNames(from, to), hunks: [] };
  }

  #gitHeader(): FilePatch {
    const file: FilePatch = { ...gitNames(this.#take().slice("diff --git ".length).trim()), hunks: [] };
    while (GIT_FIELD.test(this.#peek())) {
      const [, field = "", value = ""] = GIT_FIELD.exec(this.#take()) ?? [];
      applyGitField(file, field, value.trim());
    }
    if (this.#atNames()) {
      const { from, to } = this.#plainHeader();
      if (from === undefined) file.from = undefined;
      if (to === undefined) file.to = undefined;
    }
    return file;
  }

  #hunk(): Hunk {
    const [, start, oldCount = "1", newCount = "1"] = HUNK_HEADER.exec(this.#take()) ?? [];
    const left = { old: Number(oldCount), fresh: Number(newCount) };
    // A hunk with no old lines is numbered by the line before it.
    const position = start === undefined ? undefined : Math.max(Number(start) - (left.old === 0 ? 0 : 1), 0);
    const body: string[] = [];
    while (this.#at < this.#lines.length && isHunkLine(this.#peek()) && !this.#endsHunk(left)) {
      const line = this.#take();
      if (!/^[+\\]/.test(line)) left.old--;
      if (!/^[-\\]/.test(line)) left.fresh--;
      body.push(line);
    }
    const [stopper, stopperIndex] = [this.#peek(), this.#at];
    if (stopper && !/^(@@|diff |-)/.test(stopper) && this.#changesFollow()) throw strayLine(stopper, stopperIndex);
    return { position, anchors: [], lines: hunkLines(body) };
  }

  /** Some lines read both as a change and as what follows a hunk; there, the counts decide. */
  #endsHunk(left: { old: number; fresh: number }): boolean {
    if (this.#peek() === "-- ") return left.old === 0 && left.fresh === 0 && /^\d/.test(this.#peek(1));
    if (!this.#atNames()) return false;
    const [from, to] = [this.#peek().slice(4), this.#peek(1).slice(4)];
    if (/^("?a\/|\/dev\/null)/.test(from) && /^("?b\/|\/dev\/null)/.test(to)) return true;
    return this.#peek(2).startsWith("@@") && (from === to || left.old !== 1 || left.fresh !== 1);
  }

  /** Whether changes come before the next header, so that the hunk was broken off rather than ended. */
  #changesFollow(): boolean {
    const next = this.#lines.slice(this.#at).find((line) => /^([+-]|@@|diff )/.test(line));
    return next !== undefined && /^(\+|-(?!-))/.test(next);
  }
}

function applyGitField(file: FilePatch, field: string, value: string): void {
  if (/^(index|.*mode)$/.test(field) && /\b1[26]0000$/.test(value)) {
    throw new Error(`The patch changes a link or a submodule (${file.to ?? file.from}). Use a command for that part.`);
  }
  if (field === "new file mode") file.from = undefined;
  if (field === "deleted file mode") file.to = undefined;
  if (field === "new file mode" || field === "new mode") file.executable = value.endsWith("755");
  if (field.endsWith(" from")) file.from = readName(value);
  if (field.endsWith(" to")) file.to = readName(value);
  if (field.startsWith("copy")) file.copy = true;
}

// The rest of this file reads the file names in headers.
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const QUOTED = /^"((?:[^"\\]|\\.)*)"/;
const BACKUP_SUFFIX = /^(\.orig|\.old|\.bak|\.new|~)$/;

export interface Names {
  from?: string;
  to?: string;
}

/** A name as git quotes it, or a bare one up to the tab before a time stamp. Undefined for /dev/null. */
function readName(field: string): string | undefined {
  const quoted = QUOTED.exec(field)?.[1];
  const name = quoted === undefined ? field.replace(/\t.*| +\d{4}-\d\d-\d\d \d\d:.*/s, "").trim() : unquote(quoted);
  return /^([ab])?\/dev\/null$/.test(name) ? undefined : name;
}

function unquote(text: string): string {
  return text.replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, letter: string) => {
    if (!octal) return ESCAPES[letter] ?? letter;
    const codes = octal.split("\\").slice(1);
    return new TextDecoder().decode(Uint8Array.from(codes, (code) => Number.parseInt(code, 8)));
  });
}

/** The names after "diff --git". Unquoted ones may hold spaces, but differ only in a rename, which repeats them. */
function gitNames(field: string): Names {
  const half = (field.length - 1) / 2;
  const cut = QUOTED.exec(field)?.[0].length ?? (field[half] === " " ? half : field.search(/ "?b\/| \S*$/));
  const [from = "", to = ""] = [readName(field.slice(0, cut)), readName(field.slice(cut + 1))];
  // Beside a/ and b/, git can be set to use other prefixes, or none.
  const [bareFrom, bareTo] = [from.replace(/^[^/]+\//, ""), to.replace(/^[^/]+\//, "")];
  return from !== to && bareFrom === bareTo ? { from: bareFrom, to: bareTo } : plainNames(from, to);
}

/** What the names after "---" and "+++" mean, when no git header says. */
function plainNames(from: string | undefined, to: string | undefined): Names {
  const prefixed = (from?.startsWith("a/") ?? true) && (to?.startsWith("b/") ?? true);
  const [old, fresh] = prefixed ? [from?.slice(2), to?.slice(2)] : [from, to];
  if (old === undefined || fresh === undefined) return { from: old, to: fresh };
  if (isBackupName(fresh, old)) return { from: old, to: old };
  return prefixed && !isBackupName(old, fresh) ? { from: old, to: fresh } : { from: fresh, to: fresh };
}

function isBackupName(name: string, original: string): boolean {
  return name.startsWith(original) && BACKUP_SUFFIX.test(name.slice(original.length));
}
