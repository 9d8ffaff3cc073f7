import { expect, test } from "bun:test";
import fs from "node:fs";
import fc from "fast-check";
import { localJournal } from "#system/undo/local-journal.ts";
import { pruneIfDue } from "#system/undo/prune.ts";
import { redoTurn, undoTurn } from "#system/undo/undo.ts";
import { scratch } from "#test/support/scratch.ts";

function recorded(files = {}, env = {}) {
  const s = scratch(files);
  const place = { workspace: s.root, data: s.data, env: { ...s.env, ...env } };
  const journal = localJournal({ ...place, session: "one" });
  const notices = [];
  const sh = (line) => Bun.spawnSync(["sh", "-c", line], { cwd: s.root, env: s.env }).stdout.toString("latin1");
  const around = (work) => journal.aroundCommand(work, (text) => notices.push(text), new AbortController().signal);
  const command = (line) => around(async () => sh(line));
  const put = (name, bytes) => journal.aroundFiles([s.path(name)], async () => s.write({ [name]: bytes }));
  const tree = () => sh("find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort");
  return { ...s, place, journal, notices, sh, around, command, put, tree };
}

test("random edits are undone and redone byte for byte", async () => {
  const name = fc.constantFrom("a", "b é", "d/a", "d/e/f", "d");
  const bytes = fc.uint8Array();
  const verb = fc.constantFrom("put", "rm -rf", "mkdir -p", "chmod 700", "ln -sfn nowhere", "date +%N >", "mv a");
  const files = fc.record({ a: bytes, "d/a": bytes });
  const property = fc.asyncProperty(
    files,
    fc.array(fc.tuple(verb, name, bytes), { maxLength: 6 }),
    async (at, edits) => {
      const r = recorded(at);
      const before = r.tree();
      for (const [verb, name, content] of edits) {
        if (verb !== "put") await r.command(`${verb} '${name}'`);
        else if (!r.sh("find . -type l")) await r.put(name, content).catch(() => {});
      }
      const after = r.tree();
      await undoTurn(r.place);
      expect(r.tree()).toBe(before);
      await redoTurn(r.place);
      expect(r.tree()).toBe(after);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("modes, hard links, odd names and packed files come back", async () => {
  const r = recorded({ ".gitattributes": "* text=auto", key: "a\r\n" }, { GIT_DIR: "/nowhere" });
  r.sh("chmod 600 key; ln key twin; mkdir d empty; for n in $(seq 120); do echo $n > d/$n; done");
  r.sh(`echo x > "$(printf 'a\\377\\nb')"`);
  const before = r.tree();
  await r.command("rm -r key d empty a*; ln -s ../outside d");
  await undoTurn(r.place);
  expect([r.tree(), fs.statSync(r.path("key")).nlink, fs.readdirSync(r.outside)]).toEqual([before, 2, []]);
  expect(r.sh("find ../data/history -perm /077")).toBe("");
});

test("tracked and nested files are covered, and a file that was ignored is not deleted", async () => {
  const r = recorded({ ".gitignore": "*.log\n", "kept.log": "k", "old.log": "o", "sub/f": "f" });
  r.sh("git init; git add -f kept.log; git -C sub init");
  const before = r.tree();
  await r.command("rm kept.log sub/f; : > .gitignore");
  await undoTurn(r.place);
  expect(r.tree()).toBe(before);
});

test("undo stops at a save between calls; forced, redo brings the save back", async () => {
  const r = recorded({ a: "1" });
  await r.put("a", "2");
  r.write({ a: "mine", b: "mine" });
  await r.command("printf 3 >> a");
  expect(await undoTurn(r.place)).toMatchObject({ status: "edited", edited: [r.path("a")] });
  await undoTurn(r.place, { force: true });
  expect([r.read("a"), r.read("b")]).toEqual(["1", "mine"]);
  await redoTurn(r.place);
  expect(r.read("a")).toBe("mine3");
});

test("undo never writes through a link in a folder's place", async () => {
  const r = recorded({ "d/a": "1" });
  await r.command("rm d/a");
  r.sh("rmdir d; ln -s ../outside d");
  expect((await undoTurn(r.place)).status).toBe("edited");
  await undoTurn(r.place, { force: true });
  expect([r.read("d/a"), fs.readdirSync(r.outside)]).toEqual(["1", []]);
});

test("a command that never ended is undone, without another session's work", async () => {
  const r = recorded({ a: "1" });
  const other = localJournal({ ...r.place, session: "two" });
  await r.around(() => other.aroundFiles([r.path("b")], async () => r.write({ b: "theirs" })));
  await new Promise((started) => r.around(() => new Promise(() => started(r.sh("rm a")))));
  expect((await undoTurn(r.place)).status).toBe("running");
  r.journal.close();
  await undoTurn(r.place, { session: "one" });
  expect([r.read("a"), r.read("b")]).toEqual(["1", "theirs"]);
});

test("without git the file tools are covered, and a turn that was rolled back is passed over", async () => {
  const r = recorded({ a: "1" }, { PATH: "" });
  await r.put("a", "2");
  await r.command("true");
  await r.command("true");
  r.journal.beginTurn("next");
  const mark = r.journal.mark();
  await r.put("new/b", "x");
  await r.journal.rollBack(mark);
  await r.journal.endTurn();
  expect([r.journal.changedSince(mark), r.exists("new"), r.notices.length]).toEqual([[], false, 1]);
  await undoTurn(r.place);
  expect(r.read("a")).toBe("1");
});

test("old turns and their contents are pruned", async () => {
  const r = recorded({ a: "1" });
  await r.put("a", "2");
  await pruneIfDue(r.place, { time: Date.now() + 31 * 86_400_000 });
  expect([(await undoTurn(r.place)).status, r.sh("find ../data -path '*/objects/*' -type f")]).toEqual(["nothing", ""]);
});

test("pruning keeps the last 200 turns, and all that they need from a pack", async () => {
  const r = recorded(Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`d/${n}`, `${n}`])));
  await r.command("rm d/0");
  for (let n = 0; n < 199; n++) {
    r.journal.beginTurn(`${n}`);
    await r.put("a", `a${n}`);
  }
  r.journal.beginTurn("last");
  await r.command("rm -r d");
  r.journal.close();
  // As if the process had ended.
  r.sh("cd ../data/history/v1/*/snapshots; for name in *; do mv $name $(echo $name | cut -d. -f1); done");
  const packs = () => r.sh("ls ../data/history/v1/*/git/objects/pack");
  const unpruned = packs();
  await pruneIfDue(r.place, { time: Date.now() + 2 * 3_600_000 });
  expect([packs() === unpruned, r.sh("ls ../data/history/v1/*/turns | wc -l").trim()]).toEqual([false, "200"]);
  await undoTurn(r.place);
  await undoTurn(r.place);
  expect([r.read("d/59"), r.read("a")]).toEqual(["59", "a197"]);
});

test("an ignored file or folder that a command renamed gets its name back", async () => {
  const r = recorded({ ".gitignore": "*.log\nout\n", "a.log": "a", "b.log": "b", "out/d/c": "c", b: "old" });
  const before = r.tree();
  await r.command("mv a.log a; mv b.log b; mv out kept");
  const after = r.tree();
  await undoTurn(r.place);
  expect(r.tree()).toBe(before);
  await redoTurn(r.place);
  expect(r.tree()).toBe(after);
});

test("an older file that a command moved in from out of sight stays, and a new one goes", async () => {
  const r = recorded({ ".gitignore": "*.log\n", "../outside/old": "o", "x.log": "x", a: "a" });
  await Bun.sleep(60);
  await r.command("echo n > ../outside/new");
  await r.command("mv ../outside/* .; mv a b; rm x.log; echo y > y");
  await r.command("mv old older");
  await r.command("sed -i s/o/changed/ older; gzip older");
  expect((await undoTurn(r.place)).left).toEqual([
    { path: r.path("old"), why: expect.stringContaining("moved it in") },
  ]);
  expect([r.sh("ls"), r.read("old")]).toEqual(["a\nold\nx.log\n", "o"]);
});
