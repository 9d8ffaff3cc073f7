// Undo under the write monitor and between snapshots, where things go wrong or are out of the ordinary.
import { describe, expect, onTestFinished, spyOn, test } from "bun:test";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { localJournal } from "#system/undo/local-journal.ts";
import { Objects } from "#system/undo/objects.ts";
import { noteAfter, noteBefore } from "#system/undo/outside-edits.ts";
import { pruneIfDue } from "#system/undo/prune.ts";
import { historyPath, ownerIsAlive, sharedPath } from "#system/undo/store.ts";
import { turnFiles } from "#system/undo/turn-file.ts";
import { redoTurn, undoTurn } from "#system/undo/undo.ts";
import { findHistory } from "#system/undo/workspaces.ts";
import { OPEN, product, until } from "#test/support/product.ts";
import { lacks } from "../process/os-sandbox/confined.ts";
import released from "./history-0.1.0.json";
import { journalled } from "./journalled.ts";

const MEGABYTE = 1024 * 1024;
const DAY = 86_400_000;
const PROJECT = { ".gitignore": "data/\n*.local\nnode_modules/\n", "data/a.csv": "the only copy\n", a: "a\n" };
const SNAPSHOTS = { watched: false };

for (const watched of [true, false]) {
  describe.skipIf(watched && lacks("seccomp"))(watched ? "under the monitor" : "between snapshots", () => {
    test("files from an ignored folder and from outside go back there, whatever became of them", async () => {
      const r = journalled({ ...PROJECT, "data/b": "b", "../outside/c": "c", "../outside/d": "d" }, { watched });
      const before = r.tree();
      await r.command("mv data/a.csv one; mv one two; mv data/b b; sed -i s/b/x/ b");
      await r.command("mv ../outside/c c; gzip c; cp ../outside/d d; rm ../outside/d", [
        "../outside/c",
        "../outside/d",
      ]);
      expect(r.journal.changedSince(0).sort()).toEqual(["b", "c.gz", "d", "two"].map(r.path));
      await undoTurn(r.place);
      expect([r.tree(), r.read("../outside/c"), r.read("../outside/d")]).toEqual([before, "c", "d"]);
    });

    test("a rebuildable folder is not copied, moves with its parent, and is named when it is left", async () => {
      const files = {
        "pkg/node_modules/x": "x",
        "pkg/s.local": "s",
        "Cargo.toml": "",
        "target/o": "o",
        "src/target/t": "t",
      };
      const r = journalled({ ...PROJECT, ...files }, { watched });
      await r.command("mv pkg packages; rm -r target src; mkdir env; true > env/pyvenv.cfg; touch env/python");
      expect(r.journal.changedSince(0)).toEqual([r.path("src/target/t")]);
      const why = "tools rebuild it, so no copy is kept";
      expect((await undoTurn(r.place)).left).toEqual(["env", "target"].map((name) => ({ path: r.path(name), why })));
      const names = ["pkg/node_modules/x", "pkg/s.local", "src/target/t", "packages", "target"];
      expect(names.map(r.exists)).toEqual([true, true, true, false, false]);
    });

    test("a small file that has grown past 64 MB comes back, and redo returns the large one", async () => {
      const r = journalled({ a: "small" }, { watched });
      await r.command("truncate -s 65M a");
      await undoTurn(r.place);
      expect(r.read("a")).toBe("small");
      await redoTurn(r.place);
      expect(fs.statSync(r.path("a")).size).toBe(65 * MEGABYTE);
      await undoTurn(r.place);
      expect(r.read("a")).toBe("small");
    });

    test("an ignored file that was changed since is left and named, and the rest is undone", async () => {
      const r = journalled(PROJECT, { watched });
      await r.command("echo x >> data/a.csv; rm a");
      r.write({ "data/a.csv": "the server's" });
      expect(await undoTurn(r.place)).toMatchObject({ restored: [r.path("a")], skipped: [r.path("data/a.csv")] });
      expect(r.read("data/a.csv")).toBe("the server's");
    });

    test.skipIf(process.getuid() !== 0)("root restores owners", async () => {
      const r = journalled({ "d/a": "1", b: "2" }, { watched });
      r.host("ln -s a d/link; chown -hR 1234:5678 d; chown 42:43 b");
      const before = r.tree();
      await r.command("rm -r d b");
      await undoTurn(r.place);
      expect(r.tree()).toBe(before);
    });

    test("after a kill, what the user deleted later stays deleted, and a later turn's undo is no edit", async () => {
      const p = product({ a: "1", b: "2", "d/mine": "3" });
      const command = "echo new > a; rm b; touch ../tmp/started; sleep 30";
      const stdin = `${OPEN}await tools.run_shell({ command: "${command}" })`;
      const { child } = p.start(["run", "-", ...(watched ? [] : ["-y"])], { stdin });
      await until(() => p.exists("../tmp/started"));
      child.kill("SIGKILL");
      await child.exited;
      const killed = Date.now();
      await until(() => Date.now() > killed + 1600);
      fs.rmSync(p.path("d/mine"));
      const place = { workspace: p.root, data: p.data, env: p.env };
      await localJournal({ ...place, session: "two" }).aroundFiles([p.path("a")], async () => p.write({ a: "later" }));
      expect([(await undoTurn(place)).status, (await undoTurn(place)).status]).toEqual(["done", "done"]);
      expect([p.read("a"), p.read("b"), p.exists("d/mine")]).toEqual(["1", "2", false]);
    });
  });
}

