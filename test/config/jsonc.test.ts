import { expect, test } from "bun:test";
import fc from "fast-check";
import { readSettings, rememberSettings } from "#config/settings.ts";
import { parseJsonc } from "#guards/config/jsonc.ts";
import { scratch } from "../support/scratch.ts";

const FILE = "../config/settings.json";

test("saving a setting keeps comments, line ends, spellings and the other providers' models", () => {
  const lines = [
    "\ufeff// Mine",
    "{",
    '\t"models": {',
    '\t\t"openai": "a", // cheap',
    "\t},",
    '\t"providers": { /* at work */ "Work": { "base_url": "http://old.example//v1" } },',
    "}",
  ];
  const s = scratch({ [FILE]: lines.join("\r\n") });
  rememberSettings(s.config, { models: { work: "b" }, providers: { work: { base: "http://new.example" } } });
  const { models, providers } = readSettings(s.config);
  expect([models, providers.get("work").base]).toEqual([{ openai: "a", work: "b" }, "http://new.example"]);
  expect(s.read(FILE)).toMatch(/\/\/ Mine\r\n.*\t\t"openai": "a", \/\/ cheap\r\n.*at work.*base_url/s);
  expect(s.read(FILE)).not.toMatch(/[^\r]\n|old\.example/);
});

test.each(["// Nothing yet", "{ // Nothing yet\n}", "{ /* Nothing yet */ }"])("%j can be saved to", (text) => {
  const s = scratch({ [FILE]: text });
  rememberSettings(s.config, { provider: "openai" });
  expect([readSettings(s.config).provider, s.read(FILE).includes("Nothing yet")]).toEqual(["openai", true]);
});

test("a mistake is placed by its line, and not quoted", () => {
  expect(() => parseJsonc('{\r\n"a": "sk-secret"\r\n"b": 1}', "f")).toThrow(
    /^f, line 3, is not JSON \(comma expected\)/,
  );
});

test("comments and a trailing comma change no value", () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    const json = JSON.stringify(value);
    fc.pre(!json.includes("__proto__"));
    expect(parseJsonc(`/* a */ [${json}, // b\r\n]`, "f")).toEqual([JSON.parse(json)]);
  });
  fc.assert(property, { seed: 1 });
});
