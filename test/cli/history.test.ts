// `history`, `restore` and `diff`, git under `undo`, and the question when undo cannot cover a call.
import { expect, test } from "bun:test";
import fs from "node:fs";
import { EXECUTABLE } from "#test/support/executable.ts";
import { model, OPEN, product } from "#test/support/product.ts";
import { lacks } from "#test/system/process/os-sandbox/confined.ts";

const WHO = "git config user.name t; git config user.email t@example.com";
const COMMIT = `git init -qb main; ${WHO}; git add -A; git commit -qm base`;
const STATE = "git symbolic-ref HEAD; git for-each-ref; git stash list; git status --porcelain -- . ':!.agent'";
const shell = (command) => `await tools.run_shell(${JSON.stringify({ command })});\n`;
const put = (path, content) => `await tools.write_file(${JSON.stringify({ path, content })});\n`;
const records = ({ stdout }) =>
  stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

function project(files) {
  const p = product(files);
  const sh = (line) => Bun.spawnSync(["sh", "-c", line], { cwd: p.root, env: p.env }).stdout.toString();
  return {
    ...p,
    sh,
    change: (code, flags = ["-y"]) => p.value(OPEN + code, flags),
    error: async (code, flags) => (await p.run(code, flags)).result.error,
  };
}

const canMount = process.getuid() === 0 && Bun.spawnSync(["unshare", "--mount", "true"]).success;

test("history lists turns and versions from a subfolder, and undo takes a restore back", async () => {
  const p = project({ "src/a": "mine" });
  await p.change(
    `await atomic(async () => { ${put("src/a", "tried")} throw 1; }).catch(() => {}); ${shell("printf made > src/a")}`,
  );
  const inSrc = (...words) => p.cli([...words, "-w", "src"]);
  expect(records(await inSrc("history", "--json"))).toMatchObject([{ changed: ["src/a"], git: false }]);
  expect((await inSrc("history")).stdout).toMatch(/^\d{4}-\d\d-\d\d [\d:]{5} .* 1 file /);
  const versions = records(await inSrc("history", "a", "--json"));
  expect(versions.map(({ by }) => by)).toEqual(["command", "files", "user"]);
  expect((await inSrc("restore", "a", versions[1].id.slice(0, 8))).code).toBe(0);
  expect(p.read("src/a")).toBe("tried");
  await inSrc("undo");
  expect(p.read("src/a")).toBe("made");
  expect(await inSrc("restore", "a", "zz")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has no version zz"),
  });
});

test("diff gives a patch that git applies, whatever the files are", async () => {
  const p = project({
    "a b": "1\r\n2\r\n",
    gone: "x",
    empty: "",
    run: "r\n",
    turned: "t\n",
    latin: Buffer.from("caf\xe9\n", "latin1"),
  });
  p.sh(`head -c 3000 /dev/urandom > bin; ${COMMIT}; git clone -q . ../outside/copy`);
  await p.change(
    shell(`printf 3 >> 'a b'; rm gone empty turned; ln -s run turned; chmod +x run; head -c 77 /dev/urandom >> bin; echo x >> latin
      mkdir new; touch new/empty; echo q > 'new/"é"'; printf '\\0' > new/bin; git add -A -- . ':!.agent'; git commit -qm turn`),
  );
  p.sh(`${EXECUTABLE.join(" ")} diff > ../outside/patch; cd ../outside/copy; git apply --index ../patch`);
  expect(p.sh("git -C ../outside/copy write-tree")).toBe(p.sh("git rev-parse HEAD^{tree}"));
});

test("diff shows the last turn, or all of a session's", async () => {
  const p = project({ a: "1\n" });
  await p.agent([{ code: OPEN + put("a", "2\n") }]);
  await p.agent([{ code: OPEN + put("a", "3\n") }], ["-c"]);
  const [{ session }] = records(await p.cli(["history", "--json"]));
  expect((await p.cli(["diff"])).stdout).toEndWith("-2\n+3\n");
  expect((await p.cli(["diff", "--session", session])).stdout).toEndWith("-1\n+3\n");
});

test("a prompt may start with the name of one of these commands", async () => {
  const p = project({});
  for (const words of [["diff these files"], ["restore", "the", "tests"]]) {
    const { flags } = model([{ text: "Done." }]);
    expect((await p.cli(["--headless", ...flags, ...words])).stdout).toContain("Done.");
  }
});