describe.skipIf(lacks("seccomp"))("under the monitor", () => {
  test("a background job is covered between calls, with the file that it holds open", async () => {
    const r = journalled({ a: "1", log: "old\n" });
    const wait = "until test -e ../tmp/go; do sleep 0.02; done";
    await r.command(`(exec >> log; ${wait}; echo late; rm a; touch ../tmp/done) 2> /dev/null &`);
    r.write({ mine: "mine", "../tmp/go": "" });
    await until(() => r.exists("../tmp/done"));
    expect(r.journal.changedSince(0).sort()).toEqual([r.path("a"), r.path("log")]);
    await undoTurn(r.place);
    expect(["a", "log", "mine"].map(r.read)).toEqual(["1", "old\n", "mine"]);
  });

  test("a write that takes effect long after it was let through is still recorded", async () => {
    const r = journalled({ a: "1" });
    const listener = await r.journal.observer.starting({ watched: true, openFiles: () => [] });
    listener.before({ kind: "delete", path: r.path("a") });
    const noted = Date.now();
    await until(() => Date.now() > noted + 400);
    fs.rmSync(r.path("a"));
    expect(r.journal.changedSince(0)).toEqual([r.path("a")]);
  });

  test("a large file that is moved and then deleted comes back", async () => {
    const r = journalled({ big: "start" });
    fs.truncateSync(r.path("big"), 65 * MEGABYTE);
    const before = r.tree();
    await r.command("mv big other; rm other");
    await undoTurn(r.place);
    expect(r.tree()).toBe(before);
  });

  test("a write from a read made before the user's save is refused, and one over the command's own is not", async () => {
    const p = product({ own: "1", notes: "1" });
    const ran = p.value(`${OPEN}const paths = ["own", "notes"];
      for (const path of paths) await tools.read_file({ path });
      await tools.run_shell({ command: "echo 2 > own; touch ../tmp/started; until test -e ../tmp/go; do sleep 0.02; done" });
      return await Promise.all(paths.map((path) => tools.write_file({ path, content: "3" }).then(() => "", (e: any) => e.message)))`);
    await until(() => p.exists("../tmp/started"));
    p.write({ notes: "typed", "../tmp/go": "" });
    expect(await ran).toEqual(["", expect.stringContaining("changed by someone else")]);
  });

  test("a terminal session is covered after its call has ended", async () => {
    const p = product({ a: "1", "job.sh": "until test -e ../tmp/go; do sleep 0.02; done; rm a; sleep 30" });
    const gone = async () => {
      p.write({ "../tmp/go": "" });
      await until(() => !p.exists("a"));
      return { text: "Done." };
    };
    const { done } = await p.agent([
      { code: `${OPEN}await tools.terminal_session({ action: "exec", command: "sh job.sh" })` },
      gone,
    ]);
    expect(done.changed).toEqual(["a"]);
    await p.cli(["undo"]);
    expect(p.read("a")).toBe("1");
  });
});

/** A turn whose undo needs every kind of step. */
async function changedWidely() {
  const r = journalled({ a: "a", "ro/f": "f", "d/e": "e", "pkg/node_modules/x": "x" }, SNAPSHOTS);
  r.host("chmod 555 ro");
  onTestFinished(() => r.exists("ro") && fs.chmodSync(r.path("ro"), 0o755));
  const before = r.tree();
  await r.command("echo 2 > a; echo 2 > ro/f; rm -r d; echo 2 > d; mkdir new; touch new/n; mv pkg packages");
  return { ...r, before, after: r.tree() };
}

