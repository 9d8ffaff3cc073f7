import { expect, test } from "bun:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { chunk, lastTold } from "../support/model.ts";
import { model, OPEN, product, until } from "../support/product.ts";

const WRITE = 'await tools.write_file({ path: "out.txt", content: "x" });';

test("the model repairs a project, and each request extends the last", async () => {
  const p = product({ "add.sh": "echo $(($1 - $2))\n" });
  const { code, done, requests, events } = await p.agent(
    [
      { text: "Looking.", code: 'return await tools.read_file({ path: "add.sh" })' },
      {
        code: `${OPEN}await tools.edit_file({ path: "add.sh", old_string: "-", new_string: "+" });
          return (await tools.run_shell({ command: "sh add.sh 2 3" })).stdout`,
      },
      { text: "Fixed." },
    ],
    ["-y"],
  );
  expect([code, done.status, done.text, done.goal.phase]).toEqual([0, "ok", "Fixed.", "active"]);
  expect(lastTold(requests[2])).toMatch(/^5\n+Changed: add.sh$/);
  expect(requests[2].messages.slice(0, requests[1].messages.length)).toEqual(requests[1].messages);
  expect(events.slice(0, 7).map(({ type }) => type)).toEqual([
    "session",
    "request",
    "text",
    "usage",
    "program",
    "call",
    "result",
  ]);
});

test("the first request offers one tool, and fits its token budget", async () => {
  const p = product({ "a.txt": "a" });
  Bun.spawnSync(["sh", "-c", "git init -q && git add . && echo more >> a.txt"], { cwd: p.root, env: p.env });
  const [{ tools, messages }] = (await p.agent([], [], { env: { CST_NO_ENVIRONMENT: "0" } })).requests;
  expect(tools.map((tool) => tool.function.name)).toEqual(["run_code"]);
  expect(messages[0].content).toMatchSnapshot();
  expect(messages[1].content).toMatch(/^Environment: .*git branch.*\nUnstaged changes so far: a.txt$/);
  expect(countTokens(messages.map(({ content }) => content).join("\n") + JSON.stringify(tools))).toBeLessThan(1611);
});

test("the line that the prompt gives opens the gate", async () => {
  const copy = ({ messages }) => ({
    code: `${messages[0].content.match(/^await tools\.create_goal.*$/m)[0]};${WRITE}`,
  });
  expect((await product().agent([copy], ["--preset", "discipline"])).result.ok).toBe(true);
});

test("a refusal that the program swallowed still reaches the model", async () => {
  const { requests } = await product().agent([{ code: `try { ${WRITE} } catch {} return "fine"` }]);
  expect(lastTold(requests[1])).toMatch(/fine\nRefused: write_file: Discipline gate/);
});

test("what was cut from a report can be read by the next program", async () => {
  const readKept = (request) => ({
    code: `return (await tools.grep({ pattern: "^needle", path: "${lastTold(request).match(/\.agent\S+txt/)[0]}" })).length`,
  });
  const { results, requests } = await product().agent([
    { code: 'const hay = "hay\\n".repeat(30000); return hay + "needle\\n" + hay' },
    readKept,
  ]);
  expect([lastTold(requests[1]).includes("needle"), results[1].value]).toEqual([false, 1]);
});

test.each([
  ["cut short", { args: JSON.stringify({ code: WRITE }).slice(0, -2), finish: "length" }, /cut off/],
  ["that is not JSON", { args: "{code: 1}" }, /valid JSON/],
  ["of an unknown tool", { name: "weather", args: "{}" }, /no tool weather.*run_code/],
])("a call %s is answered, and leaves a history that providers accept", async (_, reply, advice) => {
  const p = product();
  const { requests, code } = await p.agent([reply], ["--preset", "basic"]);
  const [asked, told] = requests[1].messages.slice(-2);
  expect([code, p.exists("out.txt"), told.tool_call_id]).toEqual([0, false, asked.tool_calls[0].id]);
  expect(JSON.parse(asked.tool_calls[0].function.arguments)).toBeObject();
  expect(told.content).toMatch(advice);
});

test("several calls in one reply run in order, and get ids if they have none", async () => {
  const call = (index) => ({
    index,
    function: { name: "run_code", arguments: JSON.stringify({ code: `return ${index}` }) },
  });
  const { requests } = await product().agent([new Response(chunk({ tool_calls: [call(0), call(1)] }, "tool_calls"))]);
  const [asked, ...told] = requests[1].messages.slice(-3);
  expect(told.map(({ content }) => content)).toEqual(["0", "1"]);
  expect(new Set(told.map((message) => message.tool_call_id))).toEqual(new Set(asked.tool_calls.map(({ id }) => id)));
  expect(told[0].tool_call_id).not.toBe(told[1].tool_call_id);
});

test("the step limit ends the turn, and names its flag", async () => {
  const { code, requests, stderr } = await product().agent([], ["--max-steps", "2"], {
    otherwise: { code: "return 1" },
  });
  expect([code, requests.length]).toEqual([1, 2]);
  expect(stderr).toMatch(/2 steps.*--max-steps/);
});

test("an answer that the output limit cut is no success", async () => {
  expect((await product().agent([{ text: "Half an", finish: "length" }])).code).toBe(1);
});

test("Ctrl+C while the model is silent exits 130", async () => {
  const { flags, requests } = model([() => new Promise(() => {})]);
  const { child, ended } = product().start(["--headless", "--prompt", "Go", "--json", ...flags]);
  await until(() => requests.length === 1);
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ code: 130, stdout: expect.stringContaining('"status":"interrupted"') });
});
