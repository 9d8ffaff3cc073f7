// A whole agent, with two tools, whose every call passes the guard. It speaks Chat Completions:
//   API_BASE=https://…/v1 API_KEY=… MODEL=… node agent.mjs "Fix the typo in README.md"
import { readFile, writeFile } from "node:fs/promises";
import { createGuard } from "cst-ptc/guards";

const MOST_STEPS = 20;
const { API_BASE, API_KEY, MODEL } = process.env;
const prompt = process.argv[2];
if (!API_BASE || !MODEL || !prompt) throw new Error("Set API_BASE, API_KEY and MODEL, and give a prompt.");

const TOOLS = {
  show: { inputs: ["path"], run: ({ path }) => readFile(path, "utf8") },
  save: { inputs: ["path", "text"], run: ({ path, text }) => writeFile(path, text).then(() => "Saved.") },
};

const guard = createGuard({
  // The same policy files as cst-ptc itself reads, such as .agent/policy.yaml.
  policyFiles: true,
  // Rules are about effects, so the guard must be told those of each tool.
  tools: {
    show: ({ path }) => [{ kind: "read", path }],
    save: ({ path }) => [{ kind: "write", path }],
  },
});
for (const notice of guard.notices) console.error(notice);

async function perform({ name, arguments: json }) {
  const call = { tool: name, args: JSON.parse(json) };
  const { decision, rule, reason } = guard.check(call);
  // Nobody is here to answer an "ask", so that is a refusal too.
  if (decision !== "allow") return `Refused by ${rule}: ${reason}`;
  const result = await TOOLS[name].run(call.args);
  guard.record(call, { ok: true });
  return result;
}

async function askModel(messages) {
  const tools = Object.entries(TOOLS).map(([name, { inputs }]) => {
    const properties = Object.fromEntries(inputs.map((input) => [input, { type: "string" }]));
    return { type: "function", function: { name, parameters: { type: "object", properties, required: inputs } } };
  });
  const response = await fetch(`${API_BASE}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${API_KEY}` },
    body: JSON.stringify({ model: MODEL, messages, tools }),
  });
  if (!response.ok) throw new Error(`The provider answered ${response.status}: ${await response.text()}`);
  return (await response.json()).choices[0].message;
}

async function answer(messages) {
  for (let step = 0; step < MOST_STEPS; step++) {
    const reply = await askModel(messages);
    if (!reply.tool_calls?.length) return reply.content;
    messages.push(reply);
    for (const call of reply.tool_calls) {
      const content = await perform(call.function).catch((error) => `Failed: ${error.message}`);
      messages.push({ role: "tool", tool_call_id: call.id, content });
    }
  }
  throw new Error(`There was no answer after ${MOST_STEPS} steps.`);
}

console.log(await answer([{ role: "user", content: prompt }]));