test("an undo that fails at any step changes nothing", async () => {
  const r = await changedWidely();
  for (const name of ["writeFileSync", "renameSync", "mkdirSync", "rmdirSync"]) {
    for (let nth = 1; ; nth++) {
      const real = fs[name];
      let left = nth;
      const spy = spyOn(fs, name).mockImplementation((path, ...rest) => {
        if (String(path).startsWith(r.root) && --left === 0) throw new Error("no space left on device");
        return real(path, ...rest);
      });
      const result = await undoTurn(r.place).catch((error) => error.message);
      spy.mockRestore();
      if (left > 0) break;
      expect([result, r.tree()]).toEqual(["Nothing was changed: no space left on device", r.after]);
    }
    expect(r.tree()).toBe(r.before);
    await redoTurn(r.place);
  }
});

test("an undo that is killed half way is taken back by the next command, and can be run again", async () => {
  const r = await changedWidely();
  for (const nth of [2, 5, 9]) {
    const killed = Bun.spawn([
      process.execPath,
      join(import.meta.dir, "killed-undo.ts"),
      JSON.stringify(r.place),
      `${nth}`,
    ]);
    await killed.exited;
    expect([killed.signalCode, r.tree() === r.after]).toEqual(["SIGKILL", false]);
    expect([(await redoTurn(r.place)).status, r.tree()]).toEqual(["nothing", r.after]);
  }
  await undoTurn(r.place);
  expect(r.tree()).toBe(r.before);
});

test("a killed undo's changes to git are taken back with its files", async () => {
  const r = journalled({ a: "1" }, SNAPSHOTS);
  const commit = "git -c user.name=t -c user.email=t@example.com commit -qam";
  r.host(`git init -qb main; git add a; ${commit} one`);
  const state = () => [r.read("a"), r.host("git for-each-ref; git ls-files --stage; cat .git/HEAD")];
  const before = state();
  await r.command(`echo 2 > a; ${commit} two; git switch -qc topic; git tag v1`);
  const after = state();
  for (let nth = 1; ; nth += 2) {
    const argv = [process.execPath, join(import.meta.dir, "killed-undo.ts"), JSON.stringify(r.place), `${nth}`];
    if ((await Bun.spawn(argv).exited) === 0) break;
    expect([nth, (await redoTurn(r.place)).status, state()]).toEqual([nth, "nothing", after]);
  }
  expect(state()).toEqual(before);
});

test.skipIf(lacks("seccomp"))(
  "a file outside the workspace that a command overwrites or replaces comes back",
  async () => {
    const r = journalled({ "../outside/a": "a", "../outside/b": "b" }, { watched: true });
    await r.command("echo 2 > ../outside/a; sed -i s/b/2/ ../outside/b; echo 2 > ../outside/c; echo 3 > ../outside/c");
    expect(r.journal.changedSince(0)).toEqual([]);
    await undoTurn(r.place);
    expect(["a", "b", "c"].map((name) => r.read(`../outside/${name}`))).toEqual(["a", "b", "3\n"]);
  },
);

test("when the scan after a command fails, the snapshot from before it still serves", async () => {
  const r = journalled({ a: "1" }, SNAPSHOTS);
  const spy = spyOn(Objects.prototype, "keepMany").mockRejectedValue(new Error("git failed"));
  onTestFinished(() => spy.mockRestore());
  await r.command("rm a; for n in $(seq 120); do echo $n > $n; done");
  await undoTurn(r.place);
  expect([spy.mock.calls.length, r.host("ls")]).toEqual([1, "a\n"]);
});

test("a file that is mostly zeros comes back byte for byte, and its copy takes little room", async () => {
  const bytes = Buffer.alloc(9 * MEGABYTE + 5).fill("x", 3 * MEGABYTE - 1, 3 * MEGABYTE + 1);
  const r = journalled({ image: bytes }, SNAPSHOTS);
  await r.put("image", "small");
  await undoTurn(r.place);
  expect(r.bytes("image").equals(bytes)).toBe(true);
  expect(Number.parseInt(r.host("du -sm ../data"), 10)).toBeLessThan(5);
});

test("a turn cannot be undone until it has ended", async () => {
  const r = journalled({ a: "1" }, SNAPSHOTS);
  r.journal.beginTurn("live");
  await r.put("a", "2");
  expect((await undoTurn(r.place)).status).toBe("running");
  await r.journal.endTurn();
  expect([(await undoTurn(r.place)).status, r.read("a")]).toEqual(["done", "1"]);
});

