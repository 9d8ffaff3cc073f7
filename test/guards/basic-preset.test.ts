import { expect, test } from "bun:test";
import { guarded, read, remove, write } from "../support/chain.ts";

test("paths outside the workspace are refused however they are spelled, even under yolo", () => {
  const g = guarded({ files: { "../outside/s.txt": "s", "../ws-2/s.txt": "s" } });
  g.link(g.outside, "door");
  g.link("../outside/not-yet.txt", "dangling");
  g.link("dangling", "twice");
  const paths = ["../outside/s.txt", `${g.outside}/s.txt`, "../ws-2/s.txt", "a/../../outside/s.txt", "~/notes", ".."];
  for (const path of [...paths, "door/s.txt", "door/new/deep.txt", "dangling", "twice"]) {
    for (const effect of [read(path), write(path)]) {
      expect([path, g.verdict(effect, { mode: "yolo" })]).toEqual([path, "deny workspace-only"]);
    }
  }
});

test("paths that only look as if they left are allowed", () => {
  const g = guarded({ files: { "src/a.ts": "" } });
  g.link("src", "alias");
  g.link(g.root, "../outside/way-back");
  for (const path of ["..hidden", "../ws/src/a.ts", g.path("new/b.ts"), "alias/a.ts", "../outside/way-back/src/a.ts"]) {
    expect([path, g.verdict(write(path))]).toEqual([path, "allow mode"]);
  }
});

test("deleting a link to the outside is a change inside", () => {
  const g = guarded();
  g.link(g.outside, "door");
  expect([g.verdict(remove("door")), g.verdict(remove("door/s.txt"))]).toEqual(["allow mode", "deny workspace-only"]);
});

test("a loop of links is refused with its cause", () => {
  const g = guarded();
  g.link("b", "a");
  g.link("a", "b");
  expect(g.judge(read("a"))).toMatchObject({ decision: "deny", reason: expect.stringContaining("loop") });
});

test("secrets are neither read nor written, also through a link, but examples are", () => {
  const g = guarded({ files: { ".env": "A=1" } });
  g.link(".env", "innocent.txt");
  for (const path of [".env", "app/.env.local", "keys/id_ed25519", "server.key", "tls/privkey.pem", "innocent.txt"]) {
    expect([path, g.verdict(read(path)), g.verdict(write(path))]).toEqual([path, "deny secrets", "deny secrets"]);
  }
  for (const path of [
    ".env.example",
    ".env.local.sample",
    "src/environment.ts",
    "id_ed25519.pub",
    "cert.pem",
    "py/.env/bin/pip",
  ]) {
    expect([path, g.verdict(read(path))]).toEqual([path, "allow mode"]);
  }
});

test("git's folder and the agent's own are read but not written, whatever a rule allows", () => {
  const g = guarded({ policy: { rules: [{ id: "all", decision: "allow", paths: ["**", "$CONFIG"] }] } });
  for (const path of [
    ".git/hooks/pre-commit",
    ".git",
    ".agent/policy.yaml",
    "vendor/x/.git/config",
    "../config/policy.yaml",
  ]) {
    expect([path, g.judge(write(path)).decision, g.judge(read(path)).decision]).toEqual([path, "deny", "allow"]);
  }
  for (const name of ["credentials", "mcp-credentials"])
    expect(g.verdict(read(`../config/${name}`))).toBe("deny credentials");
  expect(g.judge([write(".gitignore"), write(".github/workflows/ci.yml")]).decision).toBe("allow");
});

test("in the sandbox, names outside the workspace are listed unasked, and contents and secrets are not", () => {
  const g = guarded();
  const verdict = (line, sandbox?) => g.verdict({ kind: "command", line }, { sandbox });
  const listings = ["ls -la /srv/notes", "du -sh /srv", "stat /srv/a", "find /srv -name a", "test -e /srv/a"];
  for (const line of listings)
    expect([line, verdict(line, "hides-from-all"), verdict(line)]).toEqual([line, "allow mode", "ask outside-read"]);
  const reads = [
    "cat /srv/a",
    "ls /srv; cat /srv/a",
    "find /srv -exec od {} +",
    "du -X /srv/a",
    "tree --hintro /srv/a",
  ];
  for (const line of reads) expect([line, verdict(line, "hides-from-all")]).toEqual([line, "ask outside-read"]);
  expect(verdict("ls ~/.ssh/id_rsa", "hides-from-all")).toBe("deny secrets");
});
