import { expect, onTestFinished, test } from "bun:test";
import fc from "fast-check";
import { COMMANDS } from "#cli/commands.ts";
import { suggestionsFor } from "#cli/completions/suggestions.ts";
import { FLAGS } from "#cli/flags.ts";
import { until } from "#test/support/product.ts";
import { BUILT, machine, testWith } from "./machine.ts";

function offered(line) {
  const words = line.split(" ");
  const suggestions = suggestionsFor(words.slice(0, -1), words.at(-1));
  return typeof suggestions === "string" ? suggestions : suggestions.map(({ word }) => word).join(" ");
}

test.each([
  ["", [...COMMANDS.keys()].join(" ")],
  ["-w sessions un", "undo untrust"],
  ["help upd", "update"],
  ["fix the ", ""],
  ["update --", "--from --signer --allow-unsigned --rollback --force --help"],
  ["-yA ", "ask auto yolo"],
  ["-Aask up", "update"],
  ["--wire=r", "--wire=responses"],
  ["--confirm shell,w", "shell,write"],
  ["--model ", ""],
  ["--policy ", "files"],
  ["install --prefix ", "folders"],
  ["run ", "files"],
  ["sessions export abc ", "files"],
  ["guard import a ", "files"],
  ["guard uninstall c", "claude-code codex cursor"],
  ["guard check -- ", "files"],
  ["files ", "list show delete prune restore"],
  ["eval --protocols xml,a", "xml,all"],
  ["eval merge a ", "folders"],
  ["presets dis", "discipline"],
  ["completions ", "bash zsh fish powershell"],
])("%j offers %j", (line, suggestions) => {
  expect(offered(line)).toBe(suggestions);
});

test("whatever is typed, each offer goes on from it", () => {
  const known = fc.constantFrom(
    ...COMMANDS.keys(),
    ...Object.keys(FLAGS).map((name) => `--${name}`),
    "constructor",
    "=",
  );
  const word = fc.oneof(known, fc.string({ maxLength: 3 }));
  const property = fc.property(fc.array(word, { maxLength: 4 }), word, (before, current) => {
    const suggestions = suggestionsFor(before, current);
    expect(typeof suggestions === "string" || suggestions.every(({ word }) => word.startsWith(current))).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("an unknown shell is told the known ones", async () => {
  const { code, stderr } = await machine().run([BUILT, "completions", "csh"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("bash, zsh, fish, powershell")]);
});

/** What is typed before Tab, and the line after it. */
const TYPED = [
  ["upd", "update"],
  ["update --rol", "update --rollback"],
  ["--effort h", "--effort high"],
  ["--effort=h", "--effort=high"],
  ["-y --confirm shell,w", "-y --confirm shell,write"],
  ["guard install cl", "guard install claude-code"],
  ["permissions ", "permissions reset"],
  ["run prog", "run program.ts"],
  ["-w sub", "-w subfolder"],
];

function withExecutable() {
  const m = machine();
  m.write({ "program.ts": "", "subfolder/file": "" });
  m.put();
  return { ...m, env: { ...m.env, PATH: `${m.bin}:${m.env.PATH}` } };
}

const EVAL = 'eval "$(cst-ptc completions zsh)"';
const SAVED = "mkdir ~/f; cst-ptc completions zsh > ~/f/_cst-ptc; fpath=(~/f $fpath)";
for (const [way, command, load] of [
  ["bash", ["bash", "--norc"], 'eval "$(cst-ptc completions bash)"'],
  ["zsh", ["zsh", "-f"], `bindkey -e; autoload -U compinit; compinit -u; ${EVAL}`],
  ["zsh, from its fpath,", ["zsh", "-f"], `bindkey -e; ${SAVED}; autoload -U compinit; compinit -u`],
]) {
  testWith(command[0])(`${way} completes at a terminal`, async () => {
    const m = withExecutable();
    const child = Bun.spawn(command, { cwd: m.root, env: { ...m.env, TERM: "xterm" }, terminal: { data() {} } });
    onTestFinished(() => child.kill("SIGKILL"));
    child.terminal.write(`${load}; echo >../lines\n`);
    await until(() => m.exists("../lines"));
    const cases = [...TYPED, ["--policy=prog", "--policy=program.ts"], ["--model prog", "--model prog"]];
    for (const [at, [typed, line]] of cases.entries()) {
      // Ctrl+A goes to the line's start, so that the line is printed and not run.
      child.terminal.write(`cst-ptc ${typed}\t\x01echo >>../lines \n`);
      const printed = await until(() => m.read("../lines").split("\n")[at + 1]);
      expect(printed.replace(/\/$/, "")).toBe(`cst-ptc ${line}`);
    }
  });
}

const lines = TYPED.map(([typed]) => `cst-ptc ${typed}`);
const lastWords = TYPED.map(([, line]) => line.split(" ").at(-1));

testWith("fish")("fish completes", async () => {
  const m = withExecutable();
  const script = "cst-ptc completions fish | source; for line in $argv; complete -C $line | cut -f 1 | tr -d /; end";
  const { stdout, stderr } = await m.run(["fish", "-c", script, ...lines], m.env);
  expect([stdout.trim().split("\n"), stderr]).toEqual([lastWords, ""]);
});

testWith("pwsh")("PowerShell completes", async () => {
  const m = withExecutable();
  const script = `cst-ptc completions powershell | Out-String | Invoke-Expression
    foreach ($line in $args) {
      $found = TabExpansion2 $line $line.Length
      $line.Substring(0, $found.ReplacementIndex) + ($found.CompletionMatches.CompletionText -replace '^\\./')
    }`;
  m.write({ "../try.ps1": script });
  const { stdout, stderr } = await m.run(["pwsh", "-NoProfile", "-File", "../try.ps1", ...lines], m.env);
  expect([stdout.trim().split("\n"), stderr]).toEqual([TYPED.map(([, line]) => `cst-ptc ${line}`), ""]);
});
