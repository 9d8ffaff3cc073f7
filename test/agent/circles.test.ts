import { expect, test } from "bun:test";
import { talking } from "../conversation/talking.ts";

const GOAL = `await tools.create_goal({ objective: "g", todos: ["a"] });`;
const times = (count, make) => Array.from({ length: count }, (_, i) => ({ code: make(i) }));
const sh = (command) => `await tools.run_shell({ command: ${JSON.stringify(command)} })`;

test.each([
  ["the same call, however it is written", (i) => `// try ${i}\nreturn await tools.list_dir({ path: "." })`, 9],
  ["two programs in turn", (i) => `return ${i % 2}`, 10],
  ["a failing command whose output varies", (i) => `return [${i}, ${sh("ls missing")}]`, 10],
  ["an edit and its reversal", (i) => `${GOAL} await tools.write_file({ path: "a", content: "${i % 2}" })`, 10],
])("%s is a circle: the model is advised once, then stopped", async (_name, program, requests) => {
  const t = await talking(times(20, program), { files: { b: "" } });
  await t.say("go");
  expect(t.requests.length).toBeWithin(requests, requests + 2);
  expect(t.told().match(/You are going in circles/g)).toHaveLength(1);
  expect(t.all("done")[0]).toMatchObject({ status: "error", error: expect.stringContaining("went in circles") });
});

test.each([
  ["new results, past thirty steps", 40, (i) => `return ${i}`],
  ["one program that works through a list", 12, () => "state.next = (state.next ?? 0) + 1"],
  ["polling", 12, () => `return ${sh("sleep 0; ls missing")}`],
  [
    "a failing command after each edit",
    12,
    (i) => `${GOAL} await tools.write_file({ path: "a", content: "${i}" }); return ${sh("ls missing")}`,
  ],
])("%s is no circle", async (_name, count, program) => {
  const t = await talking(times(count, program));
  await t.say("go");
  expect(t.all("done")[0].status).toBe("ok");
  expect(t.told()).not.toContain("in circles");
});