test("the turns of a group, and edits noted by two processes, are one step", async () => {
  const r = journalled({ a: "1", b: "1" }, SNAPSHOTS);
  await r.put("a", "2");
  r.journal.beginTurn("prompt", "group");
  await r.put("a", "3");
  await r.journal.endTurn();
  await noteBefore(r.place, { session: "one", label: "prompt", group: "group" }, "edit", [r.path("b")]);
  r.write({ b: "2" });
  await noteAfter(r.place, "edit");
  await undoTurn(r.place);
  expect(["a", "b"].map(r.read)).toEqual(["2", "1"]);
  await redoTurn(r.place);
  expect(["a", "b"].map(r.read)).toEqual(["3", "2"]);
});

test("the history follows a renamed project, and is found from a subfolder", async () => {
  const r = journalled({ "src/a": "1" }, SNAPSHOTS);
  await r.command(`echo 2 > src/a; ln -s ${r.path("src/a")} link`);
  fs.renameSync(r.root, r.path("../renamed"));
  await undoTurn(findHistory({ ...r.place, workspace: r.path("../renamed/src") }));
  expect([r.read("../renamed/src/a"), fs.readdirSync(r.path("../renamed"))]).toEqual(["1", ["src"]]);
});

test("the history stays under its cap, says what it drops, and keeps the latest turns", async () => {
  const r = journalled({}, { watched: false, megabytes: 2 });
  const versions = Array.from({ length: 10 }, () => crypto.getRandomValues(Buffer.alloc(400_000)));
  for (const [at, bytes] of versions.entries()) {
    r.journal.beginTurn(`turn ${at}`);
    await r.put("a", bytes);
    await r.journal.endTurn();
  }
  await pruneIfDue(r.place, { time: Date.now() + DAY });
  const sizes = r.host("find ../data -type f -printf '%s '").split(" ");
  expect(sizes.reduce((sum, size) => sum + Number(size), 0)).toBeLessThan(2 * MEGABYTE);
  expect(r.notices[0]).toMatch(/passed 2 MB, so it dropped its .*"turn \d".*history_size/);
  await undoTurn(r.place);
  await undoTurn(r.place);
  expect(r.bytes("a").equals(versions[7])).toBe(true);
});

test("a deleted workspace's history goes after a week", async () => {
  const r = journalled({ a: "1" }, SNAPSHOTS);
  await r.put("a", "2");
  fs.rmSync(r.root, { recursive: true });
  const other = { ...r.place, workspace: r.outside };
  await pruneIfDue(other, { time: Date.now() + DAY });
  expect(turnFiles(r.place)).toHaveLength(1);
  await pruneIfDue(other, { time: Date.now() + 8 * DAY });
  expect(fs.existsSync(historyPath(r.place))).toBe(false);
});

test("an earlier run with this process's id does not count as alive", () => {
  expect([`1-a.${process.pid}`, `1-a.${process.pid}.boot-1`].map(ownerIsAlive)).toEqual([false, false]);
});

test("history stored by 0.1.0 is undone and redone, and a newer format is refused", async () => {
  const r = journalled({ a: "2" }, SNAPSHOTS);
  const texts = Object.entries(released.texts).map(([name, text]) => [
    name,
    text.replaceAll("<workspace>", r.root).replaceAll("<history>", historyPath(r.place)),
  ]);
  const objects = Object.entries(released.objects).map(([name, bytes]) => [name, Buffer.from(bytes, "base64")]);
  r.write(Object.fromEntries([...texts, ...objects].map(([name, content]) => [historyPath(r.place, name), content])));
  fs.chmodSync(r.path("a"), 0o644);
  const seen = [];
  for (const step of [redoTurn, undoTurn, undoTurn, undoTurn, redoTurn, redoTurn]) {
    await step(r.place);
    seen.push(r.host("cat *"));
  }
  expect(seen).toEqual(["23", "2", "1mine", "0mine", "1mine", "2"]);
  fs.writeFileSync(join(dirname(turnFiles(r.place)[0]), "next"), JSON.stringify({ type: "turn", version: 3 }));
  await expect(undoTurn(r.place)).rejects.toThrow("newer cst-ptc");
});

test("a session that closes while its recorder loads does not go on to prune the history", async () => {
  const r = journalled();
  fs.mkdirSync(sharedPath(r.place), { recursive: true });
  r.journal.warm();
  r.journal.close();
  // This waits for the recorder to be ready.
  await r.journal.coverProblem({ paths: [] });
  expect(fs.readdirSync(sharedPath(r.place))).toEqual([]);
});
