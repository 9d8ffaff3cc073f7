import { afterAll, beforeAll, expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import { installedPackage, ROOT, succeed } from "#test/support/package.ts";

const RUNTIMES = [
  ["Node", "node"],
  ["Bun", process.execPath],
];
const MANIFEST = JSON.parse(fs.readFileSync(join(ROOT, "package.json"), "utf8"));
const ENTRIES = Object.keys(MANIFEST.exports)
  .filter((path) => !path.endsWith(".json"))
  .map((path) => `cst-ptc${path.slice(1)}`);
const library = fs.readFileSync(join(ROOT, "docs/embedding/embedding.md"), "utf8");
const blocks = (text) => [...text.matchAll(/^```\w*\n(.*?)^```/gms)].map(([, code]) => code);

let host: ReturnType<typeof installedPackage>;
beforeAll(() => {
  host = installedPackage();
});
afterAll(() => fs.rmSync(host.folder, { recursive: true, force: true }));

const installed = (path) => fs.readFileSync(join(host.folder, "node_modules", "cst-ptc", path), "utf8");

function run(program, source) {
  fs.writeFileSync(join(host.folder, "host.mjs"), source);
  return succeed([program, "host.mjs"], host.folder);
}

test("but for its executable the package is small, brings no other package and has no install script", () => {
  const expected = /^dist\/(lib\/|PLATFORM$|THIRD-PARTY)|\/dsh-bundle\/|^scripts\/[\w-]+\.mjs$/;
  const others = host.packed.files.map(({ path }) => path).filter((path) => !expected.test(path));
  expect(others.sort()).toEqual(["LICENSE", "README.md", "package.json"]);
  expect(host.packed.size).toBeLessThan(3_000_000);
  expect(fs.readdirSync(join(host.folder, "node_modules")).filter((name) => name[0] !== ".")).toEqual(["cst-ptc"]);
  expect(Object.keys(MANIFEST.scripts).join()).not.toMatch(/install/);
});

test("the package holds the icon that its manifest names", () => {
  expect(installed(JSON.parse(installed("package.json")).icon)).toStartWith("<svg ");
});

test.each(RUNTIMES)("the examples in the manual print what they say under %s", (_, program) => {
  expect(blocks(library).length).toBeGreaterThan(4);
  for (const code of blocks(library)) {
    const promised = [...code.matchAll(/^console\.log.* \/\/ (.*)$/gm)].map(([, line]) => `${line}\n`);
    expect(run(program, code)).toBe(promised.join(""));
  }
});

test.each(RUNTIMES)("the lazily loaded parts, hashing and JSON with comments, work under %s", (_, program) => {
  fs.mkdirSync(join(host.folder, ".agent"), { recursive: true });
  fs.writeFileSync(join(host.folder, ".agent", "policy.yaml"), "rules: [{ id: a, decision: allow, commands: [make] }]");
  fs.writeFileSync(join(host.folder, ".agent", "permissions.json"), '// Saved.\n{ "allow": [{ "command": "make" }] }');
  const source = `import { createGuard } from "cst-ptc/guards";
    process.env.CST_CONFIG_DIR = "no-config";
    console.log(String(createGuard({ policyFiles: true }).notices.length));`;
  expect(run(program, source)).toBe("2\n");
});

test.each(RUNTIMES)("every entry point loads under %s", (_, program) => {
  const source = `for (const name of ${JSON.stringify(ENTRIES)}) console.log(name, Object.keys(await import(name)).join());`;
  expect(run(program, source)).toMatchSnapshot();
});

test("the files that DeepSeek Harness reads are in the package", () => {
  expect(installed(MANIFEST.dsh.bundle.patch)).toContain("cst-ptc/guards/dsh");
  const source = 'console.log(import.meta.resolve("cst-ptc/locale/zh.json"))';
  expect(fs.existsSync(new URL(run("node", source).trim()))).toBe(true);
});

test("the exported surface is as promised", () => {
  const declarations = ["index", "library/types", "guard", "verdict", "effect"]
    .map((name) => installed(`dist/lib/guards/${name}.d.ts`))
    .join("");
  expect(declarations.replace(/^ *\/\*\*.*?\*\/\n/gms, "")).toMatchSnapshot();
});

test("a TypeScript host compiles against every entry's types, with no others installed", () => {
  const source = `import { type CallVerdict, createGuard, createPlan } from "cst-ptc/guards";
    const guard = createGuard({
      policy: { extends: "standard", rules: [{ id: "a", decision: "deny", commands: "make", unless: { passed: "x" } }] },
      state: createPlan().state,
      tools: { save: ({ file }: { file: string }) => [{ kind: "write", path: file }] },
      guards: [({ changes }) => (changes ? { decision: "ask", rule: "r", reason: "Why." } : undefined)],
    });
    export const verdict: CallVerdict = guard.child({ preset: "readonly" }).check({ tool: "save" });
    // @ts-expect-error
    createGuard({ approval: "never" });`;
  const imports = ENTRIES.map((name, i) => `export * as entry${i} from "${name}";`);
  fs.writeFileSync(join(host.folder, "host.ts"), [source, ...imports].join("\n"));
  const tsc = join(ROOT, "node_modules", "typescript", "bin", "tsc");
  expect(succeed(["node", tsc, "--noEmit", "--strict", "--module", "nodenext", "host.ts"], host.folder)).toBe("");
});
