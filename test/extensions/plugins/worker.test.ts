import { expect, onTestFinished, test } from "bun:test";
import fc from "fast-check";
import { Launcher } from "#extensions/plugins/launch.ts";
import { PluginWorker } from "#extensions/plugins/worker.ts";
import { Frames } from "#extensions/plugins/worker-process.ts";
import { until } from "#test/support/product.ts";
import { failureOf, isAlive, never, requestsTo, rig, workerPlugin } from "./rig.ts";

/** Its tool runs the code that it is given, and by default answers with the worker's process id. */
function evaluator(worker = {}, variables = {}) {
  const answer = "return eval(params.args.code ?? 'process.pid')";
  const place = rig(workerPlugin("w", worker, answer, { tools: [{ name: "it" }] }), variables);
  const plugins = place.load();
  return { ...place, plugins, run: (code?, signal?) => plugins.call("it", { code }, signal) };
}

test("one worker serves every call, outlives an error, and ends on close", async () => {
  const { run, plugins } = evaluator();
  const [pid, ...others] = await Promise.all([run(), run(), run()]);
  expect(await failureOf(run("throw new Error('no such word')"))).toBe("The plugin w failed at tool: no such word");
  expect([...others, await run()]).toEqual([pid, pid, pid]);
  plugins.close();
  await until(() => !isAlive(pid));
});

test.each([
  ["fs.writeSync(2, 'dying'); process.exit(4)", /exited with code 4.*\ndying/],
  ["console.log('hello')", /logs belong on stderr\): hello/],
  ["send({ id: 99, result: 1 })", /answers no request/],
  ["'x'.repeat(49 * 2 ** 20)", /over 48 MiB/],
])("after %s the worker is evicted, and the call is not replayed", async (code, words) => {
  const place = evaluator();
  const pid = await place.run();
  expect(await failureOf(place.run(code))).toMatch(words);
  expect(await place.run()).not.toBe(pid);
  expect(requestsTo(place, "w")).toHaveLength(3);
  await until(() => !isAlive(pid));
});

test("a cancel ends the call in flight, and one that waits is never sent", async () => {
  const place = evaluator();
  const [first, second] = [new AbortController(), new AbortController()];
  const pid = await place.run();
  const hanging = failureOf(place.run("new Promise(() => {})", first.signal));
  const waiting = failureOf(place.run("1", second.signal));
  await until(() => requestsTo(place, "w").length === 2);
  second.abort();
  expect(await waiting).toContain("abort");
  first.abort();
  expect(await hanging).toContain("abort");
  expect(await place.run()).not.toBe(pid);
  expect(requestsTo(place, "w")).toHaveLength(3);
});

test("the time limit holds for a worker that never reads, and a vast request is not sent", async () => {
  const { place, outside } = rig();
  const launcher = new Launcher({ name: "deaf", folder: outside, manifest: {} }, place);
  const worker = new PluginWorker(launcher, { command: ["sleep", "100"], env: [] }, 0.2);
  onTestFinished(() => worker.close());
  const ask = (size) => failureOf(worker.ask({ method: "tool", params: { text: "x".repeat(size) }, signal: never }));
  expect(await ask(5e6)).toContain("did not answer in 0.2 s");
  expect(await ask(49 * 2 ** 20)).toContain("was not sent");
});

test("a worker gets only the listed variables, and no model key even so", async () => {
  const variables = { LISTED: "1", UNLISTED: "2", OPENAI_API_KEY: "3" };
  const env = await evaluator({ env: ["LISTED", "OPENAI_API_KEY"] }, variables).run("({ ...process.env })");
  expect(Object.keys(variables).filter((name) => name in env)).toEqual(["LISTED"]);
});

test("lines come out whole, wherever the stream is cut", () => {
  const property = fc.property(
    fc.array(fc.string({ unit: "binary" })),
    fc.integer({ min: 1, max: 9 }),
    (texts, size) => {
      const lines = texts.map((text) => JSON.stringify(text));
      const bytes = Buffer.from(`\ufeff${lines.join("\r\n\n")}\n`);
      const frames = new Frames();
      const read = [];
      for (let at = 0; at < bytes.length; at += size) read.push(...frames.add(bytes.subarray(at, at + size)));
      expect(read).toEqual(lines);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("an approver passes a question on, and never hears the model's", async () => {
  const place = rig(workerPlugin("w", { replaces: ["approver"] }, "return { decision: 'ask' }"));
  const approver = place.load().approver({ approve: async () => ({ answer: "tool" }), answer: async () => "blue" });
  expect(await approver.approve({ tool: "run_shell", always: {} }, never)).toEqual({ answer: "tool" });
  expect(await approver.answer("Which colour?", [], never)).toBe("blue");
  expect(requestsTo(place, "w")).toHaveLength(1);
});

test("two plugins cannot replace one part", async () => {
  const budget = (name) => workerPlugin(name, { replaces: ["budget"] }, "return { decision: 'allow' }");
  const { load, warnings } = rig({ ...budget("a"), ...budget("b") });
  expect(await failureOf(load().budget({}, never))).toContain("a and b each replace the budget");
  expect(warnings).toHaveLength(1);
});
