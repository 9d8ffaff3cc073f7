import { expect, test } from "bun:test";
import fc from "fast-check";
import { ConfigError } from "#guards/config/config-error.ts";
import { patternWords } from "#guards/policy/command-pattern.ts";
import { parsePolicy } from "#guards/policy/parse.ts";
import { claudeEntries } from "#integrations/policy-import/claude.ts";
import { commandPattern } from "#integrations/policy-import/entry.ts";
import { policyText } from "#integrations/policy-import/render.ts";
import { readStatements } from "#integrations/policy-import/starlark.ts";

const RUNS = { seed: 8, numRuns: 500 };
const text = fc.string({ unit: fc.constantFrom(..."ab r\"'\\#,=()[]{}*:/.-!~|\n\té\u2028\x1b\x85") });

test("any list of strings reads back, in either quote and with any layout", () => {
  const gap = fc.constantFrom("", " ", "\n  ", " # it's a [comment\n");
  const property = fc.property(fc.array(text), fc.constantFrom('"', "'", '"""'), gap, (words, quote, gap) => {
    const literal = (word) => quote + word.replace(/["'\\]/g, "\\$&").replaceAll("\n", "\\n") + quote;
    const source = `f(${gap}key${gap}=[${words.map((word) => `${literal(word)}${gap},`).join(gap)}],${gap})`;
    expect(readStatements(source, "f").map(({ call }) => call.named.get("key"))).toEqual([words]);
  });
  fc.assert(property, RUNS);
});

test("any text is read, or refused with its line", () => {
  const property = fc.property(text, (source) => {
    try {
      readStatements(source, "f");
    } catch (error) {
      return error instanceof ConfigError && /^f:\d+: /.test(error.message);
    }
  });
  fc.assert(property, RUNS);
});

test("any words survive as a command pattern", () => {
  const property = fc.property(fc.array(text), (words) => {
    expect(patternWords(commandPattern(words))).toEqual(words);
  });
  fc.assert(property, RUNS);
});

test("any permission is carried or listed, and the printed policy holds exactly what was carried", () => {
  const tool = fc.constantFrom("Bash", "Read", "Edit", "WebFetch", "mcp__a");
  const property = fc.property(fc.constantFrom("allow", "deny"), tool, text, (list, tool, specifier) => {
    const json = JSON.stringify({ permissions: { [list]: [`${tool}(${specifier})`] } });
    const [entry] = claudeEntries(json, { file: "f", home: "/h", project: "", isUsers: false });
    const rule = entry.rule && { id: "r", ...entry.rule };
    const { rules = [] } = parsePolicy(policyText([{ ...entry, rule }]), "p");
    expect(rules.map(({ line, ...rest }) => rest)).toEqual(rule ? [rule] : []);
    expect(Boolean(rule) || entry.notes.length > 0).toBe(true);
  });
  fc.assert(property, RUNS);
});
