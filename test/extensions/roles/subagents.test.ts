import { expect, test } from "bun:test";
import { join } from "node:path";
import { deleteSession } from "#log/edits.ts";
import { readTranscripts } from "#log/transcripts.ts";
import { model, product, until } from "#test/support/product.ts";
import { BASIC, caught, systemOf, task, write } from "./tasks.ts";

test("a subagent starts afresh, and only its report reaches the parent", async () => {
  const replies = [
    { code: `return await ${task({ agent: "plan" })}` },
    { text: "Looking.", code: "return 41" },
    { text: "The plan." },
  ];
  const { requests, results, all, done } = await product({ "AGENTS.md": "Use tabs." }).agent(replies);
  expect(systemOf(requests[1])).toContain('"plan" subagent');
  expect(systemOf(requests[1])).not.toMatch(/create_goal|todo_write|ask_user|task\(|write_file/);
  expect(JSON.stringify(requests[1])).toContain("Use tabs.");
  expect(JSON.stringify(requests[1])).not.toContain("Do the task.");
  expect(results.map(({ value }) => value)).toEqual(["The plan."]);
  expect([all("text").map(({ text }) => text), done.text]).toEqual([["Done."], "Done."]);
  expect(all("subagent").map(({ id, status }) => `${id} ${status}`)).toEqual(["1 running", "1 ok"]);
  expect(all("usage").map(({ subagent }) => subagent)).toEqual([undefined, 1, 1, undefined]);
});

test.each([
  ["explore", 4],
  ["general", 1],
])("of six %s subagents, %d work at once", async (agent, wanted) => {
  let open = 0;
  let most = 0;
  const child = async () => {
    most = Math.max(most, ++open);
    await until(() => most >= wanted);
    open--;
    return { text: "ok" };
  };
  const code = `return await Promise.all([1, 2, 3, 4, 5, 6].map(() => ${task({ agent })}))`;
  const { result, all } = await product().agent([{ code }, ...Array(6).fill(child)], BASIC);
  // One too many would be announced before any has ended, even if its request came late.
  expect(all("subagent").findIndex(({ status }) => status !== "running")).toBe(wanted);
  expect([result.value.length, most]).toEqual([6, wanted]);
});

test("a subagent's changes are the turn's, and undo with it", async () => {
  const place = product();
  const inner = `await ${write("a")}; await tools.run_shell({ command: "touch b" })`;
  const { result, done } = await place.agent(
    [{ code: `await ${task()}; await ${write("c")}` }, { code: inner }],
    [...BASIC, "-y"],
  );
  expect([result.changed.sort().join(), done.changed.sort().join()]).toEqual(["a,b,c", "a,b,c"]);
  await place.cli(["undo"]);
  expect(["a", "b", "c"].filter((path) => place.exists(path))).toEqual([]);
});

test("atomic takes back what a subagent did inside it", async () => {
  const place = product();
  const code = `await atomic(async () => { await ${task()}; throw new Error(await tools.read_file({ path: "a" }) + "!") })`;
  const { result } = await place.agent(
    [{ code }, { code: `await atomic(async () => { await ${write("a")} })` }],
    BASIC,
  );
  expect([result.error.message, place.exists("a")]).toEqual([expect.stringContaining("x!"), false]);
});

test("a schema gives a typed result, with one retry and no second", async () => {
  const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  const call = task({ agent: "explore", schema });
  const answers = ["seven", '```json\n{"n": 7}\n```', '{"n": "x"}', "{}"].map((text) => ({ text }));
  const { result, requests } = await product().agent([{ code: `return [await ${call}, ${caught(call)}]` }, ...answers]);
  expect(result.value).toEqual([{ n: 7 }, expect.stringMatching(/^failed: .*did not fit/)]);
  expect(requests).toHaveLength(6);
});

test("an unknown role or a broken schema is invalid, and costs no request", async () => {
  const code = `return [${caught(task({ agent: "nobody" }))}, ${caught(task({ schema: { type: "wrong" } }))}]`;
  const { result, requests } = await product().agent([{ code }]);
  expect(result.value).toEqual([
    expect.stringMatching(/^invalid: .*general, explore, plan/),
    expect.stringMatching(/^invalid: .*schema/),
  ]);
  expect(requests).toHaveLength(2);
});

test("a step limit or a provider's failure can be caught, and says what had changed", async () => {
  const place = product({ "../config/agents/brief.md": "---\nmax_steps: 1\n---" });
  const code = `return [${caught(task({ agent: "brief" }))}, ${caught(task())}]`;
  const refusal = Response.json({ error: { message: "no such thing" } }, { status: 400 });
  const { result, done } = await place.agent([{ code }, { code: `await ${write("a")}` }, refusal], BASIC);
  expect(result.value).toEqual([
    expect.stringMatching(/^failed: .*limit of 1 step.*had changed a\./),
    expect.stringMatching(/^failed: .*no such thing.*changed no file/),
  ]);
  expect(done.status).toBe("ok");
});

test("time spent in a subagent is not the program's own", async () => {
  const slow = () => Bun.sleep(1300).then(() => ({ text: "late" }));
  const { result } = await product().agent(
    [{ code: `return await ${task({ agent: "explore" })}` }, slow],
    ["--program-timeout", "1"],
  );
  expect(result.value).toBe("late");
});

test("an interrupt ends those that work, and those that wait never start", async () => {
  const code = `await Promise.all([1, 2, 3, 4, 5, 6].map(() => ${task({ agent: "explore" })}))`;
  const { flags, requests } = model([{ code }], () => new Promise(() => {}));
  const { child, ended } = product().start(["--headless", "--prompt", "Go.", "--json", ...flags]);
  await until(() => requests.length === 5);
  child.kill("SIGINT");
  const { code: exit, stdout } = await ended;
  expect([exit, requests.length, stdout.match(/"type":"subagent".*"interrupted"/g).length]).toEqual([130, 5, 4]);
});

test("transcripts are numbered on, count in the cache report, and go with the session", async () => {
  const place = product();
  const replies = [{ code: `await ${task({ agent: "explore" })}` }, { text: "Found." }];
  const [{ id }] = (await place.agent(replies)).all("session");
  await place.agent(replies, ["-c"]);
  const transcripts = readTranscripts(place.root, id);
  expect(transcripts).toMatchObject([1, 2].map((id) => ({ id, agent: "explore", description: "a job", status: "ok" })));
  expect(transcripts[0].entries).toContainEqual(expect.objectContaining({ type: "assistant", text: "Found." }));
  expect((await place.json(["cache-report"])).events[0]).toMatchObject({ requests: 6, input: 600 });
  deleteSession({ workspace: place.root, data: join(place.root, "../data") }, id);
  expect(place.exists(`.agent/sessions/${id}`)).toBe(false);
});

test("with no model, task fails with the cure", async () => {
  const { result } = await product().run(`await ${task()}`);
  expect(result.error).toMatchObject({ kind: "tool", message: expect.stringContaining("needs a model") });
});

test("under run, task uses the configured model", async () => {
  const { flags } = model([{ text: "Found." }]);
  expect(await product().value(`return await ${task({ agent: "explore" })}`, flags)).toBe("Found.");
});

test("a role's model answers for that role alone", async () => {
  const place = product({ "../config/agents/quick.md": "---\nmodel: small\nreadonly: true\n---" });
  const { requests } = await place.agent([{ code: `await ${task({ agent: "quick" })}` }]);
  expect(requests.map(({ model }) => model)).toEqual(["m", "small", "m"]);
});

test("a session and its subagents spend one token budget", async () => {
  const code = `await ${task({ agent: "explore" })}; await ${task({ agent: "explore" })}`;
  const { requests, result, done } = await product().agent([{ code }], ["--token-budget", "200"]);
  expect([requests.length, done.status]).toEqual([2, "error"]);
  expect(result.error.message).toContain("token budget");
});
