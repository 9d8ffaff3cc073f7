// A fixture's check runs code that a model wrote, so it runs like a user's --check: guarded, sandboxed, with no key.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { codeOf } from "#guards/errors.ts";
import { type Copy, inCopy, type TrialContext } from "./context.ts";
import { type Fixture, keepMatcher } from "./fixture.ts";
import { runSelf } from "./run-self.ts";
import { differing, filesUnder, writeTree } from "./tree.ts";

interface Checked {
  passed: boolean;
  /** Absent when it was stopped. */
  exitCode?: number;
  /** The end of what it printed. */
  output: string;
}

export type Baseline = { state: "fails" | "passes" | "cannot run"; detail: string };

const NOT_FOUND = 127;
const LONGEST_OUTPUT = 300;
/** However short a trial's limit, a check gets this long, since its own start counts too. */
const LEAST_SECONDS = 10;

/** Restores the kept files, removes any added among them, copies in the hidden ones, then runs the check. */
export async function pristineCheck(fixture: Fixture, copy: Copy, context: TrialContext): Promise<Checked> {
  const { workspace } = copy;
  const pristine = new Map([...fixture.kept, ...fixture.hidden]);
  const isKept = keepMatcher(fixture.keep, workspace);
  try {
    for (const path of filesUnder(workspace)) if (isKept(path, false)) rmSync(path);
    rmSync(join(workspace, ".agent"), { recursive: true, force: true });
    mkdirSync(workspace, { recursive: true });
    writeTree(workspace, pristine);
  } catch (error) {
    // The trial has locked a folder. Any other failure, such as a full disk, is not its doing.
    if (codeOf(error) !== "EACCES") throw error;
    return { passed: false, output: "its files could not be put in place, for want of permission" };
  }
  const checked = await runCheck(fixture.check, copy, context);
  const [changed] = checked.passed ? differing(workspace, pristine) : [];
  return changed ? { passed: false, output: `${changed} was changed while the check ran` } : checked;
}

/** Returns a function that runs a fixture's check before any work is done. */
export function baselines(context: TrialContext): (fixture: Fixture) => Promise<Baseline> {
  const known = new Map<string, Promise<boolean>>();
  // Asked of the shell that will run the check, whose PATH may not be ours.
  const isInstalled = (program: string): Promise<boolean> => {
    const ask = async (copy: Copy) => (await runCheck(`command -v ${program}`, copy, context)).passed;
    const answer = known.get(program) ?? inCopy(context, new Map(), ask);
    known.set(program, answer);
    return answer;
  };
  return async (fixture) => {
    const missing: string[] = [];
    for (const program of fixture.needs) if (!(await isInstalled(program))) missing.push(program);
    if (missing.length > 0)
      return { state: "cannot run", detail: `install ${missing.join(" and ")}, not found on PATH` };
    const { passed, exitCode, output } = await inCopy(context, fixture.files, (copy) =>
      pristineCheck(fixture, copy, context),
    );
    if (exitCode === NOT_FOUND) return { state: "cannot run", detail: `its check lacks a program (${output})` };
    return passed ? { state: "passes", detail: "make the check test the task" } : { state: "fails", detail: output };
  };
}

async function runCheck(command: string, { workspace, data }: Copy, context: TrialContext): Promise<Checked> {
  const { checkEnv, checkFlags, signal } = context;
  const args = [
    "run",
    "-",
    `--workspace=${workspace}`,
    `--check=${command}`,
    "--no-workspace-config",
    "--tools=minimal",
  ];
  const seconds = Math.max(context.seconds, LEAST_SECONDS);
  const env = { ...checkEnv, CST_DATA_DIR: data };
  const { done, events, timedOut, lastError } = await runSelf({
    args: [...args, ...checkFlags],
    env,
    stdin: "return",
    seconds,
    signal,
  });
  if (timedOut) return { passed: false, output: `it did not end within ${seconds} s` };
  // Not the model's doing, so it must not become its score.
  if (!done?.check || done.check.outcome === "refused") {
    const cause = done?.check?.detail ?? done?.error ?? lastError;
    throw new ConfigError(`A fixture's check could not run. ${cause}`);
  }
  const exitCode = events.findLast((event) => event.type === "call")?.exitCode;
  const printed = events.flatMap((event) => (event.type === "progress" ? event.text : [])).join("");
  const output = printed.trim().replace(/\s+/g, " ") || `exit code ${exitCode}`;
  const end = output.length > LONGEST_OUTPUT ? `…${output.slice(-LONGEST_OUTPUT)}` : output;
  return { passed: done.check.outcome === "passed", exitCode, output: end };
}
