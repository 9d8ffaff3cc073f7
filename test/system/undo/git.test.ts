// Git's state is recorded around real git commands, and taken back.
import { expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { planGitReversal } from "#system/undo/git/reversal.ts";
import { GitWatch, recoverGitChanges } from "#system/undo/git/watch.ts";
import { product } from "#test/support/product.ts";

const STATE = `cat "$(git rev-parse --git-dir)/HEAD"; git for-each-ref refs/heads refs/tags; git stash list --format='%H %gs'
  git ls-files --stage; git worktree list --porcelain | grep -v prunable; ls "$(git rev-parse --git-dir)" | grep -E 'MERGE_HEAD|rebase' || true`;
const PRUNE = "git -c gc.reflogExpire=now -c gc.reflogExpireUnreachable=now gc -q --prune=now";
const BASE = "git init -qb main; echo 1 > a; git add a; git commit -qm one";

function repository(setUp = BASE) {
  const p = product();
  const who = {
    GIT_AUTHOR_NAME: "t",
    GIT_AUTHOR_EMAIL: "t@example.com",
    GIT_COMMITTER_NAME: "t",
    GIT_COMMITTER_EMAIL: "t@example.com",
  };
  const place = { workspace: p.root, data: join(p.outside, "data"), env: process.env };
  function sh(line) {
    const { stdout, stderr, exitCode } = Bun.spawnSync(["sh", "-ec", line], { cwd: p.root, env: { ...p.env, ...who } });
    if (exitCode !== 0) throw new Error(`${line}: ${stderr}`);
    return stdout.toString();
  }
  const tops = () => fs.globSync("*/.git", { cwd: p.root }).map((path) => join(p.root, path, ".."));
  const watch = new GitWatch(place);
  async function record(line) {
    watch.beforeCommand(tops());
    sh(line);
    return JSON.parse(JSON.stringify(await watch.changes(tops())));
  }
  async function reverse(changes, force = false) {
    const plan = await planGitReversal(place, changes, force);
    return plan.edited.length > 0 ? plan : plan.apply(async () => {});
  }
  sh(setUp);
  return { ...p, place, watch, sh, record, reverse };
}

const CONFLICT = `${BASE}; git switch -qc side; echo s > a; git commit -qam s; git switch -q main; echo m > a; git commit -qam m`;

test.each([
  [
    "packed branches and tags",
    `${CONFLICT}; git tag -am v v1; git tag v2; git pack-refs --all`,
    "git branch -D side; git tag -d v1; git tag v3",
  ],
  ["a new ref that was packed", BASE, "git branch x; git tag -am v v1; git pack-refs --all"],
  ["a branch that became a folder", `${BASE}; git branch a`, "git branch -m a a/b"],
  ["the stash", `${BASE}; echo 2 > a; git stash -q; echo 3 > a; git stash -q`, "git stash drop -q stash@{1}"],
  ["a detached HEAD", `${BASE}; git switch -q --detach; git commit -qm x --allow-empty`, "git switch -q main"],
  ["an unborn branch", "git init -qb main; echo 1 > a", "git add a; git commit -qm one"],
  ["staged contents", `${BASE}; echo only > b; git add b`, "git reset -q --hard"],
  ["a split index", `${BASE}; git config core.splitIndex true; echo only > b; git add b`, "git reset -q --hard"],
  ["a merge under way", `${CONFLICT}; git merge side || true`, "git merge --abort; git branch -D side"],
  ["a rebase under way", CONFLICT, "git rebase side || true"],
  ["a new work tree", BASE, "git worktree add -q tree"],
  ["a commit in a work tree", `${BASE}; git worktree add -q tree`, "cd tree; echo 2 > a; git commit -qam two"],
  ["SHA-256", BASE.replace("init", "init --object-format=sha256"), "echo 2 > a; git commit -qa --amend -m other"],
])("undo and redo cover %s, though git prunes all that it can", async (_, setUp, command) => {
  const r = repository(setUp);
  const before = r.sh(STATE);
  const changes = await r.record(`${command}; ${PRUNE}`);
  const after = r.sh(STATE);
  expect(after).not.toBe(before);
  const undone = await r.reverse(changes);
  expect(r.sh(`${STATE}; git fsck --no-dangling; ${PRUNE}`)).toBe(before);
  await r.reverse(undone.changes);
  expect(r.sh(`${STATE}; git fsck --no-dangling`)).toBe(after);
});

test("a command that only refreshes the index changes nothing, and no record shows in the repository", async () => {
  const r = repository();
  const files = r.sh("find .git | sort");
  expect(await r.record("touch -d yesterday a; git status")).toEqual([]);
  expect(r.sh("find .git | sort")).toBe(files);
});

test("a commit that the user made since is never dropped, not even by force", async () => {
  const r = repository();
  const changes = await r.record("echo 2 > a; git commit -qam agent");
  r.sh("echo 3 > a; git commit -qam user");
  const state = r.sh(STATE);
  expect((await r.reverse(changes)).edited).toEqual(["Git: the branch main has changed since."]);
  expect((await r.reverse(changes, true)).notes).toEqual([
    "Git: left as it is, because the branch main has changed since.",
  ]);
  expect(r.sh(STATE)).toBe(state);
});

test("what the user has staged and stashed since stays", async () => {
  const r = repository(`${BASE}; echo old > a; git stash push -qm old`);
  const changes = await r.record("git stash clear; touch b; git add b");
  r.sh("git stash store -m mine $(git stash create); touch c; git add c");
  await r.reverse(changes);
  expect(r.sh("git stash list --format=%gs; git ls-files")).toBe("mine\nOn main: old\na\nc\n");
});

test("undo says what has been pushed, by the turn or since", async () => {
  const r = repository(
    `${BASE}; git init -q --bare ../outside/r; git remote add origin ../outside/r; git push -qu origin main`,
  );
  const commit = await r.record("git commit -qm two --allow-empty");
  r.sh("git push -q");
  expect((await r.reverse(commit)).notes[1]).toContain("have been pushed");
  expect((await r.reverse(await r.record("git push -qf"))).notes).toEqual([
    expect.stringContaining("push to origin/main stays"),
  ]);
  expect((await r.reverse(await r.record("git switch -qc x origin/main"))).notes.join()).not.toContain("push");
});

test("a deleted nested repository comes back whole, and a new one goes", async () => {
  const r = repository(`${BASE}; mkdir in; cd in; ${CONFLICT}; git config my.setting kept`);
  const before = r.sh(`cd in; ${STATE}`);
  const changes = [
    ...(await r.record("git -C in branch -D side")),
    ...(await r.record(`rm -rf in; mkdir new; cd new; ${BASE}`)),
  ];
  const undone = await r.reverse(changes);
  expect(r.sh(`cd in; ${STATE}; git fsck; git config my.setting`)).toBe(`${before}kept\n`);
  expect(r.exists("new/.git")).toBe(false);
  await r.reverse(undone.changes);
  expect([r.exists("in/.git"), r.sh("git -C new log --format=%s")]).toEqual([false, "one\n"]);
});

test("a commit in a submodule is taken back", async () => {
  const r = repository(
    `(cd ../outside; mkdir s; cd s; ${BASE}); ${BASE}; git -c protocol.file.allow=always submodule -q add ../outside/s sub`,
  );
  const before = r.sh(`cd sub; ${STATE}`);
  await r.reverse(await r.record("cd sub; echo 2 > a; git commit -qam two"));
  expect(r.sh(`cd sub; ${STATE}`)).toBe(before);
});

test("a commit in a work tree elsewhere is not the command's", async () => {
  const r = repository(`${BASE}; git worktree add -q ../outside/tree`);
  expect(await r.record("cd ../outside/tree; echo 2 > a; git commit -qam theirs")).toEqual([]);
});

test("with the monitor, only the refs that the command wrote are its own", async () => {
  const r = repository();
  r.watch.beforeWrite(r.path(".git/refs/heads/mine.lock"));
  r.sh("git branch mine; git commit -qm user --allow-empty");
  await r.reverse(await r.watch.changes());
  expect(r.sh("git branch; git log --format=%s")).toBe("* main\nuser\none\n");
});

test("after a kill, the copy tells what the command did", async () => {
  const r = repository(`${BASE}; git branch topic`);
  const notes = [];
  new GitWatch(r.place, { onWatch: (note) => notes.push(note) }).beforeCommand([]);
  r.sh("git branch -D topic");
  await r.reverse(await recoverGitChanges(r.place, notes));
  expect(r.sh("git branch")).toBe("* main\n  topic\n");
});

test("git's state stays when the files cannot be restored", async () => {
  const r = repository();
  const plan = await planGitReversal(r.place, await r.record("echo 2 > a; git commit -qam two"), false);
  const state = r.sh(STATE);
  await expect(plan.apply(() => Promise.reject(new Error("disk full")))).rejects.toThrow("disk full");
  expect(r.sh(STATE)).toBe(state);
});

test("no program that the repository's config names is run", async () => {
  const r = repository();
  const mark = join(r.outside, "ran");
  r.watch.beforeCommand([]);
  r.sh(`echo 2 > a; git commit -qa --amend -m two; printf '#!/bin/sh\ntouch ${mark}\n' > run; chmod +x run
    git config core.fsmonitor "$PWD/run"; cp run .git/hooks/reference-transaction; cp run .git/hooks/post-index-change`);
  const { notes } = await r.reverse(await r.watch.changes());
  expect([notes.length, fs.existsSync(mark)]).toEqual([1, false]);
});

test("random git commands are undone exactly", async () => {
  const commands = fc.constantFrom(
    "date +%N >> a; git commit -qam c",
    "git switch -qC b1",
    "git switch -q main",
    "git switch -q --detach",
    "git branch -D b1",
    "git tag -f t",
    "date +%N >> a; git stash -q",
    "git stash pop",
    "git stash clear",
    "git reset -q --hard HEAD~",
    "date +%N > n; git add n",
    "git merge b1",
    "git pack-refs --all",
    "git commit -q --amend -m z",
  );
  const turn = fc
    .array(commands, { minLength: 1, maxLength: 5 })
    .map((lines) => lines.map((line) => `(${line}) || true`));
  await fc.assert(
    fc.asyncProperty(turn, turn, async (first, second) => {
      const r = repository(`${BASE}; ${first.join("; ")}`);
      const before = r.sh(STATE);
      const changes = [];
      for (const line of second) changes.push(...(await r.record(line)));
      r.sh(PRUNE);
      await r.reverse(changes);
      expect(r.sh(`${STATE}; git fsck --no-dangling`)).toBe(before);
    }),
    { seed: 15, numRuns: Number(process.env.CST_TEST_SEEDS ?? 6) },
  );
});

test("the next session takes over the copy, and sees what changed in between", async () => {
  const r = repository(`${BASE}; git tag old; find .git -exec touch -d yesterday {} +`);
  await r.record("true");
  r.watch.close();
  r.sh("git tag -d old; git tag mine");
  const next = new GitWatch(r.place);
  next.beforeCommand([]);
  r.sh("git tag -d mine");
  await r.reverse(await next.changes());
  expect(r.sh("git tag")).toBe("mine\n");
});
