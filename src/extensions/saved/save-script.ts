// Turns a program that worked into a script's file.
import { existsSync, mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ProgramRequest } from "#agent/run-code.ts";
import type { Folders } from "#guards/config/folders.ts";
import { within } from "#guards/paths.ts";
import { compile } from "#runner/compile.ts";
import { applyEdits, type Edit, tokensOf } from "#runner/forms/syntax.ts";
import { unfence } from "#sdk-gen/unfence.ts";

export interface Saving {
  name: string;
  description: string;
  /** Each value, where the program has it written out, becomes the input of that name, and its default. */
  inputs: Record<string, string>;
  /** In the config folder, for every project. */
  user: boolean;
  force: boolean;
}

/** Gives the file. Throws with the code EEXIST when there is one already. */
export function saveScript(folders: Folders, program: ProgramRequest, saving: Saving): string {
  const text = scriptText(program, saving);
  const holder = saving.user ? folders.config : join(folders.workspace, ".agent");
  const file = join(holder, "scripts", `${saving.name}.ts`);
  for (const folder of [holder, dirname(file)]) {
    mkdirSync(folder, { recursive: true });
    if (!saving.user && within(folders.workspace, realpathSync(folder)) === undefined)
      throw new Error(`${folder} is a link out of the workspace. Make it a folder, or save with --user.`);
  }
  // Renamed into place, so that a link is replaced and not written through.
  const target = saving.force && existsSync(file) ? `${file}.${process.pid}` : file;
  writeFileSync(target, text, { flag: "wx" });
  renameSync(target, file);
  return file;
}

export function scriptText(program: ProgramRequest, saving: Pick<Saving, "description" | "inputs">): string {
  const written = unfence(program.code.replace(/\r\n?/g, "\n")).trim();
  if (usesRecovered(written)) {
    throw new Error(
      "The last good program reads what a failed one had got, so it cannot run alone. Ask for the work as one program, then save.",
    );
  }
  const defaults = { ...program.inputs, ...saving.inputs };
  const named = Object.entries(saving.inputs).filter(([name]) => !Object.hasOwn(program.inputs ?? {}, name));
  const code = named.reduce((code, [name, value]) => withInput(code, name, value), written);
  const compiled = compile(code, []);
  if (!compiled.ok) throw new Error(`With those inputs it would not run (${compiled.message}). Save it without them.`);
  const head = [
    (saving.description || program.description || "A saved program.").replace(/\s+/g, " ").replace(/^@/, ""),
    ...Object.entries(defaults).map(([name, value]) => `@input [${name}=${JSON.stringify(value)}]`),
  ];
  const comment = head.map((line) => ` * ${line.replaceAll("*/", "*\\/")}\n`).join("");
  return `/**\n${comment} */\n${asModule(code)}\n`;
}

function usesRecovered(code: string): boolean {
  const words = tokensOf(code).map(({ text }) => text);
  const uses = words.flatMap((word, at) => (word === "recovered" && words[at - 1] !== "." ? at : []));
  return uses.length > 0 && uses.every((at) => words[at + 1] === "[");
}

/** TypeScript allows no `return` outside a function. */
function asModule(code: string): string {
  const tokens = tokensOf(code);
  const has = (word: string): boolean => tokens.some(({ type }) => type.label === word);
  // With no `return` as its last statement, the program's value is its last expression, which a function would lose.
  if (!/^return\b/m.test(code) && !/;\s*return\b[^\n]*$/.test(code)) return code;
  if (!has("return") || has("export") || has("import")) return code;
  const keepsLines = tokens.some(({ text }) => text.includes("\n"));
  return `export default async function () {\n${keepsLines ? code : code.replace(/^(?=.)/gm, "  ")}\n}`;
}

function withInput(code: string, name: string, value: string): string {
  const reference = /^[A-Za-z_]\w*$/.test(name) ? `inputs.${name}` : `inputs[${JSON.stringify(name)}]`;
  const whole = new RegExp(`(?<![\\p{L}\\p{N}_])${RegExp.escape(value)}(?![\\p{L}\\p{N}_])`, "u");
  const tokens = tokensOf(code);
  const edits = tokens.flatMap((token, at): Edit[] => {
    const { label } = token.type;
    const to = (text: string): Edit[] => [{ at: token.start, remove: token.end - token.start, text }];
    const isKey = tokens[at + 1]?.text === ":" && ["{", ","].includes(tokens[at - 1]?.text ?? "");
    if (label === "num" && token.text === value && !isKey) return to(`Number(${reference})`);
    if ((label !== "string" && label !== "template") || isKey || !value) return [];
    const pieces = String(Reflect.get(token, "value")).split(whole);
    if (pieces.length === 1) return [];
    const template = pieces.map(inTemplate).join(`\${${reference}}`);
    if (label === "template") return to(template);
    return to(pieces.length === 2 && pieces.join("") === "" ? reference : `\`${template}\``);
  });
  if (edits.length > 0) return applyEdits(code, edits);
  throw new Error(
    `The program has no ${JSON.stringify(value)} to make the input ${name} of. Give a value that it holds.`,
  );
}

function inTemplate(text: string): string {
  return text.replace(/[\\`]|\$(?=\{|$)/g, "\\$&").replaceAll("\r", "\\r");
}
