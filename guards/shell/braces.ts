import { type Budget, checkDepth } from "./context.ts";

/** A stretch of a word. `bare` is unquoted source text, and `split` the unquoted result of an expansion. */
export interface Piece {
  kind: "bare" | "quoted" | "split" | "unknown" | "unknowns" | "break";
  text: string;
}

const SEQUENCE = /^(?:(-?\d+)\.\.(-?\d+)|([A-Za-z])\.\.([A-Za-z]))(?:\.\.(-?\d+))?$/;

/** The words that `a{b,c}` and `{1..3}` stand for. */
export function expandBraces(pieces: readonly Piece[], budget: Budget): Piece[][] {
  const tokens = pieces.flatMap((piece) => {
    if (piece.kind !== "bare") return [piece];
    return piece.text.split(/([{,}])/).flatMap((text): Piece[] => (text ? [{ kind: "bare", text }] : []));
  });
  return expand(tokens, budget, 0);
}

function expand(tokens: Piece[], budget: Budget, depth: number): Piece[][] {
  checkDepth(depth);
  budget.spend("expanded characters", tokens.length);
  const group = firstGroup(tokens, budget);
  if (!group) return [tokens];
  const before = tokens.slice(0, group.open);
  const middles = group.choices.flatMap((choice) => expand(choice, budget, depth + 1));
  const tails = expand(tokens.slice(group.close + 1), budget, depth + 1);
  budget.spend("expanded words", middles.length * tails.length);
  const size = tokens.reduce((sum, { text }) => sum + text.length, 0);
  budget.spend("expanded characters", middles.length * tails.length * Math.ceil(size / middles.length));
  return middles.flatMap((middle) => tails.map((tail) => [...before, ...middle, ...tail]));
}

function firstGroup(tokens: Piece[], budget: Budget): { open: number; close: number; choices: Piece[][] } | undefined {
  const mark = (at: number): string | undefined => (tokens[at]?.kind === "bare" ? tokens[at].text : undefined);
  for (let open = 0; open < tokens.length; open++) {
    if (mark(open) !== "{") continue;
    const steps = mark(open + 2) === "}" ? sequence(mark(open + 1) ?? "", budget) : undefined;
    if (steps) return { open, close: open + 2, choices: steps.map((text) => [{ kind: "bare", text }]) };
    if (open === 0 && mark(1) === "}") continue;
    budget.spend("expanded characters", tokens.length - open);
    const choices: Piece[][] = [];
    let from = open + 1;
    for (let at = from, level = 0; at < tokens.length; at++) {
      if (mark(at) === "{") level++;
      else if (mark(at) === "}" && level > 0) level--;
      else if (level === 0 && (mark(at) === "," || (mark(at) === "}" && choices.length > 0))) {
        choices.push(tokens.slice(from, at));
        from = at + 1;
        if (mark(at) === "}") return { open, close: at, choices };
      }
    }
  }
  return undefined;
}

function sequence(text: string, budget: Budget): string[] | undefined {
  const match = SEQUENCE.exec(text);
  if (!match) return undefined;
  const [, first = "", last = "", firstLetter, lastLetter, stride] = match;
  const from = firstLetter ? firstLetter.charCodeAt(0) : Number(first);
  const to = lastLetter ? lastLetter.charCodeAt(0) : Number(last);
  const step = (Math.abs(Number(stride ?? 1)) || 1) * (to < from ? -1 : 1);
  const length = Math.floor((to - from) / step) + 1;
  budget.spend("expanded words", Number.isNaN(length) ? Infinity : length);
  const width = /^-?0\d/.test(first) || /^-?0\d/.test(last) ? Math.max(first.length, last.length) : 0;
  budget.spend("expanded characters", length * width);
  return Array.from({ length }, (_, index) => {
    const value = from + index * step;
    if (firstLetter) return String.fromCharCode(value);
    return value < 0 ? `-${String(-value).padStart(width - 1, "0")}` : String(value).padStart(width, "0");
  });
}
