import { expect, test } from "bun:test";
import { KEY, lastTold } from "#test/support/model.ts";
import { product } from "#test/support/product.ts";
import { rig } from "./rig.ts";

const told = (request) => JSON.stringify(request.messages);
const read = (path) => ({ code: `await tools.read_file({ path: "${path}" })` });

test("notes come from the config folder and the repository's root down, before the user's words", async () => {
  const p = product({
    ".git/HEAD": "",
    "../AGENTS.md": "Beyond.",
    "../config/AGENTS.md": "Mine.",
    "AGENTS.md": Buffer.from("\ufeffRoot 中文.\r\n", "utf16le"),
    "app/AGENTS.md": "App.",
    "app/deep/AGENTS.md": "Deep.",
  });
  const [request] = (await p.agent([], ["-w", "app"])).requests;
  expect(told(request)).toMatch(/Mine\..*Root 中文\..*App\./);
  expect(told(request)).not.toMatch(/Beyond|Deep/);
  expect(lastTold(request)).toBe("Do the task.");
});

test("nested notes come when work reaches them, and again only when changed", async () => {
  const p = product({ "a/AGENTS.md": "First.", "a/b/x": "", "node_modules/m/AGENTS.md": "Foreign." });
  const write = { code: 'await tools.run_shell({ command: "echo Second. > a/AGENTS.md" })' };
  const list = { code: 'await tools.list_dir({ path: "node_modules/m" })' };
  const { requests } = await p.agent([read("a/b/x"), read("a/b/x"), list, write], ["-y", "--preset", "basic"]);
  expect(lastTold(requests[1])).toMatch(/"a\/AGENTS.md".*First\./s);
  expect(told(requests[3]).match(/First\.|Foreign/g)).toEqual(["First."]);
  expect(lastTold(requests[4])).toMatch(/^Notes.*Second\.$/s);
  expect(requests[4].messages.slice(0, requests[1].messages.length)).toEqual(requests[1].messages);
});

test("a link out of the repository is not followed, and one within it is", async () => {
  const p = product({ "../outside/x.md": "Outside.", "CLAUDE.md": "Inside.", "a/x": "" });
  p.link("../outside/x.md", "AGENTS.md");
  p.link("../CLAUDE.md", "a/AGENTS.md");
  const ran = await p.agent([read("a/x")]);
  expect(told(ran.requests[1]).match(/Outside\.|Inside\./g)).toEqual(["Inside."]);
  expect(ran.all("notice").map(({ text }) => text)).toEqual([expect.stringContaining("out of the repository")]);
});

test("a file that the guards protect is not told", async () => {
  const p = product({ ".env": "TOKEN=plums" });
  p.link(".env", "AGENTS.md");
  expect(told((await p.agent([])).requests[0])).not.toContain("plums");
});

test("above the workspace, secrets and the user's own rules still hold", async () => {
  const p = product({ ".git/HEAD": "", ".env": "TOKEN=plums", "a/AGENTS.md": "Pears.", "x.md": "Figs.", "a/b/x": "" });
  p.link(".env", "AGENTS.md");
  p.link("../../x.md", "a/b/AGENTS.md");
  p.policy([{ id: "mine", decision: "deny", paths: [p.path("a/AGENTS.md")], reason: "No." }]);
  const ran = await p.agent([], ["-w", "a/b"]);
  expect([ran.requests[0].messages.length, ran.all("notice").length]).toEqual([2, 3]);
});

test("a note that holds the key is told without it, and not again on resuming", async () => {
  const p = product({ "AGENTS.md": `Tabs. ${KEY}` });
  await p.agent([]);
  const [request] = (await p.agent([], ["-c"])).requests;
  expect(told(request).match(/Tabs\.|sk-test/g)).toEqual(["Tabs."]);
});

test("a long file is cut, and says so", async () => {
  const [request] = (await product({ "AGENTS.md": "rule\n".repeat(500_000) }).agent([])).requests;
  expect(request.messages[1].content).toMatch(/cut here/);
  expect(request.messages[1].content.length).toBeLessThan(33_000);
});

test("CST_NO_PROJECT_NOTES turns them off", async () => {
  const ran = await product({ "AGENTS.md": "Tabs." }).agent([], [], { env: { CST_NO_PROJECT_NOTES: "1" } });
  expect(ran.requests[0].messages).toHaveLength(2);
});

test("notes outlast a compaction, are not repeated on resuming, and are withdrawn with their file", async () => {
  let text = "Tabs.";
  const noteFiles = { importsOf: () => [], standing: () => ["AGENTS.md"], over: () => [], read: async () => text };
  const first = rig({ window: 20_000, noteFiles });
  await first.context.beginTurn(first.model);
  first.fill(17);
  await first.prepare();
  const { context, model, log } = rig({ window: 20_000, noteFiles, past: first.entries });
  await context.beginTurn(model);
  expect(JSON.stringify(log.messages).match(/Tabs\.|this summary/g)).toEqual(["Tabs.", "this summary"]);
  text = undefined;
  await context.beginTurn(model);
  expect(log.messages.at(-1).text).toContain("none any more");
});

test("notes for which there is no room are named", async () => {
  const names = ["a", "b", "c", "d"].map((folder) => `${folder}/AGENTS.md`);
  const noteFiles = { importsOf: () => [], standing: () => names, over: () => [], read: async () => "x".repeat(9000) };
  const { context, model, log } = rig({ window: 20_000, noteFiles });
  await context.beginTurn(model);
  expect(log.messages.at(-1).text).toMatch(/left out.*c\/AGENTS.md, d\/AGENTS.md/);
});
