import { expect, test } from "bun:test";
import { importFaults } from "../../scripts/import-rules.ts";

const faults = (sources) => importFaults(new Map(Object.entries(sources))).join("\n");

test.each([
  ["guards/a.ts", 'import type { A } from "#agent/a.ts";', /only from the folders below/],
  ["sdk-gen/a.ts", 'const a = await import("#agent/tools/a.ts");', /only from the folders below/],
  ["src/conversation/a.ts", 'import type { A } from "#platform/local/a.ts";', /only from the folders below/],
  ["guards/a.ts", "Bun.file(path);", /no Bun API/],
  ["guards/a.ts", 'import { dlopen } from "bun:ffi";', /cannot import bun:ffi/],
  ["guards/a.ts", 'import "#guards/b.ts";', /uses relative imports/],
  ["src/cli/a.ts", 'import "../log/a.ts";', /write #log\/a\.ts/],
  ["src/ui/web/a.ts", 'import "#ui/terminal/a.ts";', /no front end imports another/],
  ["src/agent/tools/a.ts", 'export { a } from "../dispatch/a.ts";', /neither the loop nor the dispatcher/],
  ["src/agent/tools/a.ts", 'import { readFileSync } from "node:fs";', /cannot import node:fs/],
  ["src/utils/a.ts", "", /in no known folder/],
])("%s may not hold %s", (file, source, fault) => {
  expect(faults({ [file]: source })).toMatch(fault);
});

test("what a conversation loads must run in a browser, though not what it takes types from", () => {
  const onDisk = {
    "src/config/a.ts": 'export { a } from "./b.ts";',
    "src/config/b.ts": 'export { a } from "node:fs";',
  };
  expect(faults({ ...onDisk, "src/conversation/a.ts": 'await import("#config/a.ts");' })).toBe(
    "src/conversation/a.ts -> src/config/a.ts -> src/config/b.ts loads node:fs, which a browser lacks",
  );
  expect(faults({ ...onDisk, "src/conversation/a.ts": 'import type { A } from "#config/a.ts";' })).toBe("");
});

test("a circle through three files is found", () => {
  const imports = (file) => `import "./${file}.ts";`;
  expect(faults({ "src/log/a.ts": imports("b"), "src/log/b.ts": imports("c"), "src/log/c.ts": imports("a") })).toBe(
    "files import each other: src/log/a.ts -> src/log/b.ts -> src/log/c.ts -> src/log/a.ts",
  );
});

test("imports that run downwards pass", () => {
  expect(
    faults({ "src/cli/a.ts": 'import "#ui/terminal/a.ts";', "src/ui/terminal/a.ts": 'import "#guards/a.ts";' }),
  ).toBe("");
});
