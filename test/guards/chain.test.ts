import { expect, test } from "bun:test";
import fc from "fast-check";
import { GuardChain } from "#guards/chain.ts";
import { command, guarded, read, remove, write } from "../support/chain.ts";

const withRules = (rules, more = {}) => guarded({ policy: { rules }, ...more });

test("the mode decides where no rule speaks", () => {
  const g = guarded();
  const row = (mode) => [read("a"), write("a"), command("make")].map((effect) => g.judge(effect, { mode }).decision);
  expect([row("ask"), row("auto"), row("yolo")]).toEqual([
    ["allow", "ask", "ask"],
    ["allow", "allow", "ask"],
    ["allow", "allow", "allow"],
  ]);
});

test("a call gets the strictest verdict of its effects, with the rule, its origin and the path", () => {
  const g = withRules([{ id: "payroll", decision: "deny", paths: ["private/**"], reason: "Off limits.", line: 7 }]);
  expect(g.judge([write("a"), read("private/pay.csv"), command("make")])).toMatchObject({
    decision: "deny",
    rule: "payroll",
    origin: "user:7",
    reason: "private/pay.csv: Off limits.",
  });
});

test("an allow lifts a default for the path it names, and no other", () => {
  const g = withRules([{ id: "mine", decision: "allow", paths: [".env.test", "../outside/docs/**", "src/**"] }], {
    files: { "src/a": "" },
  });
  g.link(g.outside, "src/door");
  expect(
    [".env.test", "../outside/docs/a", ".env", "../outside/a", "src/door/a"].map((path) => g.verdict(read(path))),
  ).toEqual(["allow mine", "allow mine", "deny secrets", "deny workspace-only", "deny workspace-only"]);
});

test("an ask neither softens a default's refusal nor yields to yolo", () => {
  const g = withRules([{ id: "careful", decision: "ask", paths: [".env", "a"] }]);
  expect([g.verdict(read(".env")), g.verdict(read("a"), { mode: "yolo" })]).toEqual(["deny secrets", "ask careful"]);
});

test("yolo answers a default's question", () => {
  const g = withRules([{ id: "soft", decision: "ask", default: true, paths: ["a"] }]);
  expect([g.verdict(read("a")), g.verdict(read("a"), { mode: "yolo" })]).toEqual(["ask soft", "allow mode"]);
});

test("a tool's refusal covers its whole call, and its allow answers only the mode", () => {
  const g = withRules([
    { id: "no", decision: "deny", tools: ["mcp__*__delete"] },
    { id: "yes", decision: "allow", tools: ["write_file"] },
  ]);
  const writing = { tool: "write_file", mode: "ask" };
  expect([
    g.verdict([], { tool: "mcp__db__delete" }),
    g.verdict(write("a"), writing),
    g.verdict(write(".env"), writing),
  ]).toEqual(["deny no", "allow yes", "deny secrets"]);
});

test("kinds of access are told apart", () => {
  const g = withRules([{ id: "frozen", decision: "deny", paths: ["db/**"], access: ["modify", "delete"] }], {
    files: { "db/1.sql": "" },
  });
  const effects = [read("db/1.sql"), write("db/2.sql"), write("db/1.sql"), remove("db/1.sql")];
  expect(effects.map((effect) => g.judge(effect).decision)).toEqual(["allow", "allow", "deny", "deny"]);
});

test("deleting or moving a folder counts for what is in it", () => {
  const g = withRules([{ id: "keep", decision: "deny", paths: ["*.sql", "out/final/**"] }], {
    files: { "app/db/1.sql": "", "draft/final/a": "", "plain/a": "" },
  });
  const move = (from, to) => command(`mv ${from} ${to}`);
  const effects = [remove("app"), move("app", "x"), move("draft", "out"), move("plain", "out")];
  expect(effects.map((effect) => g.judge(effect, { mode: "yolo" }).decision)).toEqual([
    "deny",
    "deny",
    "deny",
    "allow",
  ]);
});

test("a guard can tighten but not loosen, and one that throws denies", () => {
  const saying = (decision) => guarded({ guards: [() => ({ decision, rule: "mine", reason: "" })] });
  expect(saying("ask").verdict(read("a"), { mode: "yolo" })).toBe("ask mine");
  expect(saying("allow").verdict(read(".env"))).toBe("deny secrets");
  const broken = guarded({ guards: [() => JSON.parse("{")] });
  expect(broken.verdict(read("a"), { mode: "yolo" })).toBe("deny guard-error");
});

test("a walker's filter agrees with the verdict on each path, also under a linked folder", () => {
  const g = withRules([{ id: "payroll", decision: "deny", paths: ["private/**"] }], { files: { "private/a": "" } });
  g.link("private", "alias");
  const mayRead = g.chain.readFilter("glob", { mode: "auto", state: {} });
  expect(["a", "private", "private/a", "alias/a", "x/.env"].map((path) => mayRead(path))).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
});

test("no rule that is added, in any order, lifts a refusal", () => {
  const name = fc.constantFrom("a", "b", "*", "**");
  const rule = fc.record({
    id: fc.constant("other"),
    decision: fc.constantFrom("allow", "ask", "deny", "warn"),
    default: fc.boolean(),
    paths: fc.array(
      fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/")),
      { minLength: 1 },
    ),
  });
  const mode = fc.constantFrom("ask", "auto", "yolo");
  const property = fc.property(fc.array(rule), fc.array(rule), mode, (before, after, mode) => {
    const g = withRules([...before, { id: "no", decision: "deny", paths: ["a/b"] }, ...after]);
    expect(g.judge(read("a/b"), { mode }).decision).toBe("deny");
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("the index of rules never leaves out one that matches", () => {
  const piece = fc.constantFrom(
    "abc",
    "def",
    "*",
    "**",
    "/",
    "/",
    "?",
    "[ab]",
    "{abc,x}",
    "..",
    ".",
    "~",
    "$TMP",
    "!",
    "\\",
  );
  const pattern = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(""));
  const paths = ["abc", "def/abc", "abcdef/x", "x/adef", "../abc", "../home/abc", "../tmp/def", "/abc/def", "."];
  const g = guarded();
  const effects = paths.flatMap((path) => g.judge(read(path)).effects);
  const property = fc.property(pattern, (pattern) => {
    const rules = [{ id: "it", decision: "deny", paths: [pattern] }];
    const index = new GuardChain([{ origin: "", policy: { rules } }], g.chain.layout).rules.forTool("any");
    expect(effects.filter((effect) => index.all[0].covers(effect) && index.candidates(effect).length === 0)).toEqual(
      [],
    );
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
