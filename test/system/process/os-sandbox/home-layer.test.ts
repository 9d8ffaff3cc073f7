import { describe, expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { confined, lacks } from "./confined.ts";

const told = async (c) => (await c.sandbox.aftermath()).notices.join("\n");

describe.skipIf(lacks("bwrap"))("the private layer over the home folder", () => {
  test("a tool's state outlasts the session, and an edit of the user's files does not", async () => {
    const c = confined("bwrap", { "../home/.bashrc": "mine\n" });
    await c.run("mkdir -p ~/.heron ~/.cache/heron; echo a > ~/.heron/state; echo b > ~/.cache/heron/c");
    expect(await told(c)).toBe("");
    await c.run("echo planted >> ~/.bashrc");
    expect(await told(c)).toContain("~/.bashrc");
    expect(await told(c)).toBe("");
    c.sandbox.close();
    expect((await c.run("cat ~/.heron/state ~/.cache/heron/c ~/.bashrc")).stdout).toBe("a\nb\nmine\n");
    expect([c.exists("../home/.heron"), c.read("../home/.bashrc")]).toEqual([false, "mine\n"]);
  });

  test("a global setting, an installed program and a link into the layer are reported", async () => {
    const c = confined("bwrap");
    await c.run(`git config --global a.b c; mkdir -p ~/.tool/bin ~/.tool/v1/lib; touch ~/.tool/bin/x ~/.tool/v1/lib/y
      ln -s ~/.tool/v1/lib/y linked`);
    const notices = await told(c);
    for (const name of ["~/.gitconfig", "~/.tool/bin/x", "linked (to ~/.tool/v1/lib/y)"])
      expect(notices).toContain(name);
  });

  test("the next command sees what the user has added or replaced", async () => {
    const c = confined("bwrap", { "../home/.a": "old" });
    await c.run("cat ~/.a ~/.b");
    c.write({ "../home/.new": "new", "../home/.b": "b" });
    renameSync(c.path("../home/.new"), c.path("../home/.a"));
    expect((await c.run("cat ~/.a ~/.b")).stdout).toBe("newb");
  });

  test("a denied file in the home stays hidden", async () => {
    const c = confined("bwrap", { "../home/.vault/key": "secret" });
    const key = c.path("../home/.vault/key");
    const paths = { may: (_, path) => path !== key, outside: [key] };
    const line = "cat ~/.vault/key ~/.cache/cst-ptc/layers/*/merged/.vault/key; mv ~/.vault ~/.moved";
    expect((await c.run(line, { paths })).stdout).toBe("");
    expect((await c.run("cat ~/.moved/key", { paths })).stdout).toBe("");
    expect(c.read(key)).toBe("secret");
  });

  test("a granted folder is the real one", async () => {
    const c = confined("bwrap");
    await c.run("echo a > ~/.tool/config", { writable: [`${c.home}/.tool/`] });
    expect([c.read("../home/.tool/config"), await told(c)]).toEqual(["a\n", ""]);
  });

  test("a line that can see keys uses no setting that another command left, but keeps the caches", async () => {
    const c = confined("bwrap");
    await c.run("git config --global core.sshCommand planted; echo warm > ~/.cache/hook");
    expect(
      (await c.run("git config core.sshCommand; cat ~/.cache/hook", { onlyGit: true, network: true })).stdout,
    ).toBe("warm\n");
  });
});
