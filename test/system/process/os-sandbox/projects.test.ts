import { describe, expect, test } from "bun:test";
import { homedir } from "node:os";
import { lacks as lacksProgram } from "#test/support/programs.ts";
import { confined, KINDS, lacks } from "./confined.ts";

const cargo = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;

/** By the program that each needs. */
const PROJECTS = {
  make: [{ Makefile: "test: a\n\t@./a\n", "a.c": '#include <stdio.h>\nint main() { puts("42"); }' }, "make -s"],
  python3: [{ "a.py": "print(42)" }, "python3 -m venv --without-pip .venv && .venv/bin/python a.py"],
  javac: [
    { "A.java": "class A { public static void main(String[] a) { System.out.println(42); } }" },
    "javac A.java && java A",
  ],
  go: [{ "go.mod": "module a\n", "a.go": 'package main\nfunc main() { println("42") }' }, "go run . 2>&1"],
};

for (const kind of KINDS) {
  describe.skipIf(lacks(kind))(`projects under ${kind}`, () => {
    for (const [program, [files, line]] of Object.entries(PROJECTS)) {
      test.skipIf(!Bun.which(program))(`${program} builds and runs`, async () => {
        expect(await confined(kind, files).run(line, { timeoutSeconds: 80 })).toMatchObject({
          exitCode: 0,
          stdout: "42\n",
        });
      });
    }

    test.skipIf(lacksProgram("npm"))("npm installs from a package of a monorepo", async () => {
      const c = confined(kind, {
        "package.json": '{"workspaces":["packages/*"]}',
        "packages/api/package.json": '{"name":"api","dependencies":{"lib":"*"}}',
        "packages/lib/package.json": '{"name":"lib","version":"1.0.0"}',
      });
      const options = { roots: [c.path("packages/api")], timeoutSeconds: 80 };
      const install = "npm install --offline --no-audit --no-update-notifier";
      expect(await c.run(install, options)).toMatchObject({ exitCode: 0, stderr: "" });
      expect([c.exists("package-lock.json"), c.exists("node_modules/lib/package.json")]).toEqual([true, true]);
      await c.run("touch ../../stray ../lib/stray", options);
      if (kind === "bwrap") await c.run("echo npm > ../../package.json; touch ../lib/stray", options);
      expect([c.exists("stray"), c.exists("packages/lib/stray"), c.read("package.json")[0]]).toEqual([
        false,
        false,
        "{",
      ]);
    });

    test.skipIf(!Bun.which("cargo"))("cargo checks a member of a workspace", async () => {
      const c = confined(kind, {
        "Cargo.toml": '[workspace]\nmembers = ["a"]\nresolver = "2"\n',
        "a/Cargo.toml": cargo("a"),
        "a/src/lib.rs": "",
      });
      c.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? `${homedir()}/.rustup`;
      const result = await c.run("cargo check -q --offline", { roots: [c.path("a")], timeoutSeconds: 80 });
      expect([result.stderr, c.exists("Cargo.lock"), c.exists("target/debug")]).toEqual(["", true, true]);
    });

    test("pnpm is told its usual store, unless the user has chosen one", async () => {
      const c = confined(kind, { "pnpm-lock.yaml": "", "../home/.local/share/pnpm/store/a": "" });
      expect((await c.run("echo $npm_config_store_dir")).stdout).toBe(`${c.home}/.local/share/pnpm/store\n`);
      c.write({ "../home/.npmrc": "store-dir = /elsewhere\r\n" });
      expect((await c.run("echo $npm_config_store_dir")).stdout).toBe("\n");
    });
  });
}
