import { expect, test } from "bun:test";
import fc from "fast-check";
import { MANY_RULES } from "#guards/policy/rule-set.ts";
import { onMac } from "../support/caseless-machine.ts";

const NAMES = ["src", "Keys", "keys", "a.pem", "notes.txt", "café", "ab"];
const PIECES = [...NAMES, "*", "**", "*.pem", "*ote*", "{src,keys}", "k?ys"];
const joined = (parts) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const rule = fc.record({
  decision: fc.constantFrom("allow", "ask", "deny"),
  paths: fc.array(joined(PIECES), { minLength: 1, maxLength: 2 }),
});
const UNRELATED = Array.from({ length: MANY_RULES }, (_, i) => ({ id: `u${i}`, decision: "deny", paths: [`un${i}`] }));

test("very many unrelated rules change no verdict on a path, in a call or in a walk", () => {
  const paths = fc.array(joined(NAMES), { minLength: 20, maxLength: 20 });
  const property = fc.property(fc.array(rule, { minLength: 1, maxLength: 5 }), paths, (given, paths) => {
    const rules = given.map((rule, i) => ({ ...rule, id: `r${i}` }));
    const [few, many] = [rules, [...UNRELATED, ...rules]].map((rules) => {
      const { verdict, readFilter } = onMac({ rules });
      const mayRead = readFilter();
      return paths.map((path) => [verdict({ kind: "read", path }), mayRead(path)]);
    });
    expect(many).toEqual(few);
  });
  fc.assert(property, { seed: 1, numRuns: 12 });
});

test("one of very many rules still refuses its path", () => {
  const { verdict, readFilter } = onMac({ rules: UNRELATED });
  expect(verdict({ kind: "read", path: "src/UN417/a" })).toBe("deny u417");
  expect(["src/a", "src/un417"].map((path) => readFilter()(path))).toEqual([true, false]);
});
