import { expect, test } from "bun:test";
import fs from "node:fs";
import { forkSession } from "#log/edits.ts";
import { FileStore } from "#log/file-store.ts";
import { SessionLog } from "#log/log.ts";
import { exportSession } from "#log/markdown.ts";
import { listSessions } from "#log/stored-sessions.ts";
import { dropLastReply } from "#log/turns.ts";
import { product } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";
import { idOf, logOf } from "../support/sessions.ts";

function say(log, question, answer) {
  log.append({ type: "user", text: question });
  log.append({ type: "assistant", text: answer, calls: [] });
  log.append({ type: "done", status: "ok" });
}

test("the list is newest first, and a rename changes the title but not the order", async () => {
  const p = product();
  const older = idOf(await p.agent([{ code: "return 1" }]));
  const newer = idOf(await p.agent([]));
  await p.run("return 1");
  await p.cli(["sessions", "rename", older.slice(0, 6), "Mend", "the \x1b[2Jroof"]);
  expect((await p.json(["-L"])).events).toMatchObject([
    { id: newer, title: "Do the task.", messages: 2 },
    { id: older, title: "Mend the \x1b[2Jroof", messages: 3 },
  ]);
  expect((await p.cli(["sessions"])).stdout).toContain("3 messages  Mend the ^[[2Jroof");
});

test("the list goes by the end of a log, also of one that was never closed", () => {
  const { root, path } = scratch();
  const store = new FileStore(root, "long");
  const log = new SessionLog(store);
  for (let i = 0; i < 1000; i++) say(log, `Question ${i}`, "x".repeat(500));
  store.flush();
  fs.writeSync(fs.openSync(path(logOf("long")), "r+"), Buffer.alloc(400_000), 0, 400_000, 0);
  expect(listSessions(root)).toMatchObject([{ title: "Question 0", messages: 2000 }]);
  store.close();
});

test("a fork holds the turns asked for, and outlives the deletion of its original", async () => {
  const p = product();
  const id = idOf(await p.agent([{ code: 'return "x".repeat(200000)' }, { text: "plums" }], ["--preset", "basic"]));
  await p.agent([{ text: "pears" }], ["-c"]);
  for (const turn of ["0", "3", "x"]) expect((await p.cli(["sessions", "fork", id, turn])).stderr).toContain("1 to 2");
  const fork = (await p.cli(["sessions", "fork", id, "1"])).stdout.trim();
  expect((await p.cli(["sessions", "delete", id])).code).toBe(0);
  const left = [p.path(".agent"), `${p.data}/sessions`].flatMap((at) => fs.readdirSync(at, { recursive: true }));
  expect(left.filter((name) => name.includes(id))).toEqual([]);

  const resumed = await p.agent([{ code: 'await tools.write_file({ path: "a", content: "" })' }], ["-R", fork]);
  const request = JSON.stringify(resumed.requests[0]);
  expect([request.includes("plums"), request.includes("pears"), resumed.result.ok]).toEqual([true, false, true]);
  expect(p.exists(/\.agent\/sessions\/\w+\/output-1\.txt/.exec(request)[0])).toBe(true);
});

test("a dropped reply leaves the conversation for good, and stays in the file", () => {
  const { root, data, read } = scratch();
  const store = new FileStore(root, "again");
  const log = new SessionLog(store);
  expect(dropLastReply(log)).toBeUndefined();
  say(log, "One?", "first");
  say(log, "Two?", "wrong");
  say(log, dropLastReply(log).text, "right");
  store.close();
  const reopened = new FileStore(root, forkSession({ workspace: root, data }, "again", 2), { existing: true });
  const { messages } = new SessionLog(reopened, reopened.past);
  reopened.close();
  expect(messages.map(({ text }) => text)).toEqual(["One?", "first", "Two?", "right"]);
  expect(read(logOf("again"))).toContain("wrong");
  expect(exportSession(root, "again")).not.toContain("wrong");
});

test("in an export all text stays text, and no file is overwritten", async () => {
  const p = product({ "taken.md": "mine" });
  const text = "```\n<script>x</script>\n`````\n![](a.png)";
  const id = idOf(await p.agent([{ code: `return ${JSON.stringify(text)}`, description: text }, { text }]));
  await p.cli(["sessions", "rename", id, "<img src=x> [a](b)"]);
  await p.cli(["sessions", "export", id, "out.md"]);
  const html = Bun.markdown.html(p.read("out.md"));
  expect(html).not.toMatch(/<(script|img|a)\b/);
  expect(html.match(/&lt;script&gt;/g)).toHaveLength(4);
  expect([(await p.cli(["sessions", "export", id, "taken.md"])).code, p.read("taken.md")]).toEqual([2, "mine"]);
});

test("an ambiguous id, a newer format and wrong usage are refused with the cure", async () => {
  const p = product({ [logOf("ab1")]: '{"type":"session","version":99}\n', [logOf("ab2")]: "" });
  expect((await p.agent([], ["-R", "ab"])).stderr).toContain("Give more of the id");
  expect((await p.agent([], ["-R", "ab1"])).stderr).toContain("Update cst-ptc");
  expect((await p.agent([], ["-R", "ab2"])).code).toBe(0);
  expect((await p.cli(["sessions", "delete"])).code).toBe(2);
});
