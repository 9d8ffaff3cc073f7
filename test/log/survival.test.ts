import { expect, test } from "bun:test";
import fs from "node:fs";
import fc from "fast-check";
import { Account } from "#log/account.ts";
import { SessionLog } from "#log/log.ts";
import { parseLines } from "#log/parse.ts";
import { repair } from "#log/repair.ts";
import { EXECUTABLE } from "../support/executable.ts";
import { chunk } from "../support/model.ts";
import { model, product, until } from "../support/product.ts";
import { expectExtends, expectPaired, idOf, logOf } from "../support/sessions.ts";

const HEADLESS = ["--headless", "-y", "--preset", "basic"];
const THREE = `await tools.write_file({ path: "first", content: "1" });
await tools.run_shell({ command: "echo once >> second; sleep 20" });
await tools.write_file({ path: "third", content: "3" });`;
const ACCOUNT =
  /do not repeat:\n- write_file .*first.*\nStarted, outcome unknown.*\n- run_shell .*second.*\n.*never ran/;
const reportsOf = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content);

/** A reply whose first call is whole, and whose second never ends. */
function unfinishedReply() {
  const call = (index, text) =>
    chunk({ tool_calls: [{ index, id: `c${index}`, function: { name: "run_code", arguments: text } }] });
  const text = call(0, JSON.stringify({ code: THREE, description: "three" })) + call(1, '{"code":"ret');
  const body = new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from(text)) });
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

test.each([
  ["SIGKILL", "native-eos", { code: THREE }],
  ["SIGINT", "native-eos", { code: THREE }],
  ["SIGKILL", "native-inc", unfinishedReply],
])("after %s under %s the model learns what had finished, started and never run", async (signal, protocol, reply) => {
  const p = product();
  const { child, ended } = p.start([...HEADLESS, "--prompt", "Go", "--protocol", protocol, ...model([reply]).flags]);
  await until(() => p.exists("second"));
  child.kill(signal);
  await ended;
  const [resumed] = (await p.agent([], ["-c"])).requests;
  expectPaired(resumed);
  expect(reportsOf(resumed)[0]).toMatch(ACCOUNT);
  expectExtends((await p.agent([], ["-c"])).requests[0], resumed);
  expect([p.read("second"), p.exists("third")]).toEqual(["once\n", false]);
});

test("a change that waited for review is not said to have finished until it was written", () => {
  const account = new Account();
  const call = { type: "call", program: "p", decision: "allow", ok: true };
  account.take({ type: "start", step: 1, tool: "write_file", args: { path: "a" } });
  account.take({ ...call, step: 1, tool: "write_file", args: { path: "a" }, staged: true });
  expect(account.text()).toMatch(/^Held .*never written:\n- write_file/);
  account.take({ type: "start", step: 2, tool: "review_changes", args: {} });
  expect(account.text()).toMatch(/^Started, outcome unknown.*\n- write_file/);
  account.take({ ...call, step: 2, tool: "review_changes", args: {} });
  expect(account.text()).toMatch(/^Finished, so do not repeat:\n- write_file/);
});

test("torn and NUL-filled lines are passed over, also once they are in mid-file", async () => {
  const p = product();
  const file = p.path(logOf(idOf(await p.agent([{ text: "plums" }]))));
  for (const damage of ['{"type":"mess', "\0".repeat(5000), '{"type":"user"}\n[1]\n{"type":"tally","ti']) {
    fs.appendFileSync(file, damage);
    await p.agent([{ text: "pears" }], ["-c"]);
  }
  expect(JSON.stringify((await p.agent([], ["-c"])).requests[0])).toMatch(/plums.*pears.*pears.*pears/);
});

