import { expect, test } from "bun:test";
import { until } from "#test/support/product.ts";
import { call, done, program, progress, request, result, transcriptOf } from "#test/support/transcript.ts";

const LONG = Array.from({ length: 20 }, (_, index) => `step(${index + 1});`).join("\n");

test("a card shows its calls as they come, then its result and files", () => {
  const { show, screen } = transcriptOf([program(), call("read_file", { path: "a.ts" })]);
  expect(screen()).toMatch(/A step.*\n.*✓ read_file a\.ts {2}2ms\n.*Running/);
  show(result({ value: { n: 1 }, output: "printed\n", changed: ["a.ts"] }));
  expect(screen()).toMatch(/Changed 1 file: a\.ts[\s\S]*printed\n.*→ \{"n":1\}\n.*Done · 5ms/);
});

test("long code is folded, and a key or a click unfolds it", () => {
  const { transcript, screen } = transcriptOf([program(LONG), result()]);
  expect(screen()).toContain("15 more lines");
  transcript.toggleLast("output");
  expect(screen()).toContain("20 step(20);");
  expect(transcript.handleMouse({ type: "press", button: "left", y: 0 })).toBeUndefined();
  transcript.handleMouse({ type: "click", button: "left", y: 0 });
  expect(screen()).not.toContain("step(20)");
});

test("details unfold the cards that are there, and those to come", () => {
  const { transcript, show, screen } = transcriptOf([program(LONG), result()]);
  transcript.setDetails(true);
  show(program(LONG), result());
  expect(screen().match(/step\(20\)/g)).toHaveLength(2);
});

test("code is highlighted once the grammars have loaded, and keeps its text", async () => {
  const code = 'const a = `<b>&amp;${"x"}`;';
  const { transcript, screen } = transcriptOf([program(code), result()]);
  await until(() => transcript.render(80).join().includes("mconst\x1b[39m"));
  expect(screen()).toContain(code);
});

test("alternating reads and writes fold into two rows, and a refusal among them stands out", () => {
  const { transcript, show, screen } = transcriptOf([program()]);
  for (let index = 0; index < 50_000; index++) {
    show(call("read_file", { path: `f${index}` }), call("write_file", { path: `f${index}` }));
  }
  const refusal = { decision: "deny", ok: false, rule: "secrets", origin: "preset base", reason: "Ask the user." };
  show(call("read_file", { path: ".env" }, refusal));
  expect(screen()).toMatch(/read_file × 50000.*\n.*write_file × 50000/);
  expect(screen()).toMatch(/⊘ read_file \.env {2}refused.*\n.*rule secrets \(preset base\)\n.*→ Ask the user\./);
  transcript.toggleLast("output");
  expect(screen()).toContain("99701 more");
});

test("a command's output streams as a bounded tail, and stays below its call", () => {
  const { show, screen } = transcriptOf([program()]);
  for (let line = 1; line <= 10_000; line++) show(progress(`line ${line}\n`));
  show(progress("\x1b[3"), progress("1m10%\r100%\r\n"));
  expect(screen()).toMatch(/9995 earlier lines\n.*line 9996\n[\s\S]*line 10000\n │ {3}100%\n/);
  show(call("read_file", { path: "a" }), call("run_shell", { command: "make" }, { exitCode: 2 }));
  expect(screen()).toMatch(/✗ run_shell make {2}exit 2.*\n.*9995 earlier/);
});

test("a command whose exit is not known gets no tick", () => {
  expect(transcriptOf([program(), call("run_shell", { command: "make" })]).screen()).toContain("$ run_shell make");
});

test("an error shows its line, even one that is folded away", () => {
  const error = { kind: "runtime", message: "step is not defined", line: 12 };
  const { screen } = transcriptOf([program(LONG), result({ ok: false, error })]);
  expect(screen()).toMatch(/step is not defined\n.*12: step\(12\);\n.*Error at line 12/);
});

