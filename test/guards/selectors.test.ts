import { expect, test } from "bun:test";
import fc from "fast-check";
import { Evidence } from "#guards/evidence.ts";
import { parsePolicy } from "#guards/policy/parse.ts";
import { restricted } from "#guards/policy/scopes.ts";
import { statementsOf } from "#guards/shell/programs/sql.ts";
import { command, guarded } from "../support/chain.ts";
import { lines } from "./shell/analysed.ts";

/** One rule as a user writes it, with the presets' own questions switched off. */
function withRule(fields, files = {}) {
  const g = guarded({ files, policy: parsePolicy(`lift: loss-*\nrules: [{ id: r, ${fields} }]`, "policy.yaml") });
  const expectAll = (decision, text, context = {}) => {
    const got = lines(text).map((line) => [line, g.judge(command(line), { confirm: [], ...context }).decision]);
    expect(got).toEqual(lines(text).map((line) => [line, decision]));
  };
  return { ...g, expectAll };
}

test("variables are those of the line, or else of the environment", () => {
  const g = withRule(`decision: deny, commands: aws, variables: { CST_TEST_PROFILE: "prod*" }`);
  g.expectAll(
    "deny",
    `CST_TEST_PROFILE=prod aws s3 ls
    export CST_TEST_PROFILE=Production; aws s3 ls
    env CST_TEST_PROFILE=prod timeout 5 aws s3 ls`,
  );
  g.expectAll("ask", "CST_TEST_PROFILE=$(cat name) aws s3 ls");
  g.expectAll("allow", "aws s3 ls\nCST_TEST_PROFILE=prod true; aws s3 ls");
  process.env.CST_TEST_PROFILE = "prod";
  g.expectAll("deny", "aws s3 ls");
  g.expectAll("allow", "CST_TEST_PROFILE=dev aws s3 ls");
  delete process.env.CST_TEST_PROFILE;
});

test("a flag's value is found however it is joined, and an allow needs every one to fit", () => {
  const g = withRule(`decision: deny, commands: kubectl, flags: { "-n --namespace": ["prod*", 7] }`);
  g.expectAll("deny", "kubectl -n prod get x\nkubectl get x --namespace=prod-eu\nkubectl -nprod get x\nkubectl -n=7");
  g.expectAll("ask", 'kubectl -n "$NS" get x\nkubectl get $REST');
  g.expectAll("allow", "kubectl -n dev get production\nkubectl get prod");
  const allowing = withRule("decision: allow, commands: deploy, flags: { --to: dev }");
  const verdicts = ["deploy --to dev", "deploy --to dev --to prod", "deploy"].map((line) =>
    allowing.verdict(command(line)),
  );
  expect(verdicts).toEqual(["allow r", "ask mode", "ask mode"]);
});

test("args select a tool's call by values, also inside objects and lists", () => {
  const { chain } = withRule(`decision: deny, tools: "mcp__*", args: { project.name: payroll, force: true }`);
  const decide = (args) =>
    chain.judge({ tool: "mcp__t__close", args, effects: [] }, { mode: "auto", state: {} }).decision;
  expect(decide({ project: { name: "payroll" }, force: true })).toBe("deny");
  expect(decide({ project: [{ name: "web" }, { name: "Payroll" }], force: true })).toBe("deny");
  expect([{ project: { name: "payroll" } }, { force: true }, null, "text"].map(decide)).toEqual(Array(4).fill("allow"));
});

test("after.tool wakes a rule once that tool has been called", () => {
  const g = withRule(`decision: deny, commands: git push, after: { tool: "web_*" }`);
  const state = new Evidence();
  state.noteCall(g.chain, "read_file");
  g.expectAll("allow", "git push", { state });
  state.noteCall(g.chain, "web_fetch");
  g.expectAll("deny", "git push", { state });
  expect(state.called).toEqual(["web_fetch"]);
});

