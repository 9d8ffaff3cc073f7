import { expect, test } from "bun:test";
import { model, OPEN, product, until } from "#test/support/product.ts";
import { BASIC, caught, systemOf, task, write } from "./tasks.ts";

const verdicts = (calls) => calls.map((call) => (call.ok ? "ok" : call.rule));
const subagentsCalls = ({ all }) => all("subagent_event").flatMap(({ event }) => (event.type === "call" ? event : []));

test.each([
  ["standard", "discipline"],
  ["readonly", "readonly"],
])("the %s preset holds a subagent that can change things, and no other", async (preset, rule) => {
  const code = `${caught(task())}; await ${task({ agent: "explore" })}`;
  const { calls } = await product().agent([{ code }], ["--preset", preset]);
  expect(verdicts(calls)).toEqual([rule, "ok"]);
});

test("a read-only subagent changes nothing, even with -y", async () => {
  const place = product();
  const tries = [write("a"), 'tools.run_shell({ command: "touch b" })', 'tools.memory_set({ key: "k", value: "v" })'];
  const ran = await place.agent(
    [{ code: `await ${task({ agent: "explore" })}` }, { code: `return [${tries.map(caught)}]` }],
    ["-y"],
  );
  expect(verdicts(subagentsCalls(ran))).toEqual(["readonly", "readonly", "readonly"]);
  expect([place.exists("a"), place.exists("b")]).toEqual([false, false]);
});

test("a role's tools, commands and prompt hold", async () => {
  const place = product({
    "../config/agents/critic.md": "---\ndescription: Finds faults\ntools: Read, Bash(echo:*)\n---\nBe harsh.",
  });
  const tries = [write("a"), 'tools.run_shell({ command: "touch b" })', 'tools.run_shell({ command: "echo hi" })'];
  const replies = [{ code: `await ${task({ agent: "Critic" })}` }, { code: `return [${tries.map(caught)}]` }];
  const ran = await place.agent(replies, [...BASIC, "-y"]);
  expect(systemOf(ran.requests[0])).toContain("critic: Finds faults");
  expect(systemOf(ran.requests[1])).toEndWith("Be harsh.");
  expect(verdicts(subagentsCalls(ran))).toEqual(["role", "role", "ok"]);
});

test("--protect holds for a subagent, and what it reads wakes the parent's rules", async () => {
  const place = product({ "kept.txt": "kept", "internal/a": "secret" });
  place.policy([{ id: "no-leak", decision: "deny", tools: ["list_dir"], after: { read: "internal/**" } }]);
  const inner = `await tools.read_file({ path: "internal/a" }); ${caught(write("kept.txt"))}`;
  const replies = [{ code: `${OPEN}await ${task()}; await tools.list_dir({ path: "." })` }, { code: inner }];
  const { calls } = await place.agent(replies, ["--protect", "kept.txt"]);
  expect([place.read("kept.txt"), calls.at(-1).rule]).toEqual(["kept", "no-leak"]);
});

test("the parent's staged changes are reviewed first, and a subagent's question carries its role", async () => {
  const place = product();
  const inner = `await tools.read_file({ path: "a" }); await ${write("b")}`;
  const { flags } = model([{ code: `await ${write("a")}; await ${task()}` }, { code: inner }, { text: "Wrote b." }]);
  const terminal = place.terminal([...flags, ...BASIC, "-A", "ask", "Go."]);
  await terminal.shows(/Write these changes\?[\s\S]*Allow\?/);
  terminal.type("y\r");
  await terminal.shows(/\[general\] Write these changes\?[\s\S]*Allow\?/);
  terminal.type("y\r");
  await terminal.shows(/\[general 1\] finished[\s\S]*Done\./);
  expect([place.read("a"), place.read("b")]).toEqual(["x", "x"]);
  expect(terminal.screen()).not.toContain("Wrote b.");
});

test("subagents side by side ask one question at a time", async () => {
  const place = product({ a: "1", unguarded: "2" });
  place.policy([{ id: "careful", decision: "ask", paths: ["a"] }]);
  // Reads start in order, so once the second is shown, the first is waiting for approval.
  const inner = { code: 'await Promise.all(["a", "unguarded"].map((path) => tools.read_file({ path })))' };
  const { flags, requests } = model([
    { code: `await Promise.all([1, 2].map(() => ${task({ agent: "explore" })}))` },
    inner,
    inner,
  ]);
  const terminal = place.terminal([...flags, "Go."]);
  await terminal.shows(/(\[explore \d\].*read_file.*unguarded[\s\S]*){2}/);
  await terminal.shows(/Allow\?/);
  expect(terminal.screen().match(/needs your approval/g)).toHaveLength(1);
  terminal.type("y\r");
  await terminal.shows(/(\[explore\] read_file needs your approval[\s\S]*){2}Allow\?/);
  terminal.type("n\r");
  await until(() => requests.length === 6);
});
