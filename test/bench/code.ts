// find_code on a tree of 2,000 files, beside the ast-grep that the executable holds.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { astGrepProgram } from "#system/code/ast-grep.ts";
import { searchSession } from "./grep.ts";
import { benchPlace, median, RUNS } from "./measure.ts";

const FILES = 2000;
const TRIES = Math.min(RUNS, 5);

const PATTERNS = [
  ["no match", "nowhere($X)", 0],
  ["125 matches", "legacy($X)", 125],
  ["every file parsed", "compute(0, $X)", 20],
];

export async function* figures() {
  const place = benchPlace();
  for (let i = 0; i < FILES; i++) {
    const folder = join(place.cwd, `m${Math.floor(i / 10)}`);
    mkdirSync(folder, { recursive: true });
    const lines = Array.from({ length: 20 }, (_, n) => `export const value${n} = compute(${i}, "ordinary text");\n`);
    writeFileSync(join(folder, `file${i}.ts`), lines.join("") + (i % 16 === 0 ? "legacy(value0);\n" : ""));
  }
  for (const [label, pattern, count] of PATTERNS) {
    const code = `return (await tools.find_code({ pattern: "${pattern}" })).length`;
    const argv = [astGrepProgram(), "run", "--json=stream", `--pattern=${pattern}`];
    const pairs = (await searchSession(place, code, count, argv, TRIES + 1)).slice(1);
    yield [`find_code, ${label}`, median(pairs.map(({ ours }) => ours)), "ms"];
    yield ["  ast-grep alone", median(pairs.map(({ alone }) => alone)), "ms"];
    yield ["  ratio", 100 * median(pairs.map(({ ours, alone }) => ours / alone)), "% of ast-grep's time"];
  }
}
