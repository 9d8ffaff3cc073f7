import { expect, test } from "bun:test";
import fc from "fast-check";
import { CommandTable } from "#conversation/commands/table.ts";
import { remoteCommands } from "#conversation/remote/commands.ts";
import { model, product } from "#test/support/product.ts";
import { BETWEEN_TURNS, builtIn, OFFERED } from "#test/support/slash-commands.ts";
import { dollars } from "#text/figures.ts";
import { TerminalCommands } from "#ui/terminal/commands/commands.ts";
import { COMMAND_ACTIONS } from "#ui/terminal/keys/actions.ts";
import { createLook } from "#ui/terminal/look.ts";
import { talking } from "./talking.ts";

const SEEDED = { seed: 6, numRuns: 200 };

/** During a turn, a command that must wait says its own name and does nothing else. */
const BUSY = { status: { busy: true }, sessions: {}, model: {}, config: {}, workspace: {}, extensions: {} };
const terminalTable = (env = {}) => new TerminalCommands(BUSY, {}, { look: createLook(env), folders: {} }).table;
const names = (table) => table.list().map(({ name }) => name);

test("a whole name finds its own command, in any letter case and whatever follows", async () => {
  const table = terminalTable();
  const waiting = fc.constantFrom(...table.list().flatMap(({ name, whileBusy }) => (whileBusy ? [] : name)));
  const property = fc.asyncProperty(fc.mixedCase(waiting), fc.string({ unit: "binary" }), async (name, rest) => {
    expect((await table.run(`/${name} ${rest}`)).text).toContain(`/${name.toLowerCase()} cannot run`);
  });
  await fc.assert(property, SEEDED);
});

test("a line that starts with a path of several parts is a message", async () => {
  const table = terminalTable();
  const part = fc.stringMatching(/^[\w.-]{1,8}$/);
  const property = fc.asyncProperty(part, part, fc.string(), async (first, second, rest) => {
    const text = `/${first}/${second} ${rest}`;
    expect(await table.run(text)).toEqual({ type: "send", draft: { text } });
  });
  await fc.assert(property, SEEDED);
});

test.each(["/health answers 500", "/tmp is full", "/app is down", "/models returns 404", "/stats broke", "/ is full"])(
  "%p is a message",
  async (text) => expect(await terminalTable().run(text)).toEqual({ type: "send", draft: { text } }),
);

test.each([
  ["/udno", "Did you mean /undo?"],
  ["/modle large", "Did you mean /model?"],
  ["/gaol Fix the tests", "Did you mean /goal?\nIf the line is a message, put /queue before it."],
  ["/status answers 500", "put /queue before it"],
])("%p is explained", async (line, words) => {
  expect(await terminalTable().run(line)).toMatchObject({ type: "error", text: expect.stringContaining(words) });
});

test("a command whose group is absent is neither listed nor run", async () => {
  const table = new CommandTable({ status: {} });
  expect(names(table)).toContain("undo");
  expect(names(table)).not.toContain("fork");
  expect((await table.run("/fork")).text).toBe("/fork cannot be used here. /help lists what can.");
});

test("no two commands share a name, each has help in Chinese, and each key's command exists", () => {
  const table = terminalTable({ LANG: "zh_CN.UTF-8" });
  expect(names(table)).toEqual([...new Set(names(table))]);
  for (const { help } of table.list()) expect(help).toMatch(/\p{Script=Han}/u);
  for (const { command } of Object.values(COMMAND_ACTIONS)) expect(names(table)).toContain(command);
});

test("the terminal offers every command, and a remote client only those that are safe for it", () => {
  const waiting = terminalTable()
    .list()
    .flatMap(({ name, whileBusy }) => (whileBusy ? [] : name));
  expect(names(terminalTable()).sort()).toEqual(OFFERED.terminal);
  expect(waiting.sort()).toEqual(BETWEEN_TURNS);
  expect(names(remoteCommands(BUSY, [], {})).sort()).toEqual(OFFERED.page);
});

test("--plain offers the commands that need no full screen", async () => {
  const { stdout } = await product().cli(["--plain", ...model([]).flags], { stdin: "/help\n" });
  const listed = Array.from(stdout.matchAll(/^[ *]*\/([a-z-]+)/gm), ([, name]) => name);
  expect(builtIn(listed)).toEqual(OFFERED.plain);
});

test("the table bundles for a browser without this machine's code", async () => {
  const entrypoints = [`${import.meta.dir}/../../src/conversation/commands/table.ts`];
  const { metafile, outputs } = await Bun.build({ entrypoints, target: "browser", metafile: true });
  expect(Object.keys(metafile.inputs).filter((path) => /src\/platform\/|^node:(?!path)/.test(path))).toEqual([]);
  expect(await outputs[0].text()).not.toMatch(/\bBun\.\w/);
});

test("a file that changes after it was shown is not trusted", async () => {
  const allow = (command) => ({ ".agent/policy.yaml": `rules: [{ id: a, decision: allow, commands: [${command}] }]` });
  const { p, talk } = await talking([], { files: allow("make") });
  const table = new CommandTable(talk);
  const shown = await table.run("/plugins trust");
  p.write(allow("curl"));
  const again = await table.run(shown.line);
  expect(again).toMatchObject({ type: "confirm", question: expect.stringContaining("curl") });
  expect((await table.run(again.line)).text).toStartWith("Trusted");
});

test("/cost shows the session's cost, which a resumed session still has, and says when part is unknown", async () => {
  const first = await talking([], { flags: { model: "gpt-4.1" } });
  await first.say("Hello");
  const { id } = first.talk.status;
  const { cost } = first.talk.status.usage;
  first.talk.close();
  const { talk, say } = await talking([], { place: first.p, resume: { id } });
  const rows = async () =>
    Object.fromEntries(
      (await new TerminalCommands(talk, {}, { look: createLook({}), folders: {} }).table.run("/cost")).rows,
    );
  expect(await rows()).toMatchObject({ Cost: dollars(cost), Price: expect.stringContaining("m: unknown") });
  await say("Again");
  talk.model.set("gpt-4.1");
  expect(await rows()).toEqual({
    Cost: `${dollars(cost)}+ (some requests had no known price)`,
    Tokens: "200 in (64% cached), 20 out",
    Price: expect.stringMatching(/^gpt-4\.1: \$[\d.]+ in, .* per million tokens$/),
  });
});
