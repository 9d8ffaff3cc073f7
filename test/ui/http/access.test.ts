import { expect, test } from "bun:test";
import { request } from "node:http";
import fc from "fast-check";
import { product } from "#test/support/product.ts";
import { hostName } from "#ui/http/access.ts";
import { listening, ran, served, shell } from "./served.ts";

const TOKEN = "a-token-of-my-own-0123";
const statusWith = async (server, headers) =>
  (await server.call("GET", "/openapi.json", undefined, { headers })).status;

test("only the token, the server's own name and its own origin get in", async () => {
  const server = await served();
  expect(server.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{43}\n$/);
  const cases = [
    [{}, 200],
    [{ authorization: `bearer ${server.token}` }, 200],
    [{ origin: server.origin }, 200],
    [{ host: "LOCALHOST:9000", origin: "http://localhost:9000" }, 200],
    [{ authorization: "" }, 401],
    [{ authorization: `Bearer ${server.token}x` }, 401],
    [{ authorization: server.token }, 401],
    [{ origin: "https://other.example" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
    [{ host: "other.example" }, 403],
    [{ host: "localhost.other.example" }, 403],
  ];
  for (const [headers, status] of cases)
    expect([headers, await statusWith(server, headers)]).toEqual([headers, status]);
  expect((await fetch(server.origin)).status).toBe(200);
  expect((await fetch(server.origin, { headers: { host: "other.example" } })).status).toBe(403);
});

test("a host name is never read out of the middle of a header", () => {
  const parts = fc.constantFrom("localhost", "other.example", "@", "/", ":", "80", "#", "?", "\\", " ", ".", "[", "]");
  const reads = (pieces) => {
    const host = pieces.join("");
    expect(hostName(host) === "localhost" && !/^localhost(:\d*)?$/.test(host)).toBe(false);
  };
  fc.assert(fc.property(fc.array(parts, { maxLength: 5 }), reads), { seed: 1, numRuns: 2000 });
});

test("a wrong body is refused with its cause, and starts nothing", async () => {
  const server = await served();
  const { path, read } = await server.session();
  const cases = [
    [{ text: 5 }, 400, /^text: /],
    [{ text: " " }, 400, /give some text/],
    [{ text: "Hi", imgs: [] }, 400, /imgs/],
    ["{", 400, /not JSON/],
    [{ text: "Hi", images: [{ name: "a.png", data: "***" }] }, 400, /a\.png is not Base64/],
    [{ text: "Hi", images: [{ name: "a.png", data: btoa("words") }] }, 400, /not a PNG/],
    [{ text: "x".repeat(33 * 2 ** 20) }, 413, /over 32 MB/],
  ];
  for (const [body, status, error] of cases) {
    const response = await server.call("POST", `${path}/messages`, body);
    expect([response.status, await response.json()]).toEqual([status, { error: expect.stringMatching(error) }]);
  }
  const form = await server.call("POST", `${path}/messages`, "text=Hi", { headers: { "content-type": "text/plain" } });
  expect([form.status, (await form.json()).error]).toEqual([400, expect.stringContaining("not JSON")]);
  expect((await read()).past).toEqual([]);
  for (const unknown of ["/nothing", "/sessions/nope", "/sessions/..%2F..%2Fx"]) {
    expect((await server.call("GET", unknown)).status).toBe(404);
  }
});

test("a request that is marked as JSON and has no body counts as empty", async () => {
  const { call } = await served();
  const post = (path) => call("POST", path, undefined, { headers: { "content-type": "application/json" } });
  const { id } = await (await post("/sessions")).json();
  expect(await (await post(`/sessions/${id}/undo`)).json()).toEqual({ status: "nothing" });
  expect((await post(`/sessions/${id}/messages`)).status).toBe(400);
});

test("JSON is read whatever it is marked as, and a blank body is no body", async () => {
  const { call, json, origin, token } = await served();
  for (const type of ["text/plain", "application/x-www-form-urlencoded", "multipart/form-data"]) {
    const made = await call("POST", "/sessions", '\ufeff{"title": "Café"}\r\n', { headers: { "content-type": type } });
    expect((await json("GET", `/sessions/${(await made.json()).id}`)).status.title).toBe("Café");
  }
  expect((await call("POST", "/sessions", "\n")).status).toBe(200);
  const chunked = await new Promise((resolve) => {
    const headers = { authorization: `Bearer ${token}`, "transfer-encoding": "chunked" };
    request(`${origin}/api/sessions`, { method: "POST", headers }, resolve).end();
  });
  expect(chunked.statusCode).toBe(200);
  expect((await json("POST", "/check", '\ufeff{"tool": "read_file", "args": {"path": ".env"}}')).rule).toBe("secrets");
});

test("with the same flags, serve judges a call as guard check does", async () => {
  const place = product();
  const call = { tool: "write_file", args: { path: "a" }, state: { goal: null, todos: [] } };
  for (const flags of [[], ["--preset", "standard"], ["-A", "ask"]]) {
    const { stdout } = await place.cli(["guard", "check", ...flags], { stdin: JSON.stringify(call) });
    const server = await listening(place, ["serve", ...flags]);
    expect(await server.json("POST", "/check", call)).toEqual(JSON.parse(stdout));
  }
});

test("a fixed token is not printed, and no command inherits it", async () => {
  const server = await served({ env: { CST_SERVE_TOKEN: TOKEN, COPY: `Bearer ${TOKEN}`, KEPT: "yes" } });
  expect(server.address).toBe(`${server.origin}/\n`);
  const { result } = await ran(await server.session(), `return (${shell("printenv")}).stdout`);
  expect(result.value).toContain("KEPT=yes");
  expect(result.value).not.toContain(TOKEN);
});

test("the OpenAPI document names every route", async () => {
  const { paths, components } = await (await served()).json("GET", "/openapi.json");
  const routes = ["events", "undo", "redo", "messages", "programs", "steer", "cancel", "commands"];
  const ofSession = [...routes, "approvals/{prompt}", "questions/{prompt}"].map((name) => `/api/sessions/{id}/${name}`);
  const others = ["/health", "/api/sessions", "/api/sessions/{id}", "/api/check", "/api/trial"];
  expect(Object.keys(paths).sort()).toEqual([...ofSession, ...others].sort());
  expect(components.schemas.Message.required).toEqual(["text"]);
});

test("copies of guard serve share a token, answer alike, and hold no sessions", async () => {
  const place = product();
  place.policy([{ id: "no-push", decision: "deny", commands: ["git push"] }]);
  const start = () => listening(place, ["guard", "serve", "--allow-host", "Guard.Example"], { CST_SERVE_TOKEN: TOKEN });
  const [one, two] = await Promise.all([start(), start()]);
  const call = { tool: "run_shell", args: { command: "git push" } };
  const printed = JSON.parse((await place.cli(["guard", "check"], { stdin: JSON.stringify(call) })).stdout);
  expect(printed.rule).toBe("no-push");
  expect([await one.json("POST", "/check", call), await two.json("POST", "/check", call)]).toEqual([printed, printed]);

  const wrong = await one.call("POST", "/check", { args: {} });
  expect([wrong.status, (await wrong.json()).decision]).toEqual([400, "deny"]);
  expect(await statusWith(one, { host: "guard.example", origin: "https://guard.example" })).toBe(200);
  expect((await one.call("POST", "/sessions")).status).toBe(404);
  const health = await fetch(`${one.origin}/health`, { headers: { host: "any.example" } });
  expect((await health.json()).status).toBe("ok");
  one.child.kill("SIGTERM");
  expect(await one.child.exited).toBe(0);
  expect(place.exists(".agent")).toBe(false);
});

test("a wrong start is exit 2, with the cure", async () => {
  const place = product();
  const { port } = await listening(place, ["guard", "serve"]);
  const cases = [
    [["--port", port], {}, /port is in use.*--port/],
    [["--port", "http"], {}, /--port cannot be "http"/],
    [["8080"], {}, /use --port/],
    [["--allow-host", "https://a.example/"], {}, /no scheme or path/],
    [["--runners", "0"], {}, /--runners cannot be/],
    [[], { CST_SERVE_TOKEN: "short" }, /16 or more/],
  ];
  for (const [args, env, error] of cases) {
    expect(await place.cli(["serve", ...args], { env })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(error),
    });
  }
});
