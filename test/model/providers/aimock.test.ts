// Our requests, as read by a mock that others wrote.
import { expect, onTestFinished, test } from "bun:test";
import { LLMock } from "@copilotkit/aimock";
import { KEY } from "#test/support/model.ts";
import { product } from "#test/support/product.ts";

test.each([
  ["chat", "gpt-5"],
  ["responses", "gpt-5"],
  ["anthropic", "claude-sonnet-4-6"],
])("a turn with a program works on the %s wire", async (wire, model) => {
  const mock = new LLMock({ port: 0, host: "127.0.0.1", strict: true });
  const call = { name: "run_code", arguments: JSON.stringify({ code: "return 6 * 7", description: "multiply" }) };
  const told = ({ messages }) => messages.find(({ role }) => role === "tool");
  mock.on({ predicate: (request) => /42/.test(told(request)?.content) }, { content: "It is 42." });
  mock.on({ userMessage: "Multiply", toolName: "run_code" }, { reasoning: "Use a program.", toolCalls: [call] });
  const base = `${await mock.start()}/v1`;
  onTestFinished(() => mock.stop());

  const flags = ["--wire", wire, "--api-base", base, "--api-key", KEY, "-m", model];
  const ran = await product().json(["--headless", "--prompt", "Multiply.", ...flags]);
  expect([ran.done.text, ran.result?.value, ran.all("retry")]).toEqual(["It is 42.", 42, []]);
  const { body } = mock.getLastRequest();
  expect(body.messages[0].role).toBe("system");
  expect(told(body).tool_call_id).toBe(body.messages.find((message) => message.tool_calls).tool_calls[0].id);
});
