// The type check of a program. TypeScript supplies the types, but its own diagnostics reject working JavaScript.
import { unfence } from "../unfence.ts";
import { argumentMistakes } from "./arguments.ts";
import { createCompiler } from "./compiler.ts";
import { nameMistakes } from "./names.ts";
import { analyse, type CheckedProgram } from "./program.ts";
import { resultMistakes } from "./results.ts";
import { isCaught } from "./usage.ts";

const RULES = [nameMistakes, argumentMistakes, resultMistakes];

export interface Finding {
  line: number;
  message: string;
}

/** The function it returns finds what is surely wrong in a program, in order of lines and each mistake once. */
export function createProgramCheck(sdk: string): (code: string) => Finding[] {
  const compile = createCompiler(sdk);
  return (code) => {
    const text = code.replace(/\r\n?/g, "\n");
    // Fenced code can parse, as templates, so the fence goes first.
    const program = compile(unfence(text));
    return program ? findings(analyse(program)) : [];
  };
}

function findings(checked: CheckedProgram): Finding[] {
  const lines = new Map<string, number>();
  for (const node of checked.nodes) {
    for (const { at, message, throws } of RULES.flatMap((rule) => rule(node, checked))) {
      if (lines.has(message) || (throws && isCaught(node, checked.usage))) continue;
      // TypeScript's own line numbers also count U+2028 in a string.
      lines.set(message, checked.file.text.slice(0, at.getStart()).split("\n").length);
    }
  }
  return [...lines].map(([message, line]) => ({ line, message })).sort((a, b) => a.line - b.line);
}

/** Checked while nobody waits, so that the libraries are parsed before the first real program. */
export const WARM_UP_PROGRAM = `for (const path of await tools.glob({ pattern: "*" })) path.split("/").map((part) => part.length);`;
