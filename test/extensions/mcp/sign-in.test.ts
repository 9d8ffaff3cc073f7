// biome-ignore-all lint/suspicious/noTemplateCurlyInString: mcp.json has references of this form.
import { expect, onTestFinished, test } from "bun:test";
import { statSync } from "node:fs";
import { EXECUTABLE } from "#test/support/executable.ts";
import { until } from "#test/support/product.ts";
import { guardedSite } from "./guarded-site.ts";
import { started, withServers } from "./rig.ts";

function guarded(more = {}) {
  const site = guardedSite();
  const p = withServers(() => ({ g: { url: site.url, headers: { "X-Team": "${TEAM:-blue}" }, ...more } }));
  p.write({ "../outside/browser": `#!/bin/sh\necho "$1" > ${p.outside}/opened\n` }, 0o755);
  return { site, p, env: { BROWSER: `${p.outside}/browser` } };
}

/** Runs `mcp-login`, and does what the user's browser would. */
async function logIn({ p, env }, visit = (page) => fetch(page)) {
  const child = Bun.spawn([...EXECUTABLE, "mcp-login", "g"], {
    cwd: p.root,
    env: { ...p.env, ...env },
    stderr: "pipe",
  });
  onTestFinished(() => child.kill("SIGKILL"));
  const { value } = await child.stdout.getReader().read();
  const page = new URL(/http\S+/.exec(Buffer.from(value).toString())[0]);
  await visit(page);
  return { page, code: await child.exited, stderr: await child.stderr.text() };
}

test("a header carries a token from the environment, and a wrong one is reported", async () => {
  const { site, p } = guarded({ headers: { Authorization: "Bearer ${TOKEN}" } });
  site.access = "fixed";
  expect((await started(p, { TOKEN: "wrong" })).warnings[0]).toMatch(/HTTP 401.*mcp\.json/);
  expect(await (await started(p, { TOKEN: "fixed" })).call("who")).toStartWith("fixed");
});

test("a run that needs a sign-in says how to get one, and begins none", async () => {
  const { site, p, env } = guarded();
  expect((await p.agent([], [], { env })).stderr).toContain("Run cst-ptc mcp-login g.");
  expect([site.seen.map(({ path }) => path), p.exists("../outside/opened")]).toEqual([["/mcp"], false]);
});

test("a sign-in is kept for its owner alone, and calls side by side share one refresh", async () => {
  const g = guarded();
  const { page, code } = await logIn(g);
  expect([code, page.searchParams.get("scope"), g.p.exists("../outside/opened")]).toEqual([0, "notes", false]);
  const { call } = await started(g.p);
  expect(await call("who")).toBe("access-1 of blue");
  g.site.access = "expired";
  expect(await Promise.all([call("who"), call("who"), call("who")])).toEqual(Array(3).fill("access-2 of blue"));
  expect(await (await started(g.p)).call("who")).toBe("access-2 of blue");
  expect(statSync(`${g.p.config}/mcp-credentials`).mode & 0o777).toBe(0o600);
  expect(g.site.seen.filter(({ path, team }) => path !== "/mcp" && team)).toEqual([]);
});

test("a revoked sign-in asks for another, which a running session then uses", async () => {
  const g = guarded();
  await logIn(g);
  const { call, failure } = await started(g.p);
  Object.assign(g.site, { access: "revoked", refresh: "revoked" });
  expect(await failure("who")).toContain("mcp-login g");
  await logIn(g);
  expect(await call("who")).toBe("access-2 of blue");
});

test("a callback with another state is turned away, and a refusal saves nothing", async () => {
  const g = guarded({ oauth: { clientId: "mine" } });
  g.site.refuses = true;
  const { page, code, stderr } = await logIn(g, async (page) => {
    expect((await fetch(`${page.searchParams.get("redirect_uri")}?code=the-code&state=other`)).status).toBe(400);
    await fetch(page);
  });
  expect([code, page.searchParams.get("client_id"), g.p.exists("../config/mcp-credentials")]).toEqual([
    1,
    "mine",
    false,
  ]);
  expect(stderr).toContain("access_denied");
});

test("on a terminal, the page is opened in the browser", async () => {
  const { p, env } = guarded();
  const terminal = p.terminal(["mcp-login", "g"], { env });
  await fetch(await until(() => p.exists("../outside/opened") && p.read("../outside/opened").trim()));
  await terminal.shows(/Signed in to g/);
  expect(await terminal.exited).toBe(0);
});

test("mcp-login names the servers that it can sign in to, a plugin's too", async () => {
  const { p, site } = guarded();
  p.write({ "../config/plugins/kit/plugin.json": JSON.stringify({ mcpServers: { bundled: { url: site.url } } }) });
  expect(await p.cli(["mcp-login", "h"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Choose from g, bundled"),
  });
});
