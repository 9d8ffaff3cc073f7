import { expect, test } from "bun:test";
import { BUILTIN_TOOLS } from "#agent/tools/index.ts";
import { createGuard, createPlan } from "#guards/index.ts";
import { scratch } from "#test/support/scratch.ts";

const caller = (plan) => (name, args?) => plan.tools.find((tool) => tool.name === name).run(args);

test("the tools open and close the gate", async () => {
  const plan = createPlan();
  const call = caller(plan);
  const guard = createGuard({ workspace: scratch().root, preset: "discipline", state: plan.state });
  const after = async (name, args?) => {
    await call(name, args);
    return guard.check({ tool: "list_dir" }).decision;
  };
  expect(await after("get_goal")).toBe("deny");
  expect(await after("create_goal", { objective: "Ship" })).toBe("deny");
  expect(await after("todo_write", { todos: [{ content: "Look", status: "in_progress" }] })).toBe("allow");
  expect(await after("update_goal", { action: "pause" })).toBe("deny");
  expect(await after("update_goal", { action: "resume" })).toBe("allow");
  expect(await after("update_goal", { action: "complete" })).toBe("deny");
  await expect(call("update_goal", { action: "resume" })).rejects.toThrow("Call create_goal");
});

test("a goal keeps its check, and is complete only once that passes", async () => {
  const results = [{ exitCode: 1, output: "1 failed" }, { exitCode: 0 }];
  const call = caller(createPlan({ runCheck: async () => results.shift() }));
  await call("create_goal", { objective: "Ship", check: "make" });
  await call("create_goal", { objective: "Ship less" });
  await expect(call("update_goal", { action: "complete" })).rejects.toThrow(/`make` exited with 1.*1 failed/s);
  expect(await call("update_goal", { action: "complete" })).toMatchObject({ phase: "complete", proven: true });
});

test("a host that cannot run a check is offered none", async () => {
  await expect(caller(createPlan())("create_goal", { objective: "Ship", check: "make" })).rejects.toThrow("check");
});

test("the tools take the arguments that the agent's do", () => {
  for (const { name, parameters } of createPlan({ runCheck: async () => ({ exitCode: 0 }) }).tools) {
    const { $schema: _, ...agents } = BUILTIN_TOOLS.find((tool) => tool.name === name).input.toJSONSchema({
      io: "input",
    });
    expect(parameters).toMatchObject(agents);
  }
});
