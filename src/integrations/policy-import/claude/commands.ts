// Bash(…) rules. There a pattern is one text whose * spans words; here it is a list of words.
import { baseName, patternWords } from "#guards/policy/command-pattern.ts";
import { commandPattern } from "../command-words.ts";
import { ANY_ORDER, changed, type Decision, leftOut, narrower, type Outcome } from "../entry.ts";

/** Claude Code's prefix rules never approve what these can run or delete. */
const ONLY_EXACT = ["find", "watch", "setsid", "ionice", "flock"];
const HOME = /^(~|\$HOME|\$\{HOME\})(?=\/|$)/;
const ASSIGNMENT = /^\w+=/;

export function commandRule(decision: Decision, specifier: string, home: string): Outcome {
  const text = specifier.replace(/:\*$/, " *");
  const unquoted = text.replace(/"[^"]*"|'[^']*'/g, "");
  if (/[|;&<>()`\n]/.test(unquoted)) {
    return leftOut("a pattern is one command's words, with no operator or redirection: write a rule for each command");
  }
  if (/["']/.test(unquoted)) return leftOut("a quote is not closed");
  const words = patternWords(text);
  return decision === "allow" ? permission(words, text) : refusal(decision, words, home);
}

function permission(words: string[], text: string): Outcome {
  const [program = ""] = words;
  if (ASSIGNMENT.test(program)) return leftOut("a pattern cannot ask for a variable to be set");
  if (/[$`\\]/.test(text) || words.some((word) => HOME.test(word))) {
    return leftOut("a command is judged once ~, variables and escapes are expanded, so this text would not match");
  }
  if (ONLY_EXACT.includes(program) && text.includes("*")) {
    return leftOut("it would also allow forms that Claude Code always asks about, such as find -delete");
  }
  const isOpen = text.endsWith("*");
  const isPrefix = words.length > 1 && words.at(-1) === "*" && words.at(-2) !== "*";
  const pattern = commandPattern(isPrefix ? words.slice(0, -1) : words);
  const notes = /\*(?!$)/.test(text) ? [narrower("a * stands for text within one word, not for several words")] : [];
  if (isOpen) return { rule: { decision: "allow", commands: [pattern] }, notes };
  if (words.at(-1) === "*") return leftOut("a last * would stand for any words, even in quotes");
  // An allow names how a command starts, so the exception takes back any with one more word.
  // Read-only commands need no allow.
  return { rule: { decision: "allow", commands: [pattern], except: [`${pattern} * *`], changes: true }, notes };
}

function refusal(decision: Decision, written: string[], home: string): Outcome {
  const start = written.findIndex((word) => !ASSIGNMENT.test(word));
  if (start < 0) return leftOut("it names no program");
  const words = written
    .slice(start)
    .filter((word, i) => i === 0 || word !== "*")
    .map((word) => word.replace(/\\(.)/g, "$1").replace(HOME, () => home));
  const [program = ""] = words;
  if (program.includes("/") && /^\**$/.test(baseName(program))) {
    return leftOut("a deny or ask knows a program by its name alone, so this would hold for every program");
  }
  if (words.some((word) => /\$[\w{(]/.test(word))) return leftOut("a pattern cannot name a variable");
  const isProgramAlone = start === 0 && words.length === 1 && !/[/*]/.test(program) && written.at(-1) === "*";
  const notes = isProgramAlone ? [] : [ANY_ORDER];
  if (written.some((word) => HOME.test(word))) notes.push(changed("~ is written out as this user's home folder"));
  const spellings = [words, words.flatMap(pieces)];
  // A first * may stand for the program and some of its arguments.
  if (/^\*./.test(program)) spellings.push(["*", ...words.flatMap(pieces)]);
  return { rule: { decision, commands: [...new Set(spellings.map(commandPattern))] }, notes };
}

/** The words that `a*b` becomes when its * spans a space. */
function pieces(word: string): string[] {
  return word.replace(/(?<=[^*])\*+(?=[^*])/g, "*\0*").split("\0");
}
