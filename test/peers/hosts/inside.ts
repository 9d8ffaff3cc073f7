// Runs inside a host's network namespace: serves the scripted model, runs the host, and prints what happened as JSON.
// A step is `[tool, arguments]`; a tool of Codex may be `namespace.name`.
// With `null`, or with no step left, the model says that it is done.
const { argv, steps, port } = await Bun.stdin.json();

const events = (list) =>
  new Response(list.map((event) => `event: ${event.type ?? "message"}\ndata: ${JSON.stringify(event)}\n\n`).join(""), {
    headers: { "content-type": "text/event-stream" },
  });

function anthropic([name, input], id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = name
    ? [
        { type: "tool_use", id: `toolu_${id}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ];
  return events([
    { type: "message_start", message: { id: `msg_${id}`, role: "assistant", model: "scripted", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function responses([name, input], id) {
  const call =
    typeof input === "string"
      ? { type: "custom_tool_call", input }
      : { type: "function_call", arguments: JSON.stringify(input) };
  const item = name
    ? { ...call, call_id: `call${id}`, name: name.split(".").at(-1), namespace: name.split(".").at(-2) }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
  return events([
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `response${id}` } },
  ]);
}

function gemini([name, args]) {
  const parts = [name ? { functionCall: { name, args } } : { text: "Done." }];
  const reply = { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] };
  return new Response(`data: ${JSON.stringify(reply)}\n\n`, { headers: { "content-type": "text/event-stream" } });
}

const WIRES = [
  [/\/messages$/, anthropic],
  [/\/responses$/, responses],
  [/:streamGenerateContent$/, gemini],
];
const requests = [];

async function fetch(request) {
  const [, wire] = WIRES.find(([path]) => path.test(new URL(request.url).pathname)) ?? [];
  if (!wire || request.method !== "POST") return new Response("", { status: 404 });
  const body = await request.json();
  // A request with no tools is the host's own, such as for a title.
  if (!body.tools?.length) return wire([], 0);
  const count = requests.push(body);
  return wire(steps[count - 1] ?? [], `${process.pid}_${count}`);
}

const server = Bun.serve({ hostname: "127.0.0.1", port, fetch, idleTimeout: 0 });
const child = Bun.spawn(argv, { stdin: "ignore", stderr: "pipe" });
const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
await Bun.write(Bun.stdout, JSON.stringify({ code, stdout, stderr, requests }));
await server.stop(true);
