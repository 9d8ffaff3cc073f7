import { expect, test } from "bun:test";
import { PendingPrompts } from "#conversation/remote/pending-prompts.ts";

const request = { tool: "run_shell", args: {}, kind: "call", reasons: [], always: {} };

function desk() {
  const events = [];
  return { events, desk: new PendingPrompts((event) => events.push(event)), stop: new AbortController() };
}

test("an approval waits for the answer that names it, and takes one only", async () => {
  const { desk: prompts, events, stop } = desk();
  const approval = prompts.approve(request, stop.signal);
  const [{ id }] = prompts.waiting;
  expect(() => prompts.giveAnswer(id, "yes")).toThrow("No question");
  expect(() => prompts.giveApproval(id, { answer: "tool" })).toThrow("does not offer");
  prompts.giveApproval(id, { answer: "once" });
  expect(await approval).toEqual({ answer: "once" });
  expect(() => prompts.giveApproval(id, { answer: "no" })).toThrow("No approval");
  expect(events.map(({ type }) => type)).toEqual(["approval", "answered"]);
});

test("a cancelled question is withdrawn", async () => {
  const { desk: prompts, events, stop } = desk();
  const answer = prompts.answer("Which?", ["a"], stop.signal);
  stop.abort(new Error("stopped"));
  await expect(answer).rejects.toThrow("stopped");
  expect([prompts.waiting, events.at(-1).type]).toEqual([[], "answered"]);
});
