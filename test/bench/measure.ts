import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EXECUTABLE, jsonLines } from "../support/executable.ts";
import { startModel } from "../support/model.ts";

export const RUNS = Number(process.env.RUNS ?? 21);

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The results of `RUNS` tries, after one that warms the caches. */
export async function repeat(measure, runs = RUNS) {
  const results = [];
  for (let i = 0; i <= runs; i++) results.push(await measure());
  return results.slice(1);
}

/** An empty workspace with a home of its own, removed at exit. */
export function benchPlace() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "cst-ptc-bench-")));
  process.on("exit", () => rmSync(home, { recursive: true, force: true }));
  const cwd = join(home, "project");
  mkdirSync(cwd);
  return { cwd, env: { PATH: process.env.PATH, HOME: home } };
}

export async function timed(place, args) {
  const began = performance.now();
  const child = Bun.spawn([...EXECUTABLE, ...args], { ...place, stdin: "ignore", stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (code !== 0) throw new Error(`exit ${code}: ${stderr}`);
  return { began, ms: performance.now() - began, stdout };
}

/** The median of `programTimes`. */
export const programMs = async (...given) => median(await programTimes(...given));

/**
 * The times of a program in a warm session, with every call validated, guarded and logged. `code` may be a function
 * that plays the model. `opening` goes before the first program, which is not timed.
 */
export async function programTimes(place, code, runs = RUNS, flags = [], opening = "") {
  // Each prints something new, or the turn would be stopped for going in circles.
  const replies = Array.from({ length: runs + 1 }, (_, run) => ({
    code: `console.log("run${run}"); ${run ? "" : opening} ${code}`,
  }));
  const model = typeof code === "function" ? startModel([], code) : startModel(replies);
  const { stdout } = await timed(place, [
    "--headless",
    "--json",
    "--prompt",
    "Go",
    "--max-steps",
    "999",
    ...model.flags,
    ...flags,
  ]);
  await model.stop();
  const results = jsonLines(stdout).filter(({ type }) => type === "result");
  const failed = results.find(({ ok }) => !ok);
  if (failed) throw new Error(failed.error.message);
  return results.slice(1).map(({ ms }) => ms);
}
