// The last steps of expansion, from the pieces of a word to the words that a program gets.
import type { Word } from "../effect.ts";
import type { Piece } from "./braces.ts";
import type { Analysis } from "./context.ts";
import { expandGlob, isGlob, quoteGlob } from "./globs.ts";
import { unknownWord } from "./options.ts";

export function barePieces(source: string): Piece[] {
  return source
    .replace(/\\(.)/gs, (all, escaped) => (escaped === "\n" ? "" : all))
    .split(/(\\.)/s)
    .flatMap((text, index): Piece[] => {
      if (index % 2 === 1) return [{ kind: "quoted", text: text.slice(1) }];
      return text ? [{ kind: "bare", text }] : [];
    });
}

/** Expands `~` at the start, or after the `=` of a word shaped like an assignment. */
export function withTilde(pieces: readonly Piece[], lookUp: (name: string) => string | undefined): readonly Piece[] {
  const plain = pieces.findIndex(({ kind }) => kind !== "bare");
  const count = plain < 0 ? pieces.length : plain;
  const head = pieces.slice(0, count).map(({ text }) => text);
  const match = /^([A-Za-z_]\w*=)?~([^/]*)(.*)$/s.exec(head.join(""));
  if (!match) return pieces;
  const [, before = "", user, rest = ""] = match;
  if (rest === "" && count < pieces.length) return pieces;
  const folder = user === "" ? lookUp("HOME") : user === "+" ? lookUp("PWD") : undefined;
  const expanded: Piece = folder === undefined ? { kind: "unknown", text: "" } : { kind: "quoted", text: folder };
  return [{ kind: "quoted", text: before }, expanded, { kind: "bare", text: rest }, ...pieces.slice(count)];
}

/** The pieces as one word, neither split nor matched against files. */
export function joinPieces(pieces: readonly Piece[], source: string): Word {
  let text = "";
  for (const piece of pieces) {
    if (piece.kind === "unknown" || piece.kind === "unknowns") return unknownWord(source, text);
    text += piece.kind === "break" ? " " : piece.text;
  }
  return text;
}

export function splitFields(pieces: readonly Piece[]): Piece[][] {
  let field: Piece[] = [];
  const fields = [field];
  const startField = (): void => {
    field = [];
    fields.push(field);
  };
  for (const piece of pieces) {
    if (piece.kind === "break") startField();
    else if (piece.kind !== "split") field.push(piece);
    else {
      for (const [index, text] of piece.text.split(/[ \t\n]+/).entries()) {
        if (index > 0) startField();
        if (text) field.push({ kind: "split", text });
      }
    }
  }
  return fields.filter(({ length }) => length > 0);
}

export function matchField(field: Piece[], source: string, cwd: string | undefined, analysis: Analysis): Word[] {
  const word = joinPieces(field, source);
  const pattern = field.map(({ kind, text }) => (kind === "quoted" ? quoteGlob(text) : text)).join("");
  const globbed = isGlob(pattern);
  const prefix = (typeof word === "string" ? word : word.prefix).replace(/[*?[].*/s, "");
  if (typeof word !== "string") {
    return [unknownWord(source, prefix, globbed || field.some(({ kind }) => kind === "unknowns"))];
  }
  if (!globbed) return [word];
  const matches = cwd === undefined ? undefined : expandGlob(pattern, cwd, analysis.location.machine, analysis.budget);
  if (!matches) return [unknownWord(source, prefix, true)];
  return matches.length > 0 ? matches : [word];
}
