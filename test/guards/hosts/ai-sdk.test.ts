import { expect, test } from "bun:test";
import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { z } from "zod";
import { guardTools } from "#guards/hosts/ai-sdk.ts";
import { createGuard } from "#guards/index.ts";
import { runExample, team } from "./team.ts";

const OPTIONS = { tools: { shell: ({ line }) => [{ kind: "command", line }] } };

/** Calls `shell` with each line in turn, always under the same id, as some providers do. */
function modelCalling(...lines) {
  return new MockLanguageModelV3({
    async doGenerate() {
      const line = lines.shift();
      const call = { type: "tool-call", toolCallId: "c", toolName: "shell", input: JSON.stringify({ line }) };
      return {
        content: [line ? call : { type: "text", text: "Done." }],
        finishReason: { unified: line ? "tool-calls" : "stop" },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  });
}

function shellTool(more = {}) {
  const ran = [];
  const execute = async ({ line }) => ran.push(line) && { exitCode: 0 };
  return { ran, shell: tool({ inputSchema: z.object({ line: z.string() }), execute, ...more }) };
}

const run = (model, tools, prompt = "Go.") => generateText({ model, tools, prompt, stopWhen: stepCountIs(9) });
const requestIn = (result) => result.content.find(({ type }) => type === "tool-approval-request");
const answer = (result, approved) => [
  { role: "user", content: "Go." },
  ...result.response.messages,
  { role: "tool", content: [{ type: "tool-approval-response", approvalId: requestIn(result).approvalId, approved }] },
];

test("the documented example turns a denied call into a tool error", async () => {
  const { shell, ran } = shellTool();
  const given = { shell, generateText, model: modelCalling("npm publish") };
  const { result } = await runExample("Vercel AI SDK", team(), given, ["result"]);
  expect(result.content.find(({ type }) => type === "tool-error").error.message).toContain("Releases go through CI.");
  expect(ran).toEqual([]);
});

test.each([
  [true, ["make deploy"]],
  [false, []],
])("an ask waits for the SDK's approval (%p), which covers that call alone", async (approved, expected) => {
  team();
  const { shell, ran } = shellTool();
  const tools = guardTools({ shell }, OPTIONS);
  const model = modelCalling("make deploy", "make deploy again");
  const first = await run(model, tools);
  expect(ran).toEqual([]);
  const second = await run(model, tools, answer(first, approved));
  expect(ran).toEqual(expected);
  expect(requestIn(second)).toBeDefined();
});

test("an ask is refused when the tool is run without an approval", () => {
  team();
  const { shell } = guardTools({ shell: shellTool().shell }, OPTIONS);
  expect(() => shell.execute({ line: "make deploy" }, { toolCallId: "c" })).toThrow("nobody can be asked");
});

test("a tool's own needsApproval still counts", async () => {
  team();
  const tools = guardTools({ shell: shellTool({ needsApproval: true }).shell }, OPTIONS);
  expect(requestIn(await run(modelCalling("ls"), tools))).toBeDefined();
});

test("a passed check opens the rule that waits for it, and the model hears of the refusal before", async () => {
  team();
  const { shell, ran } = shellTool();
  const model = modelCalling("git commit -m a", "npm test", "git commit -m b");
  await run(model, guardTools({ shell }, createGuard({ ...OPTIONS, policyFiles: true, approval: "host" })));
  expect(ran).toEqual(["npm test", "git commit -m b"]);
  expect(JSON.stringify(model.doGenerateCalls[1].prompt)).toContain("Test first.");
});

test("a streaming tool still streams, and its last value is its outcome", async () => {
  team();
  async function* execute() {
    yield { running: true };
    yield { exitCode: 0 };
  }
  const tools = guardTools({ shell: shellTool({ execute }).shell }, OPTIONS);
  const { steps } = await run(modelCalling("npm test", "git commit -m x"), tools);
  expect(steps[1].toolResults[0].output).toEqual({ exitCode: 0 });
});

test("a broken policy throws at once", () => {
  team({ ".agent/policy.yaml": "rules: 7" });
  expect(() => guardTools({})).toThrow("policy.yaml");
});
