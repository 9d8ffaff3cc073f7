import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { FLAGS, parseCommandLine } from "#cli/flags.ts";
import { KEY, lastTold } from "../support/model.ts";
import { model, product } from "../support/product.ts";

const HEADLESS = ["--headless", "--prompt", "Go"];

test.each([
  [["--headles"], /no flag --headles\. Did you mean --headless\?/],
  [["docter"], /no command "docter"\. Did you mean cst-ptc doctor\?.*--prompt/],
  [["setpu"], /Did you mean cst-ptc setup\?/],
  [["Undo"], /Did you mean cst-ptc undo\?/],
  [["session", "list"], /Did you mean cst-ptc sessions\?/],
  [["version"], /Did you mean cst-ptc --version\?/],
  [["run", "-", "--presets", "readonly"], /run does not take --presets\. Did you mean --preset\?/],
  [[...HEADLESS, "--models", "m"], /A session does not take --models\. Did you mean --model\?/],
  [["undo", "-R", "abc"], /undo does not take --resume \(-R\)\. Did you mean --session\?/],
  [["undo", "-y"], /Did you mean --force\?/],
  [["--session", "abc"], /Did you mean --resume\?/],
  [["undo", "--froce"], /no flag --froce\. Did you mean --force\?/],
  [["sessions", "delete", "abc", "--json"], /sessions delete does not take --json\. It takes only --workspace\./],
  [["guard", "schema", "--user"], /guard schema does not take --user\. It takes no flags\./],
  [["guard", "hook", "codex", "-A", "ask"], /guard hook does not take --approval/],
  [["serve", "--prompt", "Go"], /serve does not take --prompt\..*cst-ptc serve --help/],
  [["--version", "--nonsense"], /no flag --nonsense/],
  [["-Z"], /no flag -Z.*--help/],
  [["--prompt"], /--prompt needs a value/],
  [["--prompt", "--json"], /--prompt needs a value/],
  [[...HEADLESS, "--max-steps", "many"], /--max-steps cannot be "many".*whole number/],
  [[...HEADLESS, "-A", "sometimes"], /--approval cannot be.*ask, auto, yolo/],
  [[...HEADLESS, "-P", "acme"], /--provider cannot be "acme".*deepseek/],
  [[...HEADLESS, "--preset", "dicsipline"], /no preset.*Did you mean "discipline"/],
  [[...HEADLESS, "--policy", "nowhere.yaml"], /nowhere\.yaml does not exist/],
  [[...HEADLESS, "-w", "nowhere"], /workspace nowhere.*-w/],
  [[...HEADLESS, "--api-base", "localhost:80"], /--api-base cannot be.*https:/],
  [HEADLESS, /no API key for minimax.*MINIMAX_API_KEY/],
  [["--headless", "--api-key", KEY], /nothing to do.*--prompt/],
  [["--output-schema", "a.json"], /Add --headless/],
  [["run"], /run takes one program/],
  [["run", "missing.ts"], /missing\.ts does not exist/],
])("%j exits 2 with one line, and leaves nothing behind", async (args, message) => {
  const p = product();
  const { code, stdout, stderr } = await p.cli(args);
  expect([code, stdout, stderr.trimEnd().split("\n").length, readdirSync(p.root)]).toEqual([2, "", 1, []]);
  expect(stderr).toMatch(message);
});

test("an unreachable provider exits 1, and the last line says where it looked", async () => {
  const { flags, base, stop } = model([]);
  await stop();
  const { code, stderr } = await product().cli([...HEADLESS, ...flags]);
  expect([code, stderr.match(/^Retry/gm)]).toEqual([1, ["Retry"]]);
  expect(stderr.trimEnd().split("\n").at(-1)).toMatch(new RegExp(`^cst-ptc: Cannot reach ${base}.*--api-base`));
});

test("a workspace that cannot hold the log says so", async () => {
  const { code, stderr } = await product({ ".agent": "a file" }).cli(["run", "-"], { stdin: "return 1" });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/session log.*writable folder/)]);
});

