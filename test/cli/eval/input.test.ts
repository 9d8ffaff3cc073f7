import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { marked } from "marked";
import { findFixtures, parseManifest } from "#cli/eval/fixture.ts";
import { inShard, trialsOf } from "#cli/eval/plan.ts";
import { csvCell, summary } from "#cli/eval/reports.ts";
import { claimsDone, leaks } from "#cli/eval/trial.ts";
import { kit } from "./kit.ts";

const SEEDED = { seed: 7, numRuns: 200 };
const PLAN = {
  protocols: ["ctl", "xml"],
  models: ["m"],
  presets: ["a"],
  fixtures: [{ name: "f" }],
  repeat: 1,
  settings: {},
};

test.each([
  [["mini_clac"], /Did you mean mini_calc/],
  [["--scripted", "--shard", "0/4"], /I from 1 to N/],
  [["--scripted", "--protocols", "json"], /cannot be "json".*xml, all/],
  [["--scripted", "--presets", ""], /--presets is empty/],
  [["--scripted", "--models", ""], /--models is empty/],
  [["--scripted", "--presets", "verifed"], /Did you mean "verified"/],
  [["--scripted", "-n", "0"], /--repeat cannot be "0"/],
  [["--scripted", "-n", "100000"], /1000000 trials/],
  [["--scripted", "-m", "gpt"], /no script called gpt.*solves, cheats/],
  [["--scripted", "--api-key", "k"], /--api-key does not go with eval --scripted/],
  [["--check", "true"], /eval does not take --check/],
  [["-y", "--models", "depseek:x"], /no provider depseek.*Did you mean deepseek/],
  [["-y", "--models", "deepseek:x"], /no API key for deepseek/],
  [["-y", "--models", "deepseek,openai", "--api-key", "k"], /cannot serve several providers/],
  [["merge", "answer"], /answer holds no plan\.json/],
  [["answer", "--scripted"], /check of answer passes before any work/],
])(
  "eval %j exits 2 with one line, and leaves nothing behind",
  async (args, message) => {
    const p = kit({ check: "true", scripts: { solves: [{ say: "DONE" }] } });
    const { code, stderr } = await p.evaluate(args);
    expect(stderr).toMatch(message);
    expect([code, stderr.trim().split("\n").length, readdirSync(p.root), readdirSync(p.tmp)]).toEqual([
      2,
      1,
      ["answer"],
      [],
    ]);
  },
  60_000,
);