test.each([[[]], [["-y"]]])("undo and a failed atomic take back git's state, with the flags %j", async (flags) => {
  const p = project({ a: "1\n" });
  p.sh(`${COMMIT}; git branch topic; echo wip >> a; git stash -q`);
  const before = p.sh(STATE);
  const failed = `await atomic(async () => { ${shell("git tag tried")} throw 1; }).catch(() => {});`;
  await p.change(failed + shell("git stash clear; git branch -D topic; echo 2 > a; git commit -qam two"), flags);
  expect(p.sh("git tag; git branch; git log --format=%s")).toBe("* main\ntwo\nbase\n");
  expect((await p.cli(["undo"])).stdout).toMatch(/Git: .*restored the branch topic/);
  expect(p.sh(STATE)).toBe(before);
});

test("a call that undo cannot cover is announced, and needs approval if it deletes", async () => {
  const p = project({ "small.txt": "s", big: "" });
  fs.truncateSync(p.path("big"), 3 * 2 ** 30);
  const error = await p.error(OPEN + shell("rm small.txt") + shell("echo x > big"));
  expect(error.message).toMatch(/overwrites big, and undo could not take that back.*nobody is here to ask.*pass -y/s);
  expect([p.exists("small.txt"), fs.statSync(p.path("big")).size]).toEqual([false, 3 * 2 ** 30]);
});

test.skipIf(!canMount)("with no room for any copy, a script needs approval, and making a file does not", async () => {
  const p = project({ a: "mine", "clean.sh": "rm a" });
  Bun.spawnSync(["mount", "-t", "tmpfs", "-o", "size=512k", "tmpfs", p.data]);
  try {
    const error = await p.error(OPEN + shell("touch new") + shell("sh clean.sh"));
    expect(error.message).toMatch(/may delete or overwrite files.*is full/s);
    expect([p.exists("new"), p.exists("a")]).toEqual([true, true]);
  } finally {
    Bun.spawnSync(["umount", "--lazy", p.data]);
  }
});

test("deleting a folder that holds a file too large to copy needs approval", async () => {
  const p = project({ "data/deep/big": "" });
  fs.truncateSync(p.path("data/deep/big"), 3 * 2 ** 30);
  expect((await p.error(OPEN + shell("rm -r data"))).message).toContain("data/deep/big is over half of history_size");
  expect(p.exists("data/deep/big")).toBe(true);
});

test.skipIf(lacks("seccomp"))(
  "a script is stopped at a file too large to copy, unless it made the file or a rule allows it",
  async () => {
    const job = "rm big; true > big; mv small big; truncate -s 3G own; rm own; echo went on";
    const p = project({ big: "", small: "s", "job.sh": job });
    fs.truncateSync(p.path("big"), 3 * 2 ** 30);
    const { result, events } = await p.run(`${OPEN}return ${shell("sh job.sh")}`);
    expect([fs.statSync(p.path("big")).size, p.exists("small"), p.exists("own")]).toEqual([3 * 2 ** 30, true, false]);
    expect(result.value.stderr).toContain("Operation canceled");
    expect(JSON.stringify(events)).toMatch(
      /stopped from deleting or overwriting big\. .*big is over half of history_size/,
    );
    p.policy([{ id: "big", decision: "allow", paths: ["big"] }]);
    await p.change(shell("sh job.sh"), []);
    expect(p.read("big")).toBe("s");
  },
);

test("undo covers a work tree of a bare repository, and a turn that only pushed", async () => {
  const p = project({ "../outside/first/a": "1\n" });
  p.sh(
    `cd ../outside/first; ${COMMIT}; git clone -q --bare . ../bare; cd ../bare; ${WHO}; git worktree add -q ${p.root} main`,
  );
  p.sh(
    "git remote set-url origin ../outside/first; git config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'",
  );
  const before = p.sh(STATE);
  await p.change(shell("echo 2 > a; git commit -qam two"), []);
  expect((await p.cli(["undo"])).stdout).toContain("moved the branch main");
  expect(p.sh(STATE)).toBe(before);
  await p.change(shell("git push -q origin main:topic"));
  expect((await p.cli(["undo"])).stdout).toContain("the push to origin/topic stays");
});

test("a command does not write a mask over a file", async () => {
  const p = project({ cfg: "key = secret\n" });
  expect((await p.error(OPEN + shell("echo 'key = [key hidden]' > cfg"), ["-y"])).message).toContain(
    "in place of a secret",
  );
  expect(p.read("cfg")).toBe("key = secret\n");
});
