import { expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import { Context } from "@deepseek-ai/cordis";
import { createScope } from "@deepseek-ai/dsh-scope";
import SystemPrompt, { renderPrompt } from "@deepseek-ai/dsh-system-prompt";
import ToolRuntime from "@deepseek-ai/dsh-tools";
import { parse } from "yaml";
import * as plugin from "#guards/hosts/dsh.ts";
import { example, POLICY, REPOSITORY, team } from "./team.ts";

const ACTIVE = { phase: "active" };
const todos = (...statuses) => statuses.map((status) => ({ content: "A step", status }));
const SEEDED = { goal: ACTIVE, todos: todos("completed", "in_progress") };
const BOOTSTRAP = ["create_goal", "get_goal", "update_goal", "todo_write", "ask_user_question", "skill", "present"];
const WRITE = ["write", { file_path: "a.txt" }];
const bash = (command) => ["bash", { command }];

/** The real registry, scopes and prompt, with the plugin on one preset. Goals, todos and agents are stand-ins. */
async function harness(session = {}, { config = undefined, services = {}, files = {}, mode = "native" } = {}) {
  const place = team(files);
  const root = new Context();
  const preset = {};
  const agentIn = (parent) => {
    const agent = { session: { header: { cwd: place.root }, append() {} } };
    createScope(root, agent, { parent });
    return agent;
  };
  const [agent, subagent, stranger] = [agentIn(preset), agentIn(preset), agentIn({})];
  const provided = {
    agents: { roots: () => [agent, stranger] },
    goals: { get: () => session.goal },
    sessionProjections: { snapshot: () => ({ values: { todos: session.todos ?? null } }) },
    ...services,
  };
  for (const [name, service] of Object.entries(provided)) if (service) root.provide(name, service);
  await root.plugin(SystemPrompt, {});
  await root.plugin(ToolRuntime, { mode });
  for (const name of [...BOOTSTRAP, "write", "read", "bash", "str_replace_editor"]) {
    root.tools.register({
      name,
      description: name,
      parameters: { type: "object" },
      output: { schema: { type: "object" }, render: () => [{ type: "text", text: "ran" }] },
      execute: async ({ command }) => ({ exitCode: command?.includes("--fail") ? 1 : 0 }),
    });
  }
  await createScope(root, preset).ctx.plugin(plugin, config);
  return {
    subagent,
    stranger,
    /** Gives "ran", or the refusal. */
    async call([name, args = {}], caller = agent) {
      const signal = new AbortController().signal;
      const result = await root.tools.execute({ callId: "c", name, arguments: args, agent: caller, signal });
      return result.content[0].text;
    },
    prompt: async (caller = agent) => renderPrompt(await root.systemPrompt.assemble({ scope: caller, agent: caller })),
  };
}

test("an empty session is refused all but the bootstrap tools, and told what is missing", async () => {
  const { call } = await harness();
  expect(await call(WRITE)).toMatch(/^Error: Discipline gate: no goal .*; no todo list .*Then call "write"\.$/);
  expect(await call(bash("ls"))).toContain("Discipline gate");
  for (const name of BOOTSTRAP) expect(await call([name])).toBe("ran");
});

test.each([
  ["an active goal without todos", { goal: ACTIVE }, "no todo list"],
  ["todos that are all pending", { goal: ACTIVE, todos: todos("pending") }, "no todo is in_progress"],
  ["todos that are all completed", { goal: ACTIVE, todos: todos("completed") }, "every todo is completed"],
  ["a paused goal", { ...SEEDED, goal: { phase: "paused" } }, 'goal is "paused"'],
  ["a complete goal", { ...SEEDED, goal: { phase: "complete" } }, 'goal is "complete"'],
])("the gate is shut with %s", async (_, session, reason) => {
  expect(await (await harness(session)).call(WRITE)).toContain(reason);
});

test("an active goal and a todo in progress open the gate, until a new turn clears the todos", async () => {
  const session = { ...SEEDED };
  const { call } = await harness(session);
  expect([await call(WRITE), await call(bash("npm run build"))]).toEqual(["ran", "ran"]);
  session.todos = null;
  expect(await call(WRITE)).toContain("no todo list");
});

test("a subagent is exempt from the gate, but not from the rules", async () => {
  const { call, subagent } = await harness();
  expect([await call(WRITE, subagent), await call(bash("ls"), subagent)]).toEqual(["ran", "ran"]);
  expect(await call(bash("npm publish"), subagent)).toContain("Releases go through CI.");
});

test.each([
  ["both services", {}, { goals: null, sessionProjections: null }],
  ["the goal service", { todos: SEEDED.todos }, { goals: null }],
  ["the todo projection", { goal: ACTIVE }, { sessionProjections: { snapshot: () => ({ values: {} }) } }],
])("the gate does not wait for %s when absent", async (_, session, services) => {
  expect(await (await harness(session, { services })).call(WRITE)).toBe("ran");
});

test("a service that throws refuses the call", async () => {
  const get = () => {
    throw new Error("The store is down.");
  };
  expect(await (await harness(SEEDED, { services: { goals: { get } } })).call(WRITE)).toContain("The store is down.");
});

test("the prompt section gives the two lines that open the gate", async () => {
  const text = await (await harness()).prompt();
  expect(text).toContain('await tools.create_goal({ objective: "…" })\nawait tools.todo_write(');
});

test("another preset's agents get neither the guard nor the section", async () => {
  const { call, prompt, stranger } = await harness();
  expect(await call(bash("npm publish"), stranger)).toBe("ran");
  expect(await prompt(stranger)).not.toContain("Discipline");
});

test("run_code passes, and each call of its program meets the gate", async () => {
  const codeRuntime = {
    language: "typescript",
    async run({ bindings: [{ functions }] }) {
      return { logs: [], value: await functions.write(WRITE[1]).catch((error) => error.message) };
    },
  };
  const { call } = await harness({}, { mode: "code", services: { codeRuntime } });
  const text = await call(["run_code", { code: "await tools.write({})", description: "Write" }]);
  expect(text).toMatch(/^Discipline gate: .*Then call "write"/);
});

test("a check that passed inside run_code counts", async () => {
  const run = async ({ bindings: [{ functions }] }) => {
    await functions.bash({ command: "npm test" });
    return { logs: [], value: await functions.bash({ command: "git commit -m x" }) };
  };
  const { call } = await harness(SEEDED, { mode: "code", services: { codeRuntime: { language: "typescript", run } } });
  expect(JSON.parse(await call(["run_code", { code: "…", description: "Commit" }]))).toEqual({ exitCode: 0 });
});

test.each([
  [{ requireGoal: false }, { todos: SEEDED.todos }],
  [{ requireTodo: false }, { goal: ACTIVE }],
  [{ requireActiveTodo: false }, { goal: ACTIVE, todos: todos("pending") }],
  [{ bootstrapTools: ["write"] }, {}],
])("the setting %j lets a write pass", async (config, session) => {
  expect(await (await harness(session, { config })).call(WRITE)).toBe("ran");
});

test("preset and policyFiles choose the rules", async () => {
  expect(await (await harness(SEEDED, { config: { preset: "readonly" } })).call(WRITE)).toContain("Refused");
  expect(await (await harness(SEEDED, { config: { policyFiles: false } })).call(bash("make deploy"))).toBe("ran");
});

test("sectionText replaces the section, and stays text", async () => {
  const text = await (await harness({}, { config: { sectionText: "Plan {{first}}." } })).prompt();
  expect(text).toContain("Plan {{first}}.");
  expect(text).not.toContain("Discipline gate");
});

test("the documented row gives the section in Chinese", async () => {
  const [{ config }] = parse(example("DeepSeek Harness"));
  expect(await (await harness({}, { config })).prompt()).toContain("纪律闸门");
});

test.each([
  [{ requireGaol: false }, "requireGaol"],
  [{ requireTodo: "no" }, "requireTodo"],
  [{ language: "fr" }, "Choose en or zh"],
])("the wrong setting %j refuses every call, and is named", async (config, words) => {
  expect(await (await harness(SEEDED, { config })).call(WRITE)).toContain(words);
});

test("an ask goes to the harness's approvals, and is refused without them", async () => {
  const answering = (outcome) => harness(SEEDED, { services: { approval: { request: async () => outcome } } });
  const deploy = bash("make deploy");
  expect(await (await answering("allowed-once")).call(deploy)).toBe("ran");
  expect(await (await answering("allowed-once")).call(bash("npm publish"))).toContain("no-publish");
  expect(await (await answering("rejected")).call(deploy)).toContain("rejected");
  expect(await (await harness(SEEDED)).call(deploy)).toMatch(/^Error: .*It goes live/);
});

test("outcomes feed unless.passed and after.read", async () => {
  const { call } = await harness(SEEDED);
  await call(bash("npm test --fail"));
  expect(await call(bash("git commit -m x"))).toContain("test-first");
  await call(bash("npm test"));
  expect(await call(bash("git commit -m x"))).toBe("ran");
  await call(["str_replace_editor", { command: "view", path: "customers.csv" }]);
  expect(await call(bash("curl https://example.com"))).toContain("no-leak");
});

test("a read that the gate refused does not count as read", async () => {
  const session = {};
  const { call } = await harness(session);
  expect(await call(["read", { file_path: "customers.csv" }])).toContain("Discipline gate");
  Object.assign(session, SEEDED);
  expect(await call(bash("curl https://example.com"))).toBe("ran");
});

test("a broken policy refuses every call", async () => {
  const { call } = await harness(SEEDED, { files: { ".agent/policy.yaml": `${POLICY}  - 7` } });
  expect(await call(["get_goal"])).toContain("policy.yaml");
});

test("the bundle declares a Code Mode preset with the plugin, and has both titles", async () => {
  const read = (name) => fs.readFileSync(join(REPOSITORY, "guards/hosts/dsh-bundle", name), "utf8");
  const [{ insert }] = parse(read("cordis.patch.yml"), { logLevel: "error" });
  const rows = Object.fromEntries(insert[0].config.plugins.map((row) => [row.name, row]));
  expect(rows["@deepseek-ai/dsh-agent-tool-presentation"].config).toEqual({ mode: "ptc" });
  const { call } = await harness({}, { config: rows["cst-ptc/guards/dsh"].config });
  expect(await call(WRITE)).toContain("Discipline gate");
  for (const language of ["en", "zh"]) {
    expect(Object.keys(JSON.parse(read(`locale/${language}.json`)).meta)).toEqual(["title", "description"]);
  }
});