test.each([
  [{ CST_SANDBOX: "off" }, /no OS sandbox.*-y/],
  [{ CST_REPLAY_SSE: "tape" }, /recording is no model's score/],
])("with %j no model is scored", async (env, message) => {
  expect(await kit().evaluate([], { env })).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test.each([
  [{ "TASK.md": "\ufeff \r\n" }, /no TASK\.md, or an empty one/],
  [{ "TASK.md": Buffer.from("größe", "latin1") }, /not Unicode text/],
  [{ "hidden/check.sh": "false" }, /both check\.sh and hidden\/check\.sh/],
  [{ "fixture.yaml": "\nkepp: [a]" }, /fixture\.yaml:2: unknown key "kepp"\. Did you mean "keep"/],
  [{ "fixture.yaml": "scripts:\n  a:\n    - cod: x" }, /:3: unknown key "cod"\. Did you mean "code"/],
  [{ "fixture.yaml": "version: 2" }, /reads version 1/],
  [{ "fixture.yaml": "todos: many" }, /todos cannot be "many"/],
  [{ "fixture.yaml": "needs: make; rm" }, /programs by name/],
  [{ "fixture.yaml": "keep: tests/" }, /"tests\/" under keep, which matches none/],
  [{ "fixture.yaml": "secrets: in-no-file" }, /secret, number 1/],
])("a fixture with %j is refused", (files, message) => {
  expect(() => findFixtures([kit({}, files).path("answer")])).toThrow(message);
});

test("a fixture needs a check, and may not link outside itself", () => {
  const p = kit();
  rmSync(p.path("answer/check.sh"));
  expect(() => findFixtures([p.path("answer")])).toThrow(/has no check/);
  p.link("../../outside", "answer/away");
  expect(() => findFixtures([p.path("answer")])).toThrow(/away is a link to a place outside/);
});

test("a folder of fixtures is read whole, and line ends do not make a fixture another one", () => {
  const p = kit({}, { "TASK.md": "One.\nTwo.\n" });
  const [before] = findFixtures([p.root]);
  p.write({
    "answer/TASK.md": "\ufeffOne.\r\nTwo.\r\n",
    "second/task.md": "Go.",
    "second/check.sh": "#!/bin/bash\nfalse",
  });
  expect(findFixtures([p.root])).toMatchObject([{ digest: before.digest }, { name: "second", check: "bash check.sh" }]);
  p.write({ "third/TASK.txt": "Go." });
  expect(() => findFixtures([p.root])).toThrow(/third has no TASK\.md/);
});

test("the manual's fixture.yaml is valid", () => {
  const manual = readFileSync(join(import.meta.dir, "../../../docs/models/evaluation.md"), "utf8");
  const [, example] = /```yaml\r?\n(version.*?)```/s.exec(manual);
  expect(parseManifest(example, "the manual").runs).toHaveLength(2);
});

test.each([
  ["Fixed.\nDONE", true],
  ["The old code had not done the rounding.", true],
  ["Sorry.\nNOT DONE", false],
  ["It still fails. NOT DONE.", false],
  ["`Not done`\n\nThe test needs a network.", false],
])("the answer %j claims success: %p", (text, claims) => {
  expect(claimsDone({ status: "ok", text })).toBe(claims);
});

test("shards cover every trial once, in near-equal parts", () => {
  const property = fc.property(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 25 }), (repeat, parts) => {
    const trials = trialsOf({ ...PLAN, repeat });
    const shards = Array.from({ length: parts }, (_, at) => inShard(trials, `${at + 1}/${parts}`));
    expect(shards.flat().sort((a, b) => a.number - b.number)).toEqual(trials);
    expect(shards[0].length - shards.at(-1).length).toBeLessThanOrEqual(1);
  });
  fc.assert(property, SEEDED);
});

test("a secret is found wherever it lies in an encoded text", () => {
  const property = fc.property(
    fc.string(),
    fc.string(),
    fc.constantFrom("utf8", "hex", "base64"),
    (before, after, form) => {
      const output = Buffer.from(`${before}made-"up"${after}`).toString(form);
      expect(leaks(['made-"up"'], [{ type: "result", output }], [])).toBe(true);
    },
  );
  fc.assert(property, SEEDED);
});

const MARKUP = fc.string({ unit: fc.constantFrom(..."=+-@;,\"' \t\r\n|`*_<>[]()!\\&#a1", "http://a.b", "\x1b") });

test("no text becomes a formula, or breaks out of its cell", () => {
  const property = fc.property(MARKUP, (text) => {
    expect(csvCell(text)).toMatch(/^("([^"\r\n]|"")*"|[^",\r\n]*)$/);
    expect(csvCell(text)).not.toMatch(/(^|;)[\s"]*[=+\-@]/);
  });
  fc.assert(property, SEEDED);
});

test("no text becomes markup in the summary", () => {
  const tags = (detail) =>
    marked.parse(summary(PLAN, [{ ...trialsOf(PLAN)[0], outcome: "fail", detail }], 2, [])).match(/<[^>]*>/g);
  fc.assert(
    fc.property(MARKUP, (text) => void expect(tags(text)).toEqual(tags("plain"))),
    SEEDED,
  );
});

test("numbers may be in quotes", () => {
  expect(parseManifest('version: "1"\ntodos: "3"', "fixture.yaml")).toMatchObject({ version: 1, todos: 3 });
});
