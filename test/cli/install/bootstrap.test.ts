import { describe, expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import { ownFileName } from "#cli/install/release.ts";
import { version } from "#package.json";
import { certificate } from "#test/model/providers/proxies.ts";
import { BUILT, machine, ODD, ROOT, serve, standIn, testWith } from "./machine.ts";

const SH = join(ROOT, "scripts", "install.sh");
const PS1 = join(ROOT, "scripts", "install.ps1");
const SCRIPT = fs.readFileSync(SH, "utf8");
const leftOver = (m) => fs.readdirSync(m.tmp).filter((name) => name.startsWith("cst-ptc"));

/** A repository whose build makes a stand-in that prints `word` first. */
async function commit(m, word) {
  const build = `import fs from "node:fs";
    const dist = new URL("../dist/", import.meta.url);
    fs.mkdirSync(dist, { recursive: true });
    for (const name of ["cst-ptc", "cst-ptc.exe"]) fs.writeFileSync(new URL(name, dist), '#!/bin/sh\\necho ${word} "$@"', { mode: 0o755 });`;
  m.write({ "repo/scripts/launch.mjs": build, "repo/.gitignore": "dist" });
  const git = "git init -q && git add -A && git -c user.name=t -c user.email=t@localhost commit -qm change";
  await m.run(["sh", "-c", `cd repo && ${git}`]);
}

describe.each([
  ["install.sh", ["sh"], SH, ownFileName(), ["--from", "--source", "--prefix", "--add-to-path"]],
  [
    "install.ps1",
    ["pwsh", "-NoProfile", "-File"],
    PS1,
    "cst-ptc-windows-x64.exe.gz",
    ["-From", "-Source", "-Prefix", "-AddToPath"],
  ],
])("%s", (script, shell, path, name, [FROM, SOURCE, PREFIX, ADD]) => {
  const start = (m, args, own = path) => m.run([...shell, own, ...args], { LOCALAPPDATA: m.data, NO_COLOR: "1" });

  testWith(shell[0], "curl")("it downloads, and hands the flags over as they were given", async () => {
    const m = machine();
    const storage = serve(m.release("1.0.0", { name }));
    const url = serve("", (file) => Response.redirect(`${storage}/${file}`));
    const from = script === "install.sh" ? storage : url;
    const prefix = m.path(ODD.replace("\\", ""));
    const { code, stdout } = await start(m, [FROM, from, PREFIX, prefix, ADD]);
    expect(stdout.split("\n")).toEqual(
      expect.arrayContaining(["install", `--from=${from}`, `--prefix=${prefix}`, "--add-to-path"]),
    );
    expect([code, leftOver(m), m.exists("hit")]).toEqual([0, [], false]);
  });

  testWith(shell[0])("it finds the release that it lies in, though the sums have CRLF", async () => {
    const m = machine();
    const folder = m.release("1.0.0", { name, files: { [script]: fs.readFileSync(path) } });
    const sums = join(folder, "SHA256SUMS");
    m.write({ [sums]: `\ufeff${m.read(sums).replaceAll("  ", " *").replaceAll("\n", "\r\n")}` });
    expect((await start(m, [], join(folder, script))).stdout).toContain(`install\n--from=${folder}\n`);
  });

  testWith(shell[0], "ssh-keygen")(
    "given a key, it takes only what that key signed; given none, it warns",
    async () => {
      const m = machine();
      const [publisher, other] = [m.publisher(), m.publisher("other")];
      const folder = m.release("1.0.0", { name });
      const signedBy = (key) => start(m, [FROM, folder, FROM.replace("from", "signer").replace("From", "Signer"), key]);
      const refusal = (text) => ({
        code: 1,
        stdout: expect.not.stringContaining("--from="),
        stderr: expect.stringContaining(text),
      });
      expect(await signedBy(publisher.key)).toMatchObject(refusal("SHA256SUMS.sig"));
      publisher.sign(folder);
      expect(await signedBy(other.key)).toMatchObject(refusal("SHA256SUMS at"));
      expect((await signedBy(publisher.file)).stderr).toContain("no Ed25519 public key");
      expect((await signedBy(`${publisher.file}.pub`)).stdout).toContain("--from=");
      const { stdout, stderr } = await start(m, [FROM, folder]);
      expect(stdout + stderr).toContain("is not verified");
    },
  );

  testWith(shell[0], "curl")("it runs nothing from a bad release", async () => {
    const m = machine();
    const folder = m.release("1.0.0", { name });
    const swapped = serve(folder, (file) => file === name && new Response(Bun.gzipSync("#!/bin/sh\ntouch hit")));
    for (const [place, message] of [
      [swapped, "checksum"],
      [serve(m.root), "Cannot get SHA256SUMS"],
      [m.release("1.0.0", { name: "other.gz", folder: "other" }), "SHA256SUMS at"],
      [swapped.replace("http", "ftp"), "no place for releases"],
      [swapped.replace("//", "//localhost@"), "no place for releases"],
    ]) {
      const { code, stderr } = await start(m, [FROM, place]);
      expect([code > 0, stderr, m.exists("hit"), leftOver(m)]).toEqual([
        true,
        expect.stringContaining(message),
        false,
        [],
      ]);
    }
  });

  testWith(
    shell[0],
    "node",
    "npm",
    "git",
  )("it builds a checkout, or a git URL as it is at each run", async () => {
    const m = machine();
    await commit(m, "first");
    expect((await start(m, [SOURCE, "repo"])).stdout).toBe("first install\n");
    expect((await start(m, [SOURCE, `file://${m.path("repo")}`])).stdout).toBe("first install\n");
    await commit(m, "second");
    expect((await start(m, [SOURCE, `file://${m.path("repo")}`])).stdout).toBe("second install\n");
    m.write({ [`repo/scripts/${script}`]: fs.readFileSync(path) });
    expect((await start(m, [], m.path(`repo/scripts/${script}`))).stdout).toBe("second install\n");
  });

  testWith(
    shell[0],
    "node",
    "npm",
    "git",
  )("it clones a bare repository, and names any other folder that is no checkout", async () => {
    const m = machine();
    await commit(m, "first");
    await m.run(["sh", "-c", "git clone -q --bare repo bare.git && git init -q project"]);
    const { code, stderr } = await start(m, [SOURCE, "project"]);
    expect(code).toBe(script === "install.sh" ? 2 : 1);
    expect(stderr.replace(/\s+\|\s+/g, " ")).toContain(`project is not a checkout of cst-ptc. Give another ${SOURCE}.`);
    expect((await start(m, [SOURCE, "bare.git"])).stdout).toBe("first install\n");
  });
});

testWith("curl")("piped to sh, it installs the real executable over https, though TMPDIR is missing", async () => {
  const m = machine();
  const url = serve(
    m.release(version, { content: fs.readFileSync(BUILT) }),
    undefined,
    certificate(m.path("cert.pem")),
  );
  const env = {
    CST_RELEASES: url,
    CURL_CA_BUNDLE: m.path("cert.pem"),
    TMPDIR: m.path("nowhere"),
    PREFIX: join(m.tmp, ".."),
  };
  expect((await m.run(["sh"], env, SCRIPT)).stdout).toContain("Installed");
  expect((await m.run(["sh"], env, SCRIPT)).stdout).toContain("is already at");
  const { stdout } = await m.run([m.executable, "update"], { NODE_EXTRA_CA_CERTS: m.path("cert.pem") });
  expect([stdout, leftOver(m)]).toEqual([`cst-ptc ${version} is up to date.\n`, []]);
});

test("cut short anywhere, install.sh does nothing", () => {
  const m = machine();
  const env = { ...m.env, CST_RELEASES: m.release("1.0.0", { content: `${standIn("1.0.0")}touch hit` }) };
  const pipe = (length) => Bun.spawnSync(["sh"], { env, cwd: m.root, stdin: Buffer.from(SCRIPT.slice(0, length)) });
  const end = SCRIPT.trimEnd().length;
  for (let length = 1; length < end; length += length < end - 150 ? 97 : 1) pipe(length);
  expect(m.exists("hit")).toBe(false);
  pipe(end);
  expect(m.exists("hit")).toBe(true);
});

test("piped with no place, it does not take a release from the current folder", async () => {
  const m = machine();
  m.release("1.0.0", { folder: "../ws" });
  expect(await m.run(["sh"], {}, SCRIPT)).toMatchObject({ code: 2, stderr: expect.stringMatching(/--from.*--source/) });
});

testWith("pwsh")("install.ps1 works under Invoke-Expression, and leaves the caller's settings", async () => {
  const m = machine();
  const env = { CST_RELEASES: m.release("1.0.0", { name: "cst-ptc-windows-x64.exe.gz" }), SCRIPT: PS1 };
  const line = "Get-Content -Raw $env:SCRIPT | Invoke-Expression; [string]$ErrorActionPreference";
  expect((await m.run(["pwsh", "-NoProfile", "-Command", line], env)).stdout).toMatch(
    /install\n--from=.*\nContinue\n$/,
  );
});

testWith("shellcheck")("shellcheck finds nothing in install.sh", async () => {
  expect(await machine().run(["shellcheck", SH])).toMatchObject({ code: 0, stdout: "" });
});
