import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { secretValues } from "#system/files/secret-values.ts";
import { answering } from "#test/support/answering.ts";
import { product } from "#test/support/product.ts";
import { scratch } from "#test/support/scratch.ts";
import { idOf, logOf, noticesOf } from "#test/support/sessions.ts";
import { lacks } from "#test/system/process/os-sandbox/confined.ts";

const sandboxed = test.skipIf(lacks("bwrap"));
const sh = (command) => `await tools.run_shell({ command: ${JSON.stringify(command)} })`;
const FILES = {
  ".env": "TOKEN=heron-0123456789\nPORT=3000\n",
  // As Vite and python-dotenv do, it passes over what is not a plain file.
  "build.sh": `[ -f .env ] && . ./.env; echo "$TOKEN" > bundle; echo "token $TOKEN port $PORT"`,
};

sandboxed("with nobody to ask, a build that goes without .env is reported, and other commands are not", async () => {
  const p = product({ ...FILES, "other.sh": "echo a > a" });
  expect(noticesOf(await p.run(`${sh("sh other.sh")}; ${sh("grep -r TOKEN . > found 2>/dev/null")}`))).toBe("");
  expect(noticesOf(await p.run(sh("sh build.sh")))).toMatch(/tried to load \.env.*sandbox\.readable/);
  expect([p.read("bundle"), p.read("found")]).toEqual(["\n", expect.not.stringContaining("heron")]);
});

sandboxed.each(["sh build.sh", ". ./.env; sh build.sh"])("one yes is saved for the workspace: %s", async (line) => {
  const p = product(FILES);
  const { asked, told, stdout } = await answering(p, `return ${sh(line)}`, ["y"], []);
  expect([asked, p.read("bundle")]).toEqual([1, "heron-0123456789\n"]);
  expect(told).toContain("token [TOKEN hidden] port 3000");
  expect(stdout).not.toContain("heron");
  expect((await p.value(`return ${sh(line)}`)).stdout).toBe("token [TOKEN hidden] port 3000\n");
});

sandboxed("a no is not asked again", async () => {
  const p = product(FILES);
  const { asked } = await answering(p, `${sh("sh build.sh")}; ${sh("sh build.sh again")}`, ["n", "y"], []);
  expect([asked, p.read("bundle")]).toEqual([1, "\n"]);
});

sandboxed("a terminal's program is asked about too, and the model is told to start it again", async () => {
  const start = `await tools.terminal_session({ action: "exec", command: "sh", args: ["build.sh"], until: "port" })`;
  expect((await answering(product(FILES), start, ["y"], [])).told).toContain("start it again");
});

sandboxed("a readable file stays closed to the model and to git, and no event or log has its values", async () => {
  const p = product({ ...FILES, "add.sh": "git init -q" });
  p.policy("sandbox: { readable: [.env*] }");
  await p.value(sh("sh add.sh"));
  const refused = ["cat .env", "cp .env copy", "node --env-file=.env a.js .env", "echo A=1 >> .env"].map(sh);
  const ran = await p.run(`
    ${[...refused, 'await tools.read_file({ path: ".env" })'].map((call) => `try { ${call} } catch {}`).join("\n")}
    ${sh("sh build.sh")};
    return [await tools.read_file({ path: "bundle" }), (${sh("sh build.sh >&2; git add -A; git ls-files")}).stdout]`);
  expect(ran.calls.map(({ decision }) => decision).join()).toBe("deny,deny,deny,deny,deny,allow,allow,allow");
  expect(ran.result.value).toEqual(["[TOKEN hidden]\n", expect.not.stringContaining(".env")]);
  expect(ran.stdout + p.read(logOf(idOf(ran)))).not.toContain("heron");
});

test("readable needs trust in a workspace, lifts no rule, and follows no link", async () => {
  const verdict = async (p) => (await p.run(sh(". ./.env"))).calls[0].decision;
  const p = product({ ...FILES, ".agent/policy.yaml": "sandbox: { readable: [.env] }" });
  expect(await verdict(p)).toBe("deny");
  p.policy("sandbox: { readable: [.env] }\nrules: [{ id: mine, decision: deny, paths: [.env] }]");
  expect(await verdict(p)).toBe("deny");
  const linked = product({ "id.key": "A=1" });
  symlinkSync("id.key", join(linked.root, ".env"));
  linked.policy("sandbox: { readable: [.env] }");
  expect(await verdict(linked)).toBe("deny");
});

test("a template is copied to .env only when there is none", async () => {
  const p = product({ ".env.example": "A=1\n" });
  const copy = `try { ${sh("cp .env.example .env")} } catch {}`;
  const { calls } = await p.run(`${copy}\n${copy}`, ["-y"]);
  expect([calls.map(({ decision }) => decision), p.read(".env")]).toEqual([["allow", "deny"], "A=1\n"]);
});

test("short and commonplace values are left alone, and parts of a value count too", () => {
  const lines = [
    "\uFEFFexport KEY='abcdefgh' # mine",
    "PORT=3000",
    "MODE=development",
    "SITE=http://localhost:3000",
    "NAME=from-the-template",
    "DB=postgres://me:s3cretpass@db/app",
  ];
  const { root } = scratch({ ".env": lines.join("\r\n"), ".env.example": "NAME=from-the-template" });
  expect(Object.fromEntries(secretValues(join(root, ".env")))).toEqual({
    KEY: "abcdefgh",
    DB: "postgres://me:s3cretpass@db/app",
    DB_password: "s3cretpass",
  });
});

sandboxed("a silent loader of a tracked .env is noticed, and git still sees no change in it", async () => {
  const Makefile = "save:\n\t@echo a > a; git add -A; git status --porcelain\nbuild:\n\t@sh build.sh 2>/dev/null\n";
  const p = product({ ...FILES, Makefile });
  const commit = "git init -q; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm start";
  Bun.spawnSync(["sh", "-ec", commit], { cwd: p.root, env: p.env });
  const saved = await p.run(`return ${sh("make save")}`);
  expect([saved.result.value.stdout, noticesOf(saved)]).toEqual(["A  a\n", ""]);
  expect(noticesOf(await p.run(sh("make build")))).toMatch(/tried to load \.env.*sandbox\.readable/);
  const { asked } = await answering(p, sh("make build"), ["y"], []);
  expect([asked, p.read("bundle")]).toEqual([1, "heron-0123456789\n"]);
});
