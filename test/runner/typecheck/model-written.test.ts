// The programs were written by a model that saw only the prompt.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BUILTIN_SDK } from "#generated/sdk.ts";
import { assembleSdk } from "#sdk-gen/assemble.ts";
import { createProgramCheck } from "#sdk-gen/check/check.ts";

const FOLDER = join(import.meta.dir, "programs");
const names = readdirSync(FOLDER).filter((name) => name.endsWith(".ts.txt"));
const check = createProgramCheck(assembleSdk(BUILTIN_SDK));

test("there are at least 40 model-written programs", () => {
  expect(names.length).toBeGreaterThanOrEqual(40);
});

test.each(names)("the model-written %s raises no alarm", (name) => {
  const code = readFileSync(join(FOLDER, name), "utf8");
  // A mistake added at the end shows that the program was parsed and checked.
  const findings = check(`${code}\n;plantedMistake;`);
  expect(findings).toMatchObject([{ message: expect.stringContaining("plantedMistake") }]);
});
