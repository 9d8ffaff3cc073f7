// The search tools on a tree of 50,000 files, beside the ripgrep that the executable holds.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RIPGREP } from "#generated/ripgrep.ts";
import { jsonLines } from "../support/executable.ts";
import { startModel } from "../support/model.ts";
import { benchPlace, median, RUNS, repeat, timed } from "./measure.ts";

const FILES = 50_000;
const TRIES = Math.min(RUNS, 11);

const PATTERNS = [
  ["no match", "nowhere", 0],
  ["5 matches", "FIXME", 5],
  ["3,125 matches", "TODO", 3125],
  ["not ASCII", "稍后处理", 5],
  ["not ASCII, regex", "稍后.理", 5],
];

export async function* figures() {
  const place = benchPlace();
  plant(place.cwd);
  for (const [label, pattern, count] of PATTERNS) {
    const pairs = await session(place, grep(pattern), count, ["--line-number", pattern], TRIES + 1);
    yield* compared(`grep, ${label}`, pairs.slice(1));
  }
  const first = await repeat(() => session(place, grep("FIXME"), 5, ["--line-number", "FIXME"], 1), TRIES);
  yield* compared("grep as a session's first program", first.flat());
  for (const [pattern, count] of [
    ["**/file7.ts", 1],
    ["**/*.ts", FILES],
  ]) {
    const code = `return (await tools.glob({ pattern: "${pattern}" })).length`;
    const pairs = await session(place, code, count, ["--files", `--glob=${pattern}`], TRIES + 1);
    yield* compared(`glob ${pattern}`, pairs.slice(1));
  }
}

const grep = (pattern) => `return (await tools.grep({ pattern: "${pattern}" })).length`;

function* compared(label, pairs) {
  yield [label, median(pairs.map(({ ours }) => ours)), "ms"];
  yield ["  ripgrep alone", median(pairs.map(({ alone }) => alone)), "ms"];
  yield ["  ratio", 100 * median(pairs.map(({ ours, alone }) => ours / alone)), "% of ripgrep's time"];
}

const session = (place, code, count, args, programs) => searchSession(place, code, count, [RIPGREP, ...args], programs);

/** `argv` runs while the agent waits for each reply, so that the two take turns and meet the same load. */
export async function searchSession(place, code, count, argv, programs) {
  const alone = [];
  const reply = async () => {
    const began = performance.now();
    const child = Bun.spawn([...argv, "."], { ...place, stdin: "ignore" });
    await Promise.all([child.stdout.bytes(), child.exited]);
    alone.push(performance.now() - began);
    // Each prints something new, or the turn would be stopped for going in circles.
    return { code: `console.log("run${alone.length}"); ${code}` };
  };
  const model = startModel(Array(programs).fill(reply));
  const { stdout } = await timed(place, ["--headless", "--json", "--prompt", "Go", ...model.flags]);
  await model.stop();
  const results = jsonLines(stdout).filter(({ type }) => type === "result");
  const wrong = results.find(({ value }) => value !== count);
  if (wrong) throw new Error(`Expected ${count}: ${JSON.stringify(wrong)}`);
  return results.map(({ ms }, i) => ({ ours: ms, alone: alone[i] }));
}

/** Ten files of 3.5 kB to a folder, in a repository with ignore rules, and a secret in each of its 50 packages. */
function plant(root) {
  Bun.spawnSync(["git", "init", "--quiet", root]);
  writeFileSync(join(root, ".gitignore"), "dist/\ncoverage/\n*.log\n*.tsbuildinfo\n.cache\n/tmp\n");
  for (let i = 0; i < FILES; i++) {
    const pack = join(root, "packages", `p${Math.floor(i / 1000)}`);
    const folder = join(pack, "src", `m${Math.floor(i / 10) % 100}`);
    if (i % 10 === 0) mkdirSync(folder, { recursive: true });
    if (i % 1000 === 0) writeFileSync(join(pack, ".env"), "TOKEN=abc\n");
    const lines = Array.from({ length: 60 }, (_, n) => `export const value${n} = compute(${i}, "ordinary text");\n`);
    if (i % 16 === 0) lines.push("// TODO later\n");
    if (i % 10_000 === 0) lines.push("// FIXME 稍后处理\n");
    writeFileSync(join(folder, `file${i}.ts`), lines.join(""));
  }
}
