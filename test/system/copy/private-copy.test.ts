import { describe, expect, onTestFinished, test } from "bun:test";
import { readdirSync, readlinkSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import { mergeChanges } from "#system/copy/merge.ts";
import { mergeText } from "#system/copy/merge-text.ts";
import { openCopy } from "#system/copy/open-copy.ts";
import { openWorkspace } from "#system/files/disk.ts";
import { Workspace } from "#system/files/workspace.ts";
import { localJournal } from "#system/undo/local-journal.ts";
import { lacks } from "#test/support/programs.ts";
import { scratch } from "#test/support/scratch.ts";

const GIT = "git -c user.name=a -c user.email=a@example.com";
const lines = (first, last) => `${first}\n2\n3\n4\n5\n${last}\n`;
const shell = (line, cwd, prefix = []) => {
  const { stdout, stderr, success } = Bun.spawnSync([...prefix, "sh", "-c", `cd '${cwd}' && ${line}`]);
  if (!success) throw new Error(`${line}: ${stderr}`);
  return stdout.toString();
};

describe.each(["overlay", "clone"])("a copy as %s", (kind) => {
  const it = test.skipIf(kind === "overlay" && lacks("bwrap"));

  async function open(place, folder = place.root) {
    const environment = environmentOf(findFolders(folder, place.env));
    // A system without bubblewrap gets a clone.
    const env = kind === "clone" ? { ...place.env, PATH: "" } : place.env;
    const copy = await openCopy({ environment, env });
    onTestFinished(copy.remove);
    expect(copy.namespaces !== undefined).toBe(kind === "overlay");
    const { workspace: root, machine } = copy.environment;
    const journal = localJournal({ workspace: folder, data: join(place.tmp, "data"), session: "s", env: place.env });
    onTestFinished(journal.close);
    journal.beginTurn("merge");
    return {
      copy,
      workspace: new Workspace({ root, home: machine.home, journal: copy.journal, ...copy.view }),
      run: (line, during = () => {}) =>
        copy.journal.aroundCommand(async () => {
          const output = shell(line, root, copy.namespaces?.enter);
          await during();
          return output;
        }),
      changed: async () => (await copy.journal.changes()).map(({ path }) => path),
      merge: async () =>
        mergeChanges(await copy.journal.changes(), openWorkspace({ root: folder, home: machine.home, journal })),
    };
  }

  it("holds all the files, and no write reaches the real ones, even by an absolute link", async () => {
    const place = scratch({
      "pkg/a": "old",
      "pkg/b": "old",
      ".gitignore": "node_modules\n",
      "node_modules/x/i": "dep",
    });
    symlinkSync(join(place.root, "pkg"), join(place.root, "node_modules/pkg"));
    place.write({ "node_modules/.bin/tool": `echo tool > ${place.root}/pkg/c\n` });
    const { workspace, run, changed, copy } = await open(place);
    await workspace.apply([{ kind: "write", path: "node_modules/pkg/a", bytes: Buffer.from("new") }]);
    await run("echo new > node_modules/pkg/b; echo more >> node_modules/x/i; sh node_modules/.bin/tool");
    expect(await run("cat pkg/a node_modules/x/i")).toBe("newdepmore\n");
    expect(await changed()).toEqual(["pkg/a", "pkg/b", "pkg/c"]);
    expect([place.read("pkg/a"), place.read("pkg/b"), place.read("node_modules/x/i"), place.exists("pkg/c")]).toEqual([
      "old",
      "old",
      "dep",
      false,
    ]);
    await copy.remove();
    expect(readdirSync(join(place.env.HOME, ".cache/cst-ptc/copies"))).toEqual([]);
  });

  it("merges deletions, modes, links, binary files and moves, with what the user saved meanwhile", async () => {
    const place = scratch({
      "old/deep/a": "a",
      "remade/gone": "g",
      run: "r",
      text: lines(1, 6),
      late: lines(1, 6),
      moved: "m",
    });
    const { run, merge } = await open(place);
    await run("cat late");
    place.write({ saved: lines(1, "user") });
    renameSync(join(place.root, "saved"), join(place.root, "late"));
    await run(`rm -r old remade; mkdir remade; echo n > remade/new; chmod +x run; ln -s run link; mv moved there
      printf 'a\\0b' > binary; for f in text late; do sed 1s/1/ours/ $f > t; mv t $f; done`);
    place.write({ text: lines(1, "user"), moved: "edited" });
    expect(await merge()).toEqual([
      "binary",
      "late",
      "link",
      "moved",
      "old/deep/a",
      "remade/gone",
      "remade/new",
      "run",
      "text",
      "there",
    ]);
    expect(["text", "late", "there", "binary"].map(place.read)).toEqual([
      lines("ours", "user"),
      lines("ours", "user"),
      "edited",
      "a\0b",
    ]);
    expect([readlinkSync(join(place.root, "link")), statSync(join(place.root, "run")).mode & 0o100]).toEqual([
      "run",
      0o100,
    ]);
    expect(["old/deep/a", "remade/gone", "moved"].filter(place.exists)).toEqual([]);
  });

  it("never loses a file that is saved during the command that changes it", async () => {
    const place = scratch({ text: lines(1, 6), other: "" });
    const { run, merge } = await open(place);
    await run("sed 1s/1/ours/ text > t; mv t text; echo x > other; sleep 0.03", () =>
      place.write({ text: lines(1, "user") }),
    );
    if (kind === "overlay") await expect(merge()).rejects.toThrow(/Nothing was merged: text was saved while/);
    else await merge();
    expect([place.read("text"), place.read("other")]).toEqual(
      kind === "overlay" ? [lines(1, "user"), ""] : [lines("ours", "user"), "x\n"],
    );
  });

  it("keeps commits to itself, also from a subfolder of a linked worktree", async () => {
    const place = scratch({ "main/sub/a": "a" });
    shell(
      `git init -q . && git add -A && ${GIT} commit -qm one && git worktree add -q ../linked`,
      join(place.root, "main"),
    );
    const { run, changed } = await open(place, join(place.root, "linked/sub"));
    expect(await run(`echo b > a && ${GIT} commit -qam two && git log --format=%s`)).toBe("two\none\n");
    expect(shell("git log --all --format=%s; git status --short", join(place.root, "linked"))).toBe("one\n");
    expect(await changed()).toEqual(["a"]);
  });

  it("takes back a command's changes for atomic", async () => {
    const { run, copy, changed } = await open(scratch({ "d/a": "a" }));
    await run("echo kept > k");
    const mark = copy.journal.mark();
    await run("rm -r d k; echo x > d");
    await copy.journal.rollBack(mark);
    expect([await run("cat k d/a"), await changed()]).toEqual(["kept\na", ["k"]]);
  });
});

describe("the merge of a text", () => {
  const merged = (...texts) => {
    const result = mergeText(...texts.map((text) => Buffer.from(text, "latin1")));
    return typeof result === "string" ? result : result.toString("latin1");
  };
  const crlf = (text) => text.replaceAll("\n", "\r\n");

  test.each([
    ["CRLF", crlf(lines(1, 6)), crlf(lines("a", 6)), crlf(lines(1, "b")), crlf(lines("a", "b"))],
    ["line ends that one side changed", lines(1, 6), crlf(lines("a", 6)), lines(1, "b"), crlf(lines("a", "b"))],
    ["Latin-1", lines(1, 6), lines("\xe9", 6), lines(1, "\xff"), lines("\xe9", "\xff")],
    ["a clash", lines(1, 6), lines(1, "a"), lines(1, "b"), "has changed on both sides, near line 6"],
    ["binary files", "\0", "\0a", "b\0", "is binary, and has changed on both sides"],
  ])("handles %s", (_, base, ours, theirs, wanted) => {
    expect(merged(base, ours, theirs)).toBe(wanted);
  });

  test("keeps both sides' edits to different parts", () => {
    const part = (sign) => fc.array(fc.nat(5).map((n) => `${sign}${n}\n`)).map((list) => list.join(""));
    const property = fc.property(part("a"), part("a"), part("b"), part("b"), (top, newTop, end, newEnd) => {
      const text = (first, last) => `${first}x\ny\n${last}`;
      expect(merged(text(top, end), text(newTop, end), text(top, newEnd))).toBe(text(newTop, newEnd));
    });
    fc.assert(property, { seed: 1 });
  });
});
