import { expect, test } from "bun:test";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { resolvePath } from "#guards/path-effects.ts";
import { RuleEvaluation } from "#guards/rule-evaluation.ts";
import { guarded } from "../support/chain.ts";

const NAMES = ["a", "b", "c", "d", "x.key", "x.pub", ".env", "node_modules"];
const PIECES = [...NAMES.slice(0, 2), "*", "**", "a*", "*.key", "{a,b}", "{,b}", "[ab]", ".", "..", "~"];

const pattern = fc
  .tuple(
    fc.constantFrom("", "", "/", "!"),
    fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }),
    fc.constantFrom("", "", "/"),
  )
  .map(([start, pieces, end]) => start + pieces.join("/") + end);
const rule = fc.record({
  id: fc.constant("mine"),
  decision: fc.constantFrom("allow", "ask", "deny", "deny"),
  default: fc.boolean(),
  paths: fc.array(pattern, { minLength: 1, maxLength: 2 }),
  except: fc.array(pattern, { maxLength: 1 }),
});
const path = fc.tuple(
  fc.array(fc.constantFrom("a", "b", "c", "c", "d", "link", "out", ".env", "node_modules", ".."), { maxLength: 3 }),
  fc.constantFrom(...NAMES),
  fc.boolean(),
);

test("the verdicts that a walker's filter reuses are those that each path would get alone", () => {
  const g = guarded({ files: { "a/b/c": "", "c/d": "" } });
  g.link("a/b", "link");
  g.link("..", "out");
  const context = { mode: "auto", state: {} };
  const agrees = (rules, paths) => {
    const chain = g.chain.with({ origin: "mine", policy: { rules } });
    const mayRead = chain.readFilter("glob", context);
    const evaluation = new RuleEvaluation(chain.rules.forTool("glob"), [], context, g.root);
    for (const [folders, name, folder] of paths) {
      // As a walk comes to it: by way of each folder, and after a neighbour.
      for (let depth = 0; depth <= folders.length; depth++) mayRead(join(g.root, ...folders.slice(0, depth), "z"));
      const given = join(g.root, ...folders, name);
      const effect = resolvePath("read", given, { machine: chain.layout.machine, cwd: g.root });
      const alone = evaluation.byRules({ ...effect, folder })?.decision ?? "allow";
      expect([given, mayRead(given, folder)]).toEqual([given, alone === "allow"]);
      const isInLink = folders.at(-1) === "link" || folders.includes("out") || folders.includes("..");
      if (!mayRead.isSignificant(name) && !isInLink) expect(mayRead(dirname(given), true)).toBe(alone === "allow");
    }
  };
  const paths = fc.array(path, { minLength: 30, maxLength: 30 });
  fc.assert(fc.property(fc.array(rule, { maxLength: 2 }), paths, agrees), { seed: 1, numRuns: 300 });
});

test("a root and a file that the session made are told from their neighbours", () => {
  const rules = [{ id: "kept", decision: "deny", paths: ["old/**"], intact: true }];
  const g = guarded({ files: { "../notes": "" }, policy: { roots: ["../notes"], rules } });
  const mayRead = g.chain.readFilter("glob", { mode: "auto", state: { made: [join(g.root, "old/b")] } });
  const verdicts = ["../other", "../notes", "old/a", "old/b"].map((name) => mayRead(join(g.root, name)));
  expect(verdicts).toEqual([false, true, false, true]);
});
