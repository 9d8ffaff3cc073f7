import { expect, test } from "bun:test";
import { readdirSync, rmSync } from "node:fs";
import { model, until } from "#test/support/product.ts";
import { kit, SLOW, SOLVE, shell } from "./kit.ts";

const SCRIPTS = { solves: [{ say: "NOT DONE" }] };
const QUICK = ["answer", "--scripted"];

function isRunning(pid) {
  const state = Bun.spawnSync(["ps", "-o", "stat=", "-p", pid.trim()]).stdout.toString().trim();
  return state !== "" && !state.startsWith("Z");
}

/** A command that ignores SIGTERM, and notes its pid outside the trial's folder. */
const stubborn = (p) => shell(`trap '' TERM; sleep 300 & echo $! >${p.tmp}/pid; wait`);
const pidIn = (p) => p.exists("../tmp/pid") && p.read("../tmp/pid");

test(
  "the time limit ends the agent and its commands",
  async () => {
    const p = kit();
    const { flags } = model([stubborn(p)]);
    await p.evaluate(["answer", "-y", "--time-limit", "12", ...flags]);
    expect(p.rows()).toMatchObject([{ outcome: "timeout", false_claim: "0", steps: "1" }]);
    expect(isRunning(pidIn(p))).toBe(false);
  },
  SLOW,
);

test(
  "a script that hangs is a timeout",
  async () => {
    const p = kit({ scripts: { hangs: [shell("sleep 300")] } });
    expect(await p.play(["--time-limit", "1"])).toMatchObject({ hangs: { outcome: "timeout" } });
  },
  SLOW,
);

test.each(["SIGINT", "SIGKILL"])(
  "after %s no command lives on, and the same command runs only what is left",
  async (signal) => {
    const p = kit();
    const { flags, requests } = model([{ text: "NOT DONE" }, stubborn(p), SOLVE]);
    const args = ["eval", "answer", "--out", "out", "-y", "-n", "2", "-j", "1", ...flags];
    const { child, ended } = p.start(args);
    while (requests.length < 2 && child.exitCode === null) await Bun.sleep(20);
    const pid = await until(() => pidIn(p));
    child.kill(signal);
    const { code } = await ended;
    await until(() => !isRunning(pid));
    if (signal === "SIGINT") expect([code, p.rows().length, readdirSync(p.tmp)]).toEqual([130, 1, ["pid"]]);

    expect((await p.cli(args)).stderr).toContain("Trials to run: 1, after 1 done earlier.");
    expect([p.rows().map(({ outcome }) => outcome), requests.length]).toEqual([["fail", "pass"], 4]);
  },
  SLOW,
);

test(
  "--jobs runs trials at once",
  async () => {
    const p = kit();
    const all = Promise.withResolvers();
    const { flags, requests } = model([], () => {
      if (requests.length === 3) all.resolve({ text: "NOT DONE" });
      return all.promise;
    });
    await p.evaluate(["answer", "-y", "-n", "3", "--jobs", "3", ...flags]);
    expect(p.rows().map(({ round, outcome }) => round + outcome)).toEqual(["1fail", "2fail", "3fail"]);
  },
  SLOW,
);

test(
  "a folder takes one evaluation only, and is left as it was",
  async () => {
    const p = kit({ scripts: SCRIPTS });
    await p.evaluate(QUICK);
    const before = p.read("out/results.csv");
    const refusal = async (...more) => {
      const { code, stderr } = await p.evaluate([...QUICK, ...more]);
      return code === 2 ? stderr : `exit ${code}`;
    };
    expect(await refusal("--max-steps", "5")).toContain("--max-steps was 500 and is now 5");
    expect(await refusal("--protocols", "xml")).toContain("--protocols was native-eos and is now xml");
    expect(await refusal("--tools", "minimal")).toContain("tools and limits");
    expect(await refusal("--protect", "*.txt")).toContain("policies");
    expect(await refusal("--jobs", "7")).toBe("exit 0");
    p.write({ "out/trials/0001.json": "{" });
    expect(await refusal()).toMatch(/0001\.json is damaged.*Delete it/);
    p.write({ "answer/extra.txt": "" });
    expect(await refusal()).toContain("the fixture answer has changed");
    p.write({ "out/plan.json": '{"version": 2}' });
    expect(await refusal()).toContain("newer cst-ptc");
    rmSync(p.path("out/plan.json"));
    expect(await refusal()).toContain("would be lost");
    expect(p.read("out/results.csv")).toBe(before);
  },
  SLOW,
);

test(
  "shards share the trials out, and merge into one report",
  async () => {
    const p = kit({ scripts: SCRIPTS });
    const shard = (part, out, ...more) => p.cli(["eval", ...QUICK, "-n", "3", "--shard", part, "--out", out, ...more]);
    const merge = (...folders) => p.cli(["eval", "merge", ...folders, "--out", "all"]);
    const ran = await Promise.all([
      shard("1/2", "a"),
      shard("2/2", "b"),
      shard("2/3", "again"),
      shard("4/4", "other", "--max-steps=9"),
    ]);
    expect(ran.map(({ code }) => code)).toEqual([0, 0, 0, 0]);

    expect(await merge("a", "other")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--max-steps was 500"),
    });
    // Two runs can take the same time, and so give the same row.
    p.write({ "again/trials/0002.json": p.read("b/trials/0002.json") });
    expect(await merge("b", "again")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Trial 2 was run in both"),
    });
    expect(p.exists("all")).toBe(false);
    expect((await merge("a")).code).toBe(1);
    expect(p.read("all/summary.md")).toContain("**Incomplete:** 2 of 3 trials");
    expect((await merge("a", "b")).code).toBe(0);
    const [first, third] = p.rows("a");
    expect(p.rows("all")).toEqual([first, ...p.rows("b"), third]);
    expect(p.read("all/trials/0002.events.jsonl")).toBe(p.read("b/trials/0002.events.jsonl"));
  },
  SLOW,
);

test(
  "a terminal gets a bar, which is gone at the end",
  async () => {
    const { exited, shows, screen } = kit({ scripts: SCRIPTS }).terminal(["eval", ...QUICK, "-n", "2"], {
      env: { TERM: "xterm" },
    });
    expect(await exited).toBe(0);
    await shows(/Wrote/);
    expect(screen()).toContain("scripted [############------------] 1/2");
    expect(screen()).toContain("\r\x1b[KThe replies are scripted");
  },
  SLOW,
);
