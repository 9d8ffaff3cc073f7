import { expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import { jsonLines } from "#test/support/executable.ts";
import { PNG } from "#test/support/images.ts";
import { chunk, lastTold } from "#test/support/model.ts";
import { OPEN, product, until } from "#test/support/product.ts";
import { diffsOf, editor, failureOf, never, text, textOf } from "./editor.ts";

test("a turn streams its thoughts, plan, program, calls and diffs, and stdout holds only JSON-RPC", async () => {
  const p = product({ "a.txt": "one\ntwo\n", "old.txt": "old\n" });
  const code = `${OPEN}await tools.read_file({ path: "a.txt", offset: 2 });
await tools.edit_file({ path: "a.txt", old_string: "two", new_string: "2" });
await tools.write_file({ path: "new/b.txt", content: "b\\n" });
await tools.delete_file({ path: "old.txt" });
console.log("printed");`;
  const e = await editor(p, [{ reasoning: "Let me see.", text: "On it.", code }, { text: "Done." }], {
    env: { CST_CTX_TOKENS: "50000" },
  });
  const s = await e.open();
  expect(await s.prompt("Tidy up")).toBe("end_turn");

  expect(s.said("agent_thought_chunk")).toBe("Let me see.");
  expect(s.said()).toMatch(/^On it\.Done\.\s+Changed: a\.txt, new\/b\.txt, old\.txt\s+Claimed, not proven/);
  expect(new Set(s.updates("agent_message_chunk").map(({ messageId }) => messageId)).size).toBe(3);
  expect(s.updates("plan").at(-1).entries).toEqual([{ content: "Do it", status: "in_progress", priority: "medium" }]);
  expect(s.updates("session_info_update")).toMatchObject([{ title: "Tidy up" }]);
  expect(s.updates("usage_update").at(-1)).toMatchObject({ size: 50000, used: expect.any(Number) });
  expect(s.cards().map(({ title, kind, status }) => [title, kind, status])).toEqual([
    ["a step", "other", "completed"],
    ["create_goal Finish", "think", "completed"],
    ["read_file a.txt", "read", "completed"],
    ["edit_file a.txt", "edit", "completed"],
    ["write_file new/b.txt", "edit", "completed"],
    ["delete_file old.txt", "delete", "completed"],
  ]);
  expect(textOf(s.cards("run_code")[0])).toContain(`${code}\n\`\`\`\nResult:\n\`\`\`\nprinted`);
  expect(s.cards("read_file")[0].locations).toEqual([{ path: p.path("a.txt"), line: 2 }]);
  expect(s.cards().flatMap(diffsOf)).toEqual([
    { path: p.path("a.txt"), oldText: "one\ntwo\n", newText: "one\n2\n" },
    { path: p.path("new/b.txt"), oldText: null, newText: "b\n" },
    { path: p.path("old.txt"), oldText: "old\n", newText: "" },
  ]);
  expect(await e.leave()).toBe(0);
  expect(jsonLines(await e.output).every(({ jsonrpc }) => jsonrpc === "2.0")).toBe(true);
});

test("a command shows its output, its exit code and what it changed, and atomic shows what it took back", async () => {
  const p = product({ "a.txt": "old\n" });
  const code = `${OPEN}await tools.run_shell({ command: "echo new > a.txt; printf '\\\\0' > bin; echo noise; exit 3" });
await atomic(async () => { await tools.write_file({ path: "c.txt", content: "c" }); throw new Error("no good"); });`;
  const s = await (await editor(p, [{ code }], { flags: ["-y"] })).open();
  await s.prompt();
  const [command] = s.cards("run_shell");
  expect(command).toMatchObject({ kind: "execute", status: "failed" });
  expect(textOf(command)).toMatch(/Exit code 3.*no diff shown: bin/s);
  expect(diffsOf(command)).toEqual([{ path: p.path("a.txt"), oldText: "old\n", newText: "new\n" }]);
  expect(textOf(s.cards("run_code")[0])).toMatch(/Command output:\n```\nnoise.*Error:.*no good/s);
  expect(diffsOf(s.cards().at(-1))).toEqual([{ path: p.path("c.txt"), oldText: "c", newText: "" }]);
});

test("a refusal names its rule and reason, even after more calls than are shown", async () => {
  const p = product({ "a.txt": "a", ".env": "SECRET=1" });
  const code = `for (let i = 0; i < 150; i++) await tools.read_file({ path: "a.txt" });
await tools.read_file({ path: ".env" });`;
  const s = await (await editor(p, [{ code }])).open();
  await s.prompt();
  expect(s.cards("read_file")).toHaveLength(101);
  expect(s.cards().at(-1).status).toBe("failed");
  expect(textOf(s.cards().at(-1))).toMatch(/^Refused by the rule ".+" of preset basic:\d+: .env: .+/);
  expect(textOf(s.cards("run_code")[0])).toContain("50 more calls are not shown");
});

test("a subagent's calls are shown under its name, and its words are not taken for the answer", async () => {
  const p = product({ "a.txt": "a" });
  const replies = [
    { code: `${OPEN}return await tools.task({ description: "Look", prompt: "Read a.txt" });` },
    { code: 'return await tools.read_file({ path: "a.txt" });' },
    { text: "A private report." },
  ];
  const s = await (await editor(p, replies, { flags: ["-y"] })).open();
  await s.prompt();
  expect(s.cards("read_file")[0].title).toMatch(/^\[.+\] read_file a.txt$/);
  expect(s.cards().every(({ status }) => status === "completed")).toBe(true);
  expect(s.said()).not.toContain("private");
});

test("links are named, and embedded text and images reach the model", async () => {
  const p = product({ "my notes.md": "not to be sent" });
  const e = await editor(p);
  const s = await e.open();
  const uri = (name) => pathToFileURL(p.path(name)).href;
  await s.send(
    text("Compare"),
    { type: "resource_link", name: "notes", uri: uri("my notes.md") },
    text(" with "),
    { type: "resource", resource: { uri: `${uri("a.ts")}#L1:2`, text: "unsaved ``` text" } },
    text("."),
    { type: "image", mimeType: "image/png", data: PNG.toBase64() },
  );
  const [words, image] = lastTold(e.requests[0]);
  expect(words.text).toBe("Compare my notes.md with a.ts#L1:2.\n\nAttached, a.ts#L1:2:\n````\nunsaved ``` text\n````");
  expect(image.image_url.url).toBe(`data:image/png;base64,${PNG.toBase64()}`);
});

test("a prompt that cannot be sent is refused with its cure, and the session goes on", async () => {
  const e = await editor(product());
  const s = await e.open();
  const image = { type: "image", mimeType: "image/png", data: PNG.toBase64() };
  for (const [prompt, message] of [
    [[text(" \n")], "empty"],
    [[{ type: "audio", mimeType: "audio/wav", data: "" }], "cannot hold audio"],
    [[{ ...image, data: btoa("<svg/>") }], "not a PNG"],
    [Array(9).fill(image), "takes 8 images"],
    [[{ type: "resource", resource: { uri: "file:///a.bin", blob: "AAEC" } }], "neither text nor an image"],
  ])
    expect(await failureOf(s.send(...prompt))).toEqual({ code: -32602, message: expect.stringContaining(message) });
  expect([await s.prompt(), e.requests.length]).toEqual(["end_turn", 1]);
});

test("limits are stop reasons, and a provider's failure is an error with its cause", async () => {
  const replies = [
    { code: "return 1" },
    { text: "Half of", finish: "length" },
    Response.json({ error: { message: "No such key" } }, { status: 401 }),
  ];
  const s = await (await editor(product(), replies, { flags: ["--max-steps", "1"] })).open();
  expect([await s.prompt(), await s.prompt()]).toEqual(["max_turn_requests", "max_tokens"]);
  expect(await failureOf(s.prompt())).toEqual({ code: -32603, message: expect.stringContaining("401: No such key") });
  expect(await s.prompt()).toBe("end_turn");
});

test("a reply that broke off is marked as void", async () => {
  const broken = new Response(chunk({ content: "Half" }), { headers: { "content-type": "text/event-stream" } });
  const s = await (await editor(product(), [broken, { text: "Whole." }])).open();
  await s.prompt();
  expect(s.said()).toMatch(/^Half\s+The reply above broke off.*Trying again.*Whole\.$/s);
});

test("cancelling stops a command and the prompts that wait, but not the prompt sent after it", async () => {
  const p = product();
  const code = `${OPEN}await tools.run_shell({ command: "echo started; sleep 60" });`;
  const e = await editor(p, [{ code }], { flags: ["-y"] });
  const s = await e.open();
  const cut = [s.prompt("First"), s.prompt("Second")];
  await until(() => s.cards("run_code").some((card) => textOf(card).includes("Command output")));
  void s.cancel();
  const next = s.prompt("Third");
  expect(await Promise.all([...cut, next])).toEqual(["cancelled", "cancelled", "end_turn"]);
  expect([s.cards("run_code")[0].status, lastTold(e.requests[1])]).toEqual(["failed", "Third"]);
});

test("a cancel right behind its prompt stops it, and so does withdrawing the request", async () => {
  const e = await editor(product(), [never, never]);
  const s = await e.open();
  const first = s.prompt();
  void s.cancel();
  expect(await first).toBe("cancelled");
  const asked = e.requests.length;
  const stop = new AbortController();
  const params = { sessionId: s.sessionId, prompt: [text("Again")] };
  const second = e.agent.request("session/prompt", params, { cancellationSignal: stop.signal });
  await until(() => e.requests.length > asked);
  stop.abort();
  expect(await second).toEqual({ stopReason: "cancelled" });
});

test("slash commands undo, redo and prove a goal, and a path is no command", async () => {
  const p = product({ "a.txt": "old" });
  const code = `${OPEN}await tools.write_file({ path: "a.txt", content: "new" });`;
  const e = await editor(p, [{ code }]);
  const s = await e.open();
  await s.prompt('/goal Renew it --check "grep -q new a.txt"');
  expect(s.updates("available_commands_update")[0].availableCommands).toContainEqual(
    expect.objectContaining({ name: "undo" }),
  );
  expect(s.said()).toContain("Proven: your check, `grep -q new a.txt`, passed.");
  expect(s.cards("check")).toMatchObject([{ status: "completed" }]);
  expect([await s.prompt("/undo"), p.read("a.txt")]).toEqual(["end_turn", "old"]);
  p.write({ "a.txt": "mine" });
  expect([await s.prompt("/Redo"), p.read("a.txt")]).toEqual(["end_turn", "mine"]);
  expect([await s.prompt("/redo force"), p.read("a.txt")]).toEqual(["end_turn", "new"]);
  for (const command of ["/model other", "/status", "/why", "/goal", "/goal clear"]) await s.prompt(command);
  expect(s.said()).toMatch(/restored a.txt.*force goes ahead.*Using other.*200 in \(64% cached\).*goal is cleared/s);
  expect(e.requests).toHaveLength(2);
  await s.prompt("/undo/log is full");
  expect([e.requests[2].model, lastTold(e.requests[2])]).toEqual(["other", "/undo/log is full"]);
});

test("/compact summarises the history, and says so", async () => {
  const long = { text: "word ".repeat(4000) };
  const s = await (await editor(product(), [long, long, { text: "Short." }])).open();
  await s.prompt("/compact");
  expect(s.said()).toContain("Nothing was compacted.");
  for (const words of ["One", "Two", "Three", "/compact"]) await s.prompt(words);
  expect(s.said()).toContain("The history was summarised");
});

test("the usage update has the session's cost, when the price is known", async () => {
  const s = await (await editor(product(), [], { flags: ["-m", "gpt-4.1"] })).open();
  await s.prompt("One");
  const { amount } = s.updates("usage_update").at(-1).cost;
  await s.prompt("Two");
  expect(amount).toBeGreaterThan(0);
  expect(s.updates("usage_update").at(-1).cost).toEqual({ amount: 2 * amount, currency: "USD" });
});

test("a job's end starts a turn between prompts, which the editor can cancel", async () => {
  const p = product();
  const code = `await tools.run_shell({ command: "until [ -e go ]; do sleep 0.02; done", background: true })`;
  const e = await editor(p, [{ code: OPEN + code }, { text: "Waiting." }, never, { text: "Here." }]);
  const session = await e.open();
  expect(await session.prompt()).toBe("end_turn");
  await Bun.write(`${p.root}/go`, "");
  await until(() => e.requests.length === 3, "the woken turn");
  expect(lastTold(e.requests[2])).toContain("Job j1");
  await session.cancel();
  expect(await session.prompt()).toBe("end_turn");
  expect(session.said()).toMatch(/exited with 0.*Here\./s);
});
