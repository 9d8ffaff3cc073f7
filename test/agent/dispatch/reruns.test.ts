import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { Reruns } from "#agent/dispatch/reruns.ts";
import { answering } from "#test/support/answering.ts";
import { lastTold } from "#test/support/model.ts";
import { product } from "#test/support/product.ts";
import { lacks } from "#test/system/process/os-sandbox/confined.ts";

const sandboxed = test.skipIf(lacks("bwrap"));
const sh = (command) => `return await tools.run_shell({ command: ${JSON.stringify(command)} });`;
const QUIET = {
  "../outside/keep": "",
  "job.sh": "echo ran >> log; echo run $(wc -l < log); touch ../outside/made 2>/dev/null || exit 3",
};

sandboxed("a refused write is named whatever the program prints, with the narrow cure", async () => {
  const p = product(QUIET);
  const { requests } = await p.agent([{ code: sh("sh job.sh") }], ["--preset", "basic"]);
  expect(lastTold(requests[1])).toMatch(/refused a write to \S+outside\/made\..*outside"\] to sandbox\.writable/);
  expect(lastTold(requests[1])).not.toContain("sandbox: false");
});

sandboxed("one folder is offered, the rerun stays in the sandbox, and the first run is still told", async () => {
  const p = product({ ...QUIET, "job.sh": `${QUIET["job.sh"]}; touch ../home/stray; true` });
  const { asked, told } = await answering(p, sh("sh job.sh"), ["y"], []);
  expect([asked, p.exists("../outside/made"), p.exists("../home/stray")]).toEqual([1, true, false]);
  expect(told).toMatch(/run 2.*Run 1 was blocked and exited with 3.*run 1/s);
  expect(p.exists(".agent/permissions.json")).toBe(false);
});

sandboxed("an always holds in later sessions, and a no is not followed by an offer to leave", async () => {
  const p = product(QUIET);
  expect((await answering(p, sh("sh job.sh"), ["n", "y"], [])).asked).toBe(1);
  expect(p.exists("../outside/made")).toBe(false);
  await answering(p, sh("sh job.sh"), ["p"], []);
  expect((await p.value(sh("sh job.sh"))).exitCode).toBe(0);
});

sandboxed("a command that goes on without its write is reported, and not run again", async () => {
  const p = product({ ...QUIET, "job.sh": "touch ../outside/made 2>/dev/null; true" });
  const { asked, told } = await answering(p, sh("sh job.sh"), ["y"], []);
  expect([asked, told]).toEqual([0, expect.stringMatching(/outside\/made\. The command went on without it/)]);
});

sandboxed("leaving the sandbox is offered only when nothing narrower would do, and never under a lock", async () => {
  const p = product({ "kept/a": "", "job.sh": "echo ran >> log; echo b > kept/a" });
  const rule = "rules: [{ id: kept, decision: deny, paths: [kept], access: write }]";
  p.policy(`${rule}\nlock: sandbox`);
  expect(await answering(p, sh("sh job.sh"), [], [])).toMatchObject({
    asked: 0,
    told: expect.stringMatching(/kept\/a.*no way out/),
  });
  p.policy(rule);
  const { stdout, told } = await answering(p, sh("sh job.sh"), ["y"], []);
  expect(stdout).toMatch(/outside the sandbox\?.*kept\/a.*already run/s);
  expect([p.read("kept/a"), told]).toEqual(["b\n", expect.stringContaining("Run 1 was blocked")]);
});

sandboxed("a sandbox that does not start is no reason to leave it", async () => {
  const p = product({ "job.sh": "#!/bin/sh\necho 'bwrap: Creating new namespace failed' >&2; exit 1" });
  chmodSync(join(p.root, "job.sh"), 0o755);
  const { asked, told } = await answering(p, sh("./job.sh"), ["y"], []);
  expect([asked, told]).toEqual([0, expect.stringMatching(/could not start.*cst-ptc doctor/)]);
  expect(told).not.toContain("sandbox: false");
});

test("what a program dials past the proxy is named, and a rule on hosts leaves nothing to offer", async () => {
  const notices = [];
  const guarding = { isProxied: () => true, chain: { layout: {} } };
  const confinement = { paths: {}, writable: [], connections: { granted: true, unlimited: false } };
  const reruns = new Reruns({
    dispatchContext: { guarding, services: {} },
    confinement: () => confinement,
    notice: (text) => notices.push(text),
  });
  const attempts = { refused: [], connects: ["127.0.0.1:3000", "/run/a.sock", "192.0.2.1:443", "127.0.0.53:53"] };
  await reruns.run(async () => ({ exitCode: 1, stdout: "", stderr: "", attempts }));
  expect(notices).toEqual([expect.stringMatching(/to 192.0.2.1:443, the name server 127.0.0.53:53, .*only way out/)]);
});
