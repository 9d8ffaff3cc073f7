import { expect, test } from "bun:test";
import { Hono } from "hono";
import { guardMiddleware } from "#guards/hosts/hono.ts";
import { runExample, team } from "./team.ts";

const post = (app, body) =>
  app.request("/call", { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) });
const bash = (command) => ({ tool: "run_shell", args: { command } });
const serve = (options, handler = (c) => c.json({ exitCode: 0 })) =>
  new Hono().post("/call", guardMiddleware(options), handler);

test("the documented route runs what is allowed, and answers 403 to the rest", async () => {
  const ran = [];
  const runTool = async ({ args }) => ran.push(args.command);
  const { app } = await runExample("Hono", team(), { Hono, runTool }, ["app"]);
  expect((await post(app, bash("ls"))).status).toBe(200);
  const denied = await post(app, bash("npm publish"));
  expect(denied.status).toBe(403);
  expect(await denied.json()).toMatchObject({ decision: "deny", rule: "no-publish" });
  expect(await (await post(app, bash("touch a"))).json()).toMatchObject({ decision: "ask", rule: "mode" });
  expect(ran).toEqual(["ls"]);
});

test.each(["", "{", "[]", "null", '{"tool": 7}'])("the body %p gets 400, with an example", async (body) => {
  team();
  const response = await post(serve(), body);
  expect(response.status).toBe(400);
  expect((await response.json()).error).toContain('"tool"');
});

test("an ask goes to the ask function, and a deny never does", async () => {
  team();
  const app = serve({ ask: (_verdict, call) => !call.args.command.includes("prod") });
  expect((await post(app, bash("make deploy"))).status).toBe(200);
  expect((await post(app, bash("make deploy prod"))).status).toBe(403);
  expect((await post(app, bash("npm publish"))).status).toBe(403);
});

test("the route's answer feeds unless.passed, and a client's claim does not", async () => {
  team();
  const app = serve({ approval: "host" });
  expect((await post(app, { ...bash("git commit -m x"), state: { passed: ["npm test"] } })).status).toBe(403);
  expect(await (await post(app, bash("npm test"))).json()).toEqual({ exitCode: 0 });
  expect((await post(app, bash("git commit -m x"))).status).toBe(200);
});

test("a route that fails has passed nothing", async () => {
  team();
  const app = serve({ approval: "host" }, (c) => c.json({ exitCode: 0 }, 500));
  await post(app, bash("npm test"));
  expect((await post(app, bash("git commit -m x"))).status).toBe(403);
});

test("call reads a request of another shape", async () => {
  team();
  const app = serve({ call: async (c) => bash(await c.req.text()) });
  expect((await post(app, "ls")).status).toBe(200);
  expect((await post(app, "npm publish")).status).toBe(403);
});