test("a call's failure is not repeated as the program's", () => {
  const failure = call("read_file", { path: "a" }, { ok: false, error: "No such file." });
  const { screen } = transcriptOf([
    program(),
    failure,
    result({ ok: false, error: { kind: "tool", message: "No such file." } }),
  ]);
  expect(screen().match(/No such file/g)).toHaveLength(1);
});

test("the goal's check says whether it passed", () => {
  const check = { type: "check", command: "npm test" };
  const { screen } = transcriptOf([check, request, check, { type: "goal", goal: { proven: true } }, done()]);
  expect(screen()).toMatch(/npm test.*\n.*Did not pass[\s\S]*npm test.*\n.*Passed/);
});

test("the user's command shows its output once, and its exit", () => {
  const ending = result({ ok: false, output: "hello\n", error: { kind: "tool", message: "Exit code 1." } });
  const expected = " ╭ !greet ▸\n │ hello\n ╰ ✗ Exit code 1 · 5ms\n";
  const start = program("greet", "!greet");
  expect(transcriptOf([start, progress("hello\n"), call("run_shell", {}), ending]).screen()).toBe(expected);
  expect(transcriptOf([{ type: "opened", past: [start, ending] }]).screen()).toBe(expected);
});

test("a card leads with its diff, folds a long one, and shows the command that is running", () => {
  const added = Array.from({ length: 40 }, (_, index) => `+line ${index + 1}\n`).join("");
  const diffs = [
    { path: "a.js", kind: "modify", added: 1, removed: 1, patch: "@@ -7,2 +7,2 @@\n same\n-heron\n+egret\x1b[2J\n" },
    { path: "b.txt", kind: "create", added: 40, removed: 0, patch: `@@ -0,0 +1,40 @@\n${added}` },
  ];
  const args = { command: "npm test" };
  const { transcript, show, screen } = transcriptOf([
    program(),
    { type: "changes", program: "p", diffs, unlisted: 0 },
    { type: "running", program: "p", tool: "run_shell", args },
  ]);
  expect(screen()).toMatch(/A step {2}\+41 -1.*\n.*modify a\.js {2}\+1 -1\n.*7 {3}same\n.*8 - heron\n.*8 \+ egret\^\[/);
  expect(screen()).toMatch(/29 more lines[\s\S]*\$ npm test/);
  show(call("run_shell", args, { exitCode: 0 }), result({ value: { stdout: "x".repeat(200), exitCode: 0 } }));
  expect(screen()).not.toMatch(/\$ npm test|work\(\)/);
  expect(screen()).toContain("an object with stdout, exitCode");
  transcript.toggleLast("output");
  expect(screen()).toMatch(/40 \+ line 40[\s\S]*work\(\)/);
});

test("a folded card has the output of its last command and of those that failed, once", () => {
  const { transcript, show, screen } = transcriptOf([program()]);
  for (const [word, exitCode] of [
    ["heron", 0],
    ["egret", 1],
    ["stork", 0],
  ])
    show(progress(`\n\n${word}\n`), call("run_shell", { command: "x" }, { exitCode }));
  show(result({ value: { exitCode: 0, stdout: "stork" } }));
  expect(screen().match(/heron|egret|stork/g)).toEqual(["egret", "stork"]);
  expect(screen()).toMatch(/exit 1.*\n.*egret/);
  transcript.toggleLast("output");
  expect(screen()).toContain("heron");
});

test("a folded card of many files shows lines of the largest change", () => {
  const diffOf = (path, added) => ({
    path,
    kind: "create",
    added,
    removed: 0,
    patch: `@@ -0,0 +1,${added} @@\n${`+in ${path}\n`.repeat(added)}`,
  });
  const diffs = [...["a", "b", "c", "d", "e", "f"].map((path) => diffOf(path, 5)), diffOf("main", 50)];
  const { screen } = transcriptOf([program(), { type: "changes", program: "p", diffs, unlisted: 0 }]);
  expect(screen()).toContain("1 + in main");
});
