import { expect, test } from "bun:test";
import { importFaults } from "../../scripts/import-rules.ts";

const faults = (sources) => importFaults(new Map(Object.entries(sources))).join("\n");

test.each([
  ["guards/a.ts", 'import type { A } from "../src/agent/a.ts";', /imports nothing from src/],
  ["sdk-gen/a.ts", 'const a = await import("../src/tools/a.ts");', /imports nothing from src/],
  ["guards/a.ts", "Bun.file(path);", /no Bun API/],
  ["guards/a.ts", 'import { dlopen } from "bun:ffi";', /cannot import bun:ffi/],
  ["src/agent/a.ts", 'import { a } from "../cli/a.ts";', /only src\/cli imports a front end/],
  ["src/tools/a.ts", 'export { a } from "../dispatch/a.ts";', /neither the agent nor the dispatcher/],
  ["src/tools/a.ts", 'import { readFileSync } from "node:fs";', /cannot import node:fs/],
  ["src/conversation/a.ts", 'import type { A } from "../host/a.ts";', /is given its platform/],
])("%s may not hold %s", (file, source, fault) => {
  expect(faults({ [file]: source })).toMatch(fault);
});

test("what a conversation loads must run in a browser, though not what it takes types from", () => {
  const onDisk = {
    "src/config/a.ts": 'export { a } from "./b.ts";',
    "src/config/b.ts": 'export { a } from "node:fs";',
  };
  expect(faults({ ...onDisk, "src/conversation/a.ts": 'await import("../config/a.ts");' })).toBe(
    "src/conversation/a.ts -> src/config/a.ts -> src/config/b.ts loads node:fs, which a browser lacks",
  );
  expect(faults({ ...onDisk, "src/conversation/a.ts": 'import type { A } from "../config/a.ts";' })).toBe("");
});

test("a cycle through three folders is found", () => {
  const imports = (folder) => `import "../${folder}/x.ts";`;
  expect(faults({ "src/a/x.ts": imports("b"), "src/b/x.ts": imports("c"), "src/c/x.ts": imports("a") })).toBe(
    "folders import each other: src/a -> src/b -> src/c -> src/a",
  );
});

test("imports that run one way pass", () => {
  expect(faults({ "src/cli/a.ts": 'import "../tui/a.ts";', "src/tui/a.ts": 'import "../../guards/a.ts";' })).toBe("");
});
