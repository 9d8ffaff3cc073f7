import { expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import { guardExtension } from "#guards/hosts/pi.ts";
import { POLICY, runExample, team } from "./team.ts";

function load(place, { extension = guardExtension(), answer = undefined } = {}) {
  const handlers = {};
  const questions = [];
  extension({ on: (name, handler) => Object.assign(handlers, { [name]: handler }) });
  const confirm = async (_title, message) => questions.push(message) && answer;
  const context = { cwd: place.root, hasUI: answer !== undefined, ui: { confirm, notify() {} } };
  return {
    questions,
    call: (toolName, input) => handlers.tool_call({ toolName, input }, context),
    ran: (toolName, input, result = {}) => handlers.tool_result({ toolName, input, ...result }, context),
  };
}
const blocked = (words) => ({ block: true, reason: expect.stringContaining(words) });

test("the documented extension blocks a denied command and leaves the rest to pi", async () => {
  const place = team();
  const pi = load(place, { extension: (await runExample("pi", place)).default });
  expect(await pi.call("bash", { command: "ls && npm publish" })).toEqual(blocked("Releases go through CI."));
  expect(await pi.call("bash", { command: "npm run build" })).toBeUndefined();
  expect(await pi.call("write", { path: "a.txt", content: "" })).toBeUndefined();
  expect(await pi.call("someone_elses_tool", {})).toBeUndefined();
});

test("an ask goes to the dialog, and is refused without one", async () => {
  const place = team();
  const deploy = (pi) => pi.call("bash", { command: "make deploy" });
  const willing = load(place, { answer: true });
  expect(await deploy(willing)).toBeUndefined();
  expect(await willing.call("bash", { command: "npm publish" })).toEqual(blocked("no-publish"));
  expect(willing.questions).toEqual([expect.stringContaining("It goes live.")]);
  expect(await deploy(load(place, { answer: false }))).toEqual(blocked("declined"));
  expect(await deploy(load(place))).toEqual(blocked("nobody can be asked"));
});

test("a path is judged as pi will open it", async () => {
  const place = team({ ".env": "KEY=1" });
  const pi = load(place);
  for (const tool of ["read", "write", "edit"]) {
    for (const path of [".env", "@.env", pathToFileURL(place.path(".env")).href]) {
      expect(await pi.call(tool, { path })).toEqual(blocked("secrets"));
    }
  }
  expect(await pi.call("ls", { path: place.outside })).toEqual(blocked("workspace-only"));
});

test("a search passes unless it would read a protected file", async () => {
  const pi = load(team({ ".env": "KEY=1", "src/a.ts": "" }));
  expect(await pi.call("grep", { pattern: "KEY", path: "src" })).toBeUndefined();
  expect(await pi.call("grep", { pattern: "KEY" })).toEqual(blocked(".env"));
});

test("arguments that cannot be read are refused", async () => {
  expect(await load(team()).call("bash", { cmd: "ls" })).toEqual(blocked('"command" must be a string'));
});

test("outcomes feed unless.passed and after.read", async () => {
  const pi = load(team());
  const commit = () => pi.call("bash", { command: "git commit -m x" });
  pi.ran("bash", { command: "npm test" }, { isError: true, structuredContent: { exit_code: 1 } });
  expect(await commit()).toEqual(blocked("test-first"));
  pi.ran("bash", { command: "npm test" }, { structuredContent: { exit_code: 0 } });
  expect(await commit()).toBeUndefined();
  expect(await pi.call("bash", { command: "curl https://example.com" })).toBeUndefined();
  pi.ran("read", { path: "customers.csv" });
  expect(await pi.call("bash", { command: "curl https://example.com" })).toEqual(blocked("no-leak"));
});

test("a broken policy blocks every call until it is repaired", async () => {
  const place = team({ ".agent/policy.yaml": "rules: 7" });
  const pi = load(place);
  expect(await pi.call("ls", {})).toEqual(blocked("policy.yaml"));
  place.write({ ".agent/policy.yaml": POLICY });
  expect(await pi.call("ls", {})).toBeUndefined();
});