test("hosts cover database clients, and URLs given to any program", () => {
  const g = withRule(`decision: deny, hosts: "*.prod.example"`);
  g.expectAll(
    "deny",
    `psql -h db.prod.example
    psql postgres://u:p@db.prod.example:5432/x
    psql "dbname=x host=db.prod.example"
    PGHOST=db.prod.example pg_dump x
    mysql --host=db.prod.example -p
    redis-cli -u redis://cache.prod.example get a
    mongosh db.prod.example/shop
    sqlcmd -S tcp:db.prod.example,1433
    flyway -url=jdbc:postgresql://db.prod.example/x migrate
    DATABASE_URL=postgres://db.prod.example/x npm run migrate
    http https://api.prod.example/users`,
  );
  g.expectAll("allow", "psql -h db.test.example\npsql -h 10.0.0.5\necho https://api.prod.example\npsql -h /run/pg");
});

test("a pattern finds SQL in any letter case, in arguments, on standard input and in a file", () => {
  for (const pattern of ["psql DROP TABLE", 'psql "DROP TABLE"', 'psql "*DROP TABLE*"']) {
    const g = withRule(`decision: deny, commands: ['${pattern}']`, { "a.sql": "select 1;\nDrop\n Table t;" });
    g.expectAll(
      "deny",
      "psql -c 'drop table t'\necho 'drop  table t' | psql\npsql <<< 'DROP table t'\npsql -f a.sql\npsql < a.sql",
    );
    expect(g.judge(command("psql <<END\ndrop table $name;\nEND")).decision).toBe("deny");
    g.expectAll("allow", "psql -c 'select 1'\necho 'drop table t' | cat");
  }
});

test("no string or comment becomes a statement, or hides the next one", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."a;'\"-/* \n", "drop table t") }), (text) => {
      const quoted = `'${text.replaceAll("'", "''")}'`;
      const comments = `/* ${text.replaceAll("/", "")} */ -- ${text.replaceAll("\n", "")}\n`;
      const [first, ...rest] = statementsOf(`select ${quoted} ${comments}; DROP VIEW v`);
      expect([first.replaceAll("''", ""), ...rest]).toEqual(["select ", "DROP VIEW v"]);
    }),
    { seed: 17 },
  );
});

test("a command counts as tested when only a passing test can lead to it", () => {
  const g = withRule("decision: deny, commands: git commit, unless: { passed: [npm test, npm run lint] }", {
    "sub/a": "",
  });
  const both = "npm run lint && npm test";
  g.expectAll(
    "allow",
    `${both} && git commit -am x
    touch a && ${both} && git add -A && git commit -m x
    npm run lint && timeout 60 npm test && git commit
    if ${both}; then git commit; fi
    ${both} || exit 1; git commit`,
  );
  g.expectAll(
    "deny",
    `npm test && git commit
    ${both}; git commit
    ${both} || git commit
    ${both} | tail && git commit
    ${both} || true && git commit
    npm run lint && ! npm test && git commit
    ${both} && touch a && git commit
    ${both} && echo "$(touch a)" && git commit
    cd sub && ${both} && git commit
    ${both} && while true; do git commit; touch a; done`,
  );
});

test("in any chain of && and || and ;, a commit passes only if it cannot run after a failed test", () => {
  const g = withRule("decision: deny, commands: git commit, unless: { passed: npm test }");
  const step = fc.tuple(fc.constantFrom("npm test", "true", "false"), fc.constantFrom("&&", "||", ";"));
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 5 }), (steps) => {
      let [runs, passed] = [true, true];
      for (const [name, operator] of steps) {
        if (runs) passed = name === "true";
        runs = operator === ";" || passed === (operator === "&&");
      }
      const line = `${steps.flat().join(" ")} git commit`;
      if (runs) expect([line, g.judge(command(line)).decision]).toEqual([line, "deny"]);
    }),
    { seed: 17 },
  );
});

test("a key that would do nothing where it stands is refused, and an untrusted file lifts nothing", () => {
  const faults = {
    "decision: deny, paths: a, variables: { A: b }": "variables narrows commands",
    "decision: deny, commands: a, flags: { context: b }": "as in --context",
    "decision: allow, subcommands: a b": "cannot allow",
    "decision: ask, commands: a, after: {}": "after needs read or tool",
  };
  for (const [fields, message] of Object.entries(faults)) expect(() => withRule(fields)).toThrow(message);
  expect(restricted({ lift: ["*"] }).lift).toBeUndefined();
  expect(guarded({ policy: { lift: ["*"] } }).verdict(command("touch .git/x"))).toBe("deny own-state");
});
