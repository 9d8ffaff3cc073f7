import {
  type CommandExpansionPart,
  forEachChild,
  type HereDoc,
  type ParameterExpansionPart,
  type ParsedScript,
  type SyntaxNode,
  type Word as WordNode,
  type WordPart,
} from "unbash";
import type { Word } from "../effect.ts";
import { expandBraces, type Piece } from "./braces.ts";
import { type Analysis, addUnknownProgram, type Context, deeper, inSubshell } from "./context.ts";
import { expandGlob, isGlob, quoteGlob } from "./globs.ts";
import { known, unknownWord } from "./options.ts";
import { after, type ShellState, SOME_NUMBER, type Value } from "./state.ts";
import { afterArithmetic, assign, isCount, isPlainArithmetic, lookUp, NAME } from "./variables.ts";

const PLAIN = /^[^\\~{*?[]*$/;
/** Braces are expanded first, so in `$a{b,c}` they lengthen the variable's name. */
const BRACED_NAME = /\$\w+[{,}]|\$[,}]/;
/** What the shell passes for `<(…)`. */
const PIPE = "/dev/fd/63";

/** Expands the words of one command, judging the substitutions in them. Expansion can itself change `state`. */
export class Expander {
  state: ShellState;
  private readonly context: Context;

  constructor(state: ShellState, context: Context) {
    this.state = state;
    this.context = context;
  }

  /** The words that an argument becomes. */
  fields(word: WordNode): Word[] {
    if (!word.parts && PLAIN.test(word.text)) return [word.value];
    const { analysis } = this.context;
    const pieces = this.pieces(word);
    const braced = pieces.some(({ kind, text }) => kind === "bare" && text.includes("{"));
    const variants = braced ? expandBraces(pieces, analysis.budget) : [pieces];
    if (variants.length > 1 && BRACED_NAME.test(word.text)) return [unknownWord(word.text, "", true)];
    const cwd = this.state.folders.length === 1 ? this.state.folders[0]?.real : undefined;
    const fields = variants.flatMap((variant) => splitFields(this.withTilde(variant)));
    analysis.budget.spend("expanded words", Math.max(0, fields.length - variants.length));
    return fields.flatMap((field) => matchField(field, word.text, cwd, analysis));
  }

  /** A word where the shell neither splits nor matches files. */
  single(word: WordNode): Word {
    return joinPieces(this.withTilde(this.pieces(word)), word.text);
  }

  /** What an assignment stores. */
  value(word: WordNode): Value {
    const value = known(this.single(word));
    if (value !== undefined) return word.text.includes(":~") ? undefined : value;
    const [only, ...more] = word.parts ?? [];
    return (only?.type === "ArithmeticExpansion" && more.length === 0) || isCount(word.text) ? SOME_NUMBER : undefined;
  }

  hereDocument({ body, delimiter, operator }: HereDoc): Word {
    let text: Word = body.text;
    if (body.parts) text = joinPieces(this.partsPieces(body.parts, true), body.text);
    else if (!delimiter?.quoted)
      text = text.replace(/\\([$`\\\n])/g, (_, escaped) => (escaped === "\n" ? "" : escaped));
    return operator === "<<-" && typeof text === "string" ? text.replace(/^\t+/gm, "") : text;
  }

  /** Judges text that the shell evaluates as arithmetic. */
  arithmetic(text: string): void {
    if (!isPlainArithmetic(text, this.state)) this.mayRunUnknown(text, "arithmetic on unknown text can run a command");
    this.state = afterArithmetic(text, this.state);
  }

  mayRunUnknown(source: string, why: string): void {
    addUnknownProgram(source, why, this.state, this.context);
  }

  /** Judges the substitutions anywhere below a node whose own value does not matter. */
  search(node: SyntaxNode): void {
    const ahead = [node];
    for (let next = ahead.pop(); next; next = ahead.pop()) {
      const children: SyntaxNode[] = [];
      if (next.type === "Script") this.substitute(next, this.context);
      else if (next !== node && isExpansion(next)) this.nested(next);
      else forEachChild(next, (child) => children.push(child));
      for (const child of children.reverse()) ahead.push(child);
    }
  }

  private nested(part: WordPart): void {
    const inner = new Expander(this.state, deeper(this.context, false));
    inner.partPieces(part, true);
    this.state = inner.state;
  }

  private withTilde(pieces: readonly Piece[]): readonly Piece[] {
    return withTilde(pieces, (name) => this.text(name));
  }

  private text(name: string): string | undefined {
    const value = lookUp(this.state, name, this.context.analysis.location.machine);
    return typeof value === "string" ? value : undefined;
  }

  private pieces(word: WordNode): Piece[] {
    return word.parts ? this.partsPieces(word.parts, false) : barePieces(word.text);
  }

  private partsPieces(parts: readonly WordPart[], quoted: boolean): Piece[] {
    return parts.flatMap((part) => this.partPieces(part, quoted));
  }

  private partPieces(part: WordPart, quoted: boolean): Piece[] {
    switch (part.type) {
      case "Literal":
        return quoted ? [{ kind: "quoted", text: part.value }] : barePieces(part.text);
      case "SingleQuoted":
      case "AnsiCQuoted":
        return [{ kind: "quoted", text: part.value }];
      case "DoubleQuoted":
      case "LocaleString":
        return part.parts.length > 0 ? this.partsPieces(part.parts, true) : [{ kind: "quoted", text: "" }];
      case "Glob":
      case "BraceExpansion": {
        if (!part.parts) return barePieces(part.text);
        const inside = this.partsPieces(part.parts, false);
        return [...barePieces(part.text.slice(0, 1)), ...inside, ...barePieces(part.text.slice(-1))];
      }
      case "ExtendedGlob":
        this.search(part);
        return [{ kind: "unknowns", text: "" }];
      case "SimpleExpansion":
        return this.variable(part.text.slice(1), quoted);
      case "ParameterExpansion":
        return this.parameter(part, quoted);
      case "ArithmeticExpansion":
        this.search(part);
        this.arithmetic(part.text.slice(1));
        return [{ kind: "unknown", text: "" }];
      case "CommandExpansion":
        return this.result(this.commandOutput(part), quoted);
      case "ProcessSubstitution":
        this.substitute(part.script, part.operator === ">" ? { ...this.context, input: "unknown" } : this.context);
        return [{ kind: "quoted", text: PIPE }];
    }
  }

  private result(text: string | undefined, quoted: boolean): Piece[] {
    if (text === undefined) return [{ kind: quoted ? "unknown" : "unknowns", text: "" }];
    this.context.analysis.budget.spend("expanded characters", text.length);
    if (quoted) return [{ kind: "quoted", text }];
    const unsure = this.state.variables.has("IFS") || text.includes("\\");
    return [unsure ? { kind: "unknowns", text: "" } : { kind: "split", text }];
  }

  private variable(name: string, quoted: boolean): Piece[] {
    if (name !== "@") return this.result(this.text(name), quoted);
    const words = this.state.variablesUnknown ? undefined : this.state.positional?.slice(1);
    if (!words?.every((word) => typeof word === "string")) return this.result(undefined, false);
    this.context.analysis.budget.spend("expanded words", words.length);
    return words.flatMap((word): Piece[] => [{ kind: "break", text: "" }, ...this.result(word, quoted)]).slice(1);
  }

  private parameter(part: ParameterExpansionPart, quoted: boolean): Piece[] {
    const { parameter, prefix, index, operation, text } = part;
    if (!/^(\w+|[-@*#?$!])$/.test(parameter) || operation?.type === "Unknown")
      this.mayRunUnknown(text, "it does not parse");
    if (!prefix && !index && !operation) return this.variable(parameter, quoted);
    this.search(part);
    const whole = index?.text === "@" || index?.text === "*";
    if (index && !whole) this.arithmetic(index.text);
    if (operation?.type === "Slice") this.arithmetic(`${operation.offset.text},${operation.length?.text ?? ""}`);
    const indirect = prefix === "!" && !whole && operation?.type !== "Names";
    if (indirect || (operation?.type === "Transform" && operation.operand.text === "P")) {
      this.mayRunUnknown(text, "this expansion can run a command");
    }
    if (operation?.type === "Default") {
      // Inside double quotes, single quotes in a default protect nothing.
      if (quoted && /'.*(\$\(|`)/s.test(operation.operand.text))
        this.mayRunUnknown(text, "this expansion can run a command");
      const value = prefix || index ? undefined : this.text(parameter);
      if (value && !operation.operator.endsWith("+")) return this.result(value, quoted);
      if (operation.operator.endsWith("=") && NAME.test(parameter))
        this.state = assign(this.state, parameter, undefined);
    }
    return this.result(undefined, quoted && !whole && parameter !== "@" && prefix !== "!");
  }

  private commandOutput({ script, text }: CommandExpansionPart): string | undefined {
    if (script && text.startsWith("${")) {
      // This form runs in the shell itself.
      this.state = after(this.context.analysis.walkScript(script, this.state, deeper(this.context, false)));
      return undefined;
    }
    const output = this.substitute(script, this.context);
    // Whatever its name will be, it is new and in the temp folder.
    if (/^(\$\(|`)\s*mktemp( -d)?\s*[)`]$/.test(text) && !this.state.functions.has("mktemp") && !this.state.obscure) {
      const temp = this.text("TMPDIR");
      return temp && `${temp}/tmp.XXXXXXXXXX`;
    }
    return /^(\$\(|`)\s*(pwd|cat)\b/.test(text) ? withoutLastNewlines(output) : undefined;
  }

  private substitute(script: ParsedScript | undefined, context: Context): string | undefined {
    if (script) return context.analysis.walkScript(script, this.state, inSubshell(context, false)).output;
    this.mayRunUnknown("$(…)", "it does not parse");
    return undefined;
  }
}

function isExpansion(node: SyntaxNode): node is WordPart {
  return ["ParameterExpansion", "ArithmeticExpansion", "CommandExpansion", "ProcessSubstitution"].includes(node.type);
}

function withoutLastNewlines(text: string | undefined): string | undefined {
  let end = text?.length ?? 0;
  while (text?.[end - 1] === "\n") end--;
  return text?.slice(0, end);
}

/** Unquoted source text as pieces, in which a character after a backslash counts as quoted. */
function barePieces(source: string): Piece[] {
  return source
    .replace(/\\(.)/gs, (all, escaped) => (escaped === "\n" ? "" : all))
    .split(/(\\.)/s)
    .flatMap((text, index): Piece[] => {
      if (index % 2 === 1) return [{ kind: "quoted", text: text.slice(1) }];
      return text ? [{ kind: "bare", text }] : [];
    });
}

/** Expands `~` at the start, or after the `=` of a word shaped like an assignment. */
function withTilde(pieces: readonly Piece[], lookUp: (name: string) => string | undefined): readonly Piece[] {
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
function joinPieces(pieces: readonly Piece[], source: string): Word {
  let text = "";
  for (const piece of pieces) {
    if (piece.kind === "unknown" || piece.kind === "unknowns") return unknownWord(source, text);
    text += piece.kind === "break" ? " " : piece.text;
  }
  return text;
}

function splitFields(pieces: readonly Piece[]): Piece[][] {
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

function matchField(field: Piece[], source: string, cwd: string | undefined, analysis: Analysis): Word[] {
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