test("flags are read in all their usual forms", () => {
  expect(
    parseCommandLine(["-ymx", "--preset=a", "fix", "--preset", "b", "--prompt", "-v fails", "-", "--", "--json"]),
  ).toEqual({
    flags: { yolo: true, model: "x", preset: ["a", "b"], prompt: "-v fails" },
    unknown: [],
    words: ["fix", "-", "--json"],
  });
});

test("on a terminal, --help is ten uses on one screen, and help all has the rest", async () => {
  const p = product();
  const [first, all] = [p.terminal(["--help"]), p.terminal(["help", "all"])];
  await Promise.all([first.shows(/\/help .*keys/), all.shows(/--signer[\s\S]*Exit codes/)]);
  const lines = first.screen().trimEnd().split(/\r?\n/);
  expect(lines.length).toBeLessThan(24);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(
    first
      .screen()
      .split("More:")[0]
      .match(/^ +cst-ptc/gm),
  ).toHaveLength(10);
});

test("on a pipe, --help names every flag", async () => {
  const { stdout } = await product().cli(["--help"]);
  for (const name of Object.keys(FLAGS)) expect(stdout).toContain(`--${name}`);
});

test("headless adds piped input to the prompt, and keeps stdout for the answer", async () => {
  const { flags, requests } = model([{ text: "A remark.", code: "return 1" }, { text: "The \u001b]2;x\u0007answer." }]);
  const { stdout, stderr } = await product().cli([...HEADLESS, ...flags], { stdin: "a log\r\n" });
  expect([lastTold(requests[0]), stdout]).toEqual(["Go\n\na log\n", "The ^[]2;x^Ganswer.\n"]);
  expect(stderr).toContain("A remark.");
});

test("run prints a file's output and value, however the file was saved", async () => {
  const p = product({ "p.ts": Buffer.from('\ufeffconsole.log("größe");\r\nreturn { a: 1 };\r\n', "utf16le") });
  expect(await p.cli(["run", "p.ts"])).toEqual({ code: 0, stdout: 'größe\n{\n  "a": 1\n}\n', stderr: "" });
});

test("sdk prints what the prompt holds, with spaces", async () => {
  const p = product();
  const [{ stdout }, { requests }] = await Promise.all([p.cli(["sdk"]), p.agent([])]);
  expect(stdout).toContain("edit_file(");
  expect(requests[0].messages[0].content.replaceAll(" ", "")).toContain(stdout.trim().replaceAll(" ", ""));
});

test("a workspace's bunfig.toml and .env have no hold on the executable", async () => {
  const p = product({
    "bunfig.toml": 'preload = ["./pre.js"]',
    "pre.js": 'Bun.write("ran", "")',
    ".env": "FROM_FILE=1",
  });
  const { stdout } = await p.value('return await tools.run_shell({ command: "env" })', ["-y"]);
  expect([stdout.includes("FROM_FILE"), p.exists("ran")]).toEqual([false, false]);
});

test.each([[["demo"]], [[]]])(
  "%j with no key shows a refusal, the repair and the passing test, and cleans up",
  async (args) => {
    const p = product();
    const { code, stdout } = await p.cli(args);
    expect(stdout).toMatch(/scripted.*refused.*FAIL.*edit_file.*check failed.*merged.*PASS.*Proven/s);
    expect([code, readdirSync(p.tmp), readdirSync(p.root)]).toEqual([0, [], []]);
  },
);

test.each([[["hello"]], [["todo"]], [["server", "crashes"]], [["--prompt", "docter"]]])(
  "%j is a prompt, though it is near a command's name",
  async (args) => {
    const { flags, requests } = model([]);
    await product().cli([...flags, ...args]);
    expect(lastTold(requests[0])).toContain(args.at(-1));
  },
);

test("a line of progress says what each call is about", async () => {
  const { base } = model([]);
  const program = `await tools.run_command({ command: "echo", args: ["one", "two"] });
    await tools.memory_set({ key: "tests", value: "make check" });
    await tools.web_fetch({ url: "${base}/models" });`;
  const { stderr } = await product().cli(["run", "-"], { stdin: program });
  expect(stderr).toMatch(/run_command echo one two\n.*memory_set tests\n.*web_fetch http:\S+\/models\n/s);
});
