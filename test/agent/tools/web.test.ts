import { expect, test } from "bun:test";
import { product } from "#test/support/product.ts";
import { site } from "#test/system/network/site.ts";

test("a loopback host is fetched only once a rule names it, and a redirect is judged afresh", async () => {
  const { url, port, requests } = await site((response, request) => {
    if (request.url === "/hop") return response.writeHead(302, { location: `http://localhost:${port}/inner` }).end();
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>Title</h1>");
  });
  const { run, value, policy } = product();
  const get = (path) => `return (await tools.web_fetch({ url: "${url}${path}" })).text`;
  expect((await run(get("/"), ["-y"])).result.error.kind).toBe("denied");
  policy([{ id: "local", decision: "allow", hosts: ["127.0.0.1"] }]);
  expect(await value(get("/"))).toBe("# Title");
  expect((await run(get("/hop"), ["-y"])).result.error.kind).toBe("denied");
  expect(requests.map((request) => request.url)).toEqual(["/", "/hop"]);
});

test("search exists once it is set, needs approval, and keeps its key from commands", async () => {
  const found = { title: "T", url: "https://one.test/" };
  const { url, requests } = await site((response) => response.end(JSON.stringify({ results: [found] })));
  const { run, value, write } = product();
  const env = { OWN_KEY: "sesame-12345678" };
  const search = 'return await tools.web_search({ query: "a" })';
  expect((await run(search, ["-y"])).result.error.message).toContain("does not exist");
  write({ "../config/settings.json": JSON.stringify({ search: { url, keyEnv: "OWN_KEY" } }) });
  expect((await run(search, [], { env })).result.error.kind).toBe("denied");
  expect(requests).toEqual([]);
  expect(await value(search, ["-y"], { env })).toEqual([{ ...found, snippet: "" }]);
  const echo = 'return (await tools.run_shell({ command: "echo [$OWN_KEY]" })).stdout';
  expect(await value(echo, ["-y"], { env })).toBe("[]\n");
});