test("whatever bytes are lost, every call is paired, and the next open has nothing to mend", async () => {
  const p = product();
  const ran = await p.agent([{ code: "return 1" }, { code: "return 2" }, { code: "return 3" }]);
  const whole = Buffer.from(p.read(logOf(idOf(ran))).replace(/.*"type":"system".*\n/, ""));
  const open = (past) => {
    const added = [];
    const log = new SessionLog({ append: (entry) => added.push(entry) }, past);
    repair(log, past);
    return { added, messages: log.messages };
  };
  const place = fc.nat(whole.length);
  const property = fc.property(place, place, fc.nat(400), (end, hole, size) => {
    const past = parseLines(
      Buffer.from(whole)
        .fill(0, hole, Math.min(whole.length, hole + size))
        .subarray(0, end),
    );
    const { added, messages } = open(past);
    const calls = messages.flatMap((message) => message.calls ?? []);
    expect(messages.filter(({ type }) => type === "report").map(({ id }) => id)).toEqual(calls.map(({ id }) => id));
    expect(open([...past, ...added])).toEqual({ added: [], messages });
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
});

test("on a full disk no change happens unlogged, and the session opens afterwards", async () => {
  const p = product();
  const id = idOf(await p.agent([], HEADLESS));
  const blocks = Math.ceil(fs.statSync(p.path(logOf(id))).size / 512) + 12;
  const code = 'for (let i = 0; i < 99; i++) await tools.write_file({ path: "out/f" + i, content: "x" })';
  const command = [...EXECUTABLE, ...HEADLESS, "--prompt", "Fill", "-c", ...model([{ code }]).flags];
  const options = { cwd: p.root, env: p.env, stdin: "ignore", stderr: "pipe" };
  const child = Bun.spawn(["sh", "-c", `trap "" XFSZ; ulimit -f ${blocks}; exec "$@"`, "sh", ...command], options);
  expect([await child.stderr.text(), await child.exited]).toEqual([expect.stringContaining("with room in it"), 1]);

  const [resumed] = (await p.agent([], ["-c"])).requests;
  expectPaired(resumed);
  const written = fs.readdirSync(p.path("out"));
  expect(written.length).toBeLessThan(99);
  for (const name of written) expect(reportsOf(resumed)[0]).toContain(`"out/${name}"`);
});

test("a session killed at 50 seeded moments loses nothing, and runs nothing twice", async () => {
  const p = product({ ran: "" });
  const moments = fc.sample(fc.noBias(fc.integer({ min: 0, max: 1000 })), { seed: 50, numRuns: 50 });
  let programs = 0;
  const { flags, requests } = model([], () => {
    const name = `p${++programs}`;
    const append = (step) => `await tools.run_shell({ command: "echo ${name}${step} >> ran" });`;
    return { code: `${append("a")} await tools.write_file({ path: "last", content: "${name}" }); ${append("b")}` };
  });
  const args = [...HEADLESS, "--typecheck", "off", "--max-steps", "999", "-c", ...flags];
  const lines = () => p.read("ran").split("\n").filter(Boolean);
  const heard = [];
  for (const [round, moment] of moments.entries()) {
    // The last round's request or command may still be on its way, so these look for this round's own.
    const asked = () => JSON.stringify(requests.at(-1) ?? "").includes(`Round ${round}.`);
    const { child, ended } = p.start([...args, "--prompt", `Round ${round}.`]);
    // Counted from the start, the first request or the first change, so that a slow machine meets every phase too.
    if (round % 5 > 0) await until(asked);
    const first = programs;
    if (round % 5 > 1) await until(() => lines().some((line) => Number.parseInt(line.slice(1), 10) >= first));
    await Bun.sleep(moment / 12);
    child.kill("SIGKILL");
    await ended;
    expect(child.signalCode).toBe("SIGKILL");
    if (round % 5 > 0) heard.push(`Round ${round}.`);
  }

  const [last] = (await p.agent([], ["-c"])).requests;
  expectPaired(last);
  for (const request of requests) expectExtends(last, request);
  expect(last.messages.map(({ content }) => content)).toEqual(expect.arrayContaining(heard));
  expect(new Set(lines()).size).toBe(lines().length);
  for (const line of lines()) {
    const at = last.messages.findIndex(({ tool_calls }) => JSON.stringify(tool_calls ?? "").includes(` ${line} `));
    const report = last.messages[at + 1].content;
    expect([at > 0, report.includes("interrupted") ? report.includes(` ${line} `) : true]).toEqual([true, true]);
  }
  expect(reportsOf(last).filter((report) => report.includes("outcome unknown")).length).toBeGreaterThan(0);
}, 120_000);
