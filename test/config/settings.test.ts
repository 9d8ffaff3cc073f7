import { expect, test } from "bun:test";
import { SETTINGS } from "#config/setting-table.ts";
import { misspeltVariables, readSettings, setting, settingsFile, unknownSettings } from "#config/settings.ts";
import { product } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";

const saved = (fields) => ({ "../config/settings.json": JSON.stringify(fields) });

test("a flag comes before its variable, then the file, then the default", () => {
  const [flags, env, file] = [{ effort: " MAX " }, { CST_EFFORT: "high" }, { effort: "low" }];
  const places = [{ flags, env, file }, { env, file }, { env: { CST_EFFORT: "" }, file }, {}];
  expect(places.map((place) => setting("effort", place))).toEqual(["max", "high", "low", "medium"]);
});

test("a wrong value names its place and what would do", () => {
  expect(() => setting("max_steps", { env: { CST_MAX_STEPS: "1.5" } })).toThrow(
    'CST_MAX_STEPS cannot be "1.5". Use a whole number from 1 to 1000000.',
  );
  expect(() => setting("approval", { file: { approval: "yolo" } })).toThrow(
    'approval in settings.json cannot be "yolo". Use one of ask, auto.',
  );
});

test("every default is a value that its setting takes", () => {
  const rows = Object.values(SETTINGS).filter((row) => "default" in row);
  expect(rows.map((row) => row.kind.read(String(row.default)))).toEqual(rows.map((row) => row.default));
});

test.each([
  [{ aproval: "ask" }, '"aproval", so it is ignored. Did you mean approval?'],
  [{ maxSteps: 5 }, "Use --max-steps or CST_MAX_STEPS instead."],
  [{ apiKey: "sk-secret" }, "Keys are not kept here"],
  [{ retries: 1 }, "Put it under providers.NAME.retries."],
  [{ models: { opnai: "m", removed: "m" } }, "Did you mean models.openai?"],
  [{ theme: "dark", version: 1, $schema: "s", "//": "note" }, '"theme", so it is ignored. See cst-ptc help settings.'],
])("%j opens, with one notice", (fields, notice) => {
  expect(unknownSettings(scratch(saved(fields)).config)).toEqual([expect.stringContaining(notice)]);
});

test("a name in another letter case is read, and the documented spelling wins", () => {
  const { config } = scratch(saved({ Approval: "ask", compactImages: "omit", effort: "low", EFFORT: "max" }));
  expect(readSettings(config)).toMatchObject({ approval: "ask", effort: "low" });
  expect([setting("compact_images", { file: settingsFile(config) }), unknownSettings(config)]).toEqual(["omit", []]);
});

test("only a variable that is nearly one of ours is named", () => {
  expect(misspeltVariables({ CST_APROVAL: "ask", CST_MODEL: "m", CST_WORKSPACE: "/", CST_TEST_SOURCE: "1" })).toEqual([
    "CST_APROVAL is no setting, so it is ignored. Did you mean CST_APPROVAL?",
  ]);
});

test("a run goes on after the notice, and the help lists the settings", async () => {
  const p = product(saved({ aproval: "ask" }));
  const [ran, help] = await Promise.all([p.run("return 1"), p.cli(["help", "settings"])]);
  expect([ran.code, ran.stderr]).toEqual([0, expect.stringContaining("Did you mean approval?")]);
  expect(help.stdout).toMatch(/--approval, CST_APPROVAL, "approval" +The approval mode.*\(default: auto\)/);
});
