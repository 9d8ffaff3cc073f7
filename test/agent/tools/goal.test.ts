import { expect, test } from "bun:test";
import { OPEN, product } from "#test/support/product.ts";

test("a goal is edited, paused, resumed and completed", async () => {
  const seen = await product().value(`const seen = [await tools.get_goal()]; ${OPEN}
    seen.push((await tools.update_goal({ action: "edit", objective: "Better" })).objective);
    for (const action of ["pause", "resume", "complete"]) seen.push((await tools.update_goal({ action })).phase);
    return [...seen, await tools.get_goal()];`);
  expect(seen).toEqual([
    null,
    "Better",
    "paused",
    "active",
    "complete",
    { objective: "Better", phase: "complete", proven: false },
  ]);
});

test("create_goal's todos start with the first in progress", async () => {
  const { all } = await product().run('await tools.create_goal({ objective: "g", todos: ["a", "b"] })');
  expect(all("todos")[0].todos).toEqual([
    { content: "a", status: "in_progress" },
    { content: "b", status: "pending" },
  ]);
});

test("updating a goal that is missing or complete points to create_goal", async () => {
  const update = (action) => `await tools.update_goal({ action: "${action}" }).catch((e) => e.message)`;
  const messages = await product().value(
    `const first = ${update("pause")}; ${OPEN}${update("complete")}; return [first, ${update("resume")}]`,
  );
  expect(messages).toEqual([expect.stringContaining("create_goal"), expect.stringContaining("create_goal")]);
});

test("a turn that blocks its goal exits 3", async () => {
  const { code, done } = await product().agent([
    { code: `${OPEN}await tools.update_goal({ action: "blocked", reason: "No access." })` },
  ]);
  expect([code, done.status, done.goal.reason]).toEqual([3, "blocked", "No access."]);
});
