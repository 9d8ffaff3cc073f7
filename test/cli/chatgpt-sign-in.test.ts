import { expect, onTestFinished, test } from "bun:test";
import { createHash } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { product } from "../support/product.ts";

const pair = await generateKeyPair("RS256");
const stranger = await generateKeyPair("RS256");
const NO_BROWSER = { env: { BROWSER: "true" } };
const OLD_KEY = { provider: "groq", base: "https://api.groq.com/openai/v1", key: "gsk-0123456789abcdef" };

function stream(item) {
  const events = [
    { type: "response.output_item.added", output_index: 0, item },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { output: [item], usage: { input_tokens: 9, output_tokens: 2 } } },
  ];
  return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
}
const said = (text) => stream({ type: "message", id: "m", content: [{ type: "output_text", text }] });

/** OpenAI's side. Each refresh token works once, and `wrong` spoils a part of the next grant. */
function openAi(files = {}) {
  const site = { pages: [], bodies: [], revoked: [], issued: 0, access: "", refresh: "", wrong: {} };
  const refused = (error, status = 400) => Response.json({ error }, { status });
  async function tokens(form) {
    const page = site.pages.at(-1);
    const hash = createHash("sha256").update(`${form.code_verifier}`).digest("base64url");
    const granted =
      form.grant_type === "refresh_token"
        ? form.refresh_token === site.refresh
        : form.code === "granted" && hash === page.code_challenge && form.redirect_uri === page.redirect_uri;
    if (!granted || form.client_id !== "oaiapp_1" || form.resource !== base) return refused("invalid_grant");
    site.access = `access-token-number-${++site.issued}`;
    site.refresh = `refresh-token-number-${site.issued}`;
    const { key = pair.privateKey, scope = page.scope, ...claims } = site.wrong;
    const id_token = await new SignJWT({ iss: origin, aud: "oaiapp_1", sub: "user", nonce: page.nonce, ...claims })
      .setProtectedHeader({ alg: "RS256" })
      .setExpirationTime(claims.exp ?? "1h")
      .sign(key);
    return Response.json({ access_token: site.access, refresh_token: site.refresh, expires_in: 3600, id_token, scope });
  }
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      const form = async () => Object.fromEntries(new URLSearchParams(await request.text()));
      if (pathname === "/api/accounts/authorize") {
        const page = Object.fromEntries(searchParams);
        site.pages.push(page);
        return Response.redirect(`${page.redirect_uri}?code=granted&client_id=oaiapp_1&state=${page.state}`);
      }
      if (pathname === "/.well-known/jwks.json") return Response.json({ keys: [await exportJWK(pair.publicKey)] });
      if (pathname === "/api/accounts/oauth/token") return tokens(await form());
      if (pathname === "/api/accounts/oauth/revoke") return Response.json(site.revoked.push((await form()).token));
      if (request.headers.get("authorization") !== `Bearer ${site.access}`) return refused("token_expired", 401);
      if (pathname === "/v1/models") {
        const models = [
          { slug: "internal", visibility: "hide" },
          { slug: "gpt-6.2-sol", visibility: "list" },
        ];
        return Response.json({ models });
      }
      const body = await request.json();
      site.bodies.push(body);
      if (body.input.at(-1).type === "function_call_output") return said(`Done with ${site.access}.`);
      const call = { call_id: "c", name: "run_code", namespace: "agent", arguments: '{"code":"return 6*7"}' };
      return stream({ type: "function_call", id: "f", ...call });
    },
  });
  onTestFinished(() => server.stop(true));
  const { origin } = server.url;
  const base = `${origin}/v1`;
  const chatgpt = { base, wire: "responses", chatgpt_plan: true, max_tokens: 99 };
  return { site, p: product({ "../config/settings.json": JSON.stringify({ providers: { chatgpt } }), ...files }) };
}

async function answer(ui, ...steps) {
  for (const [question, text] of steps) {
    await ui.shows(question);
    ui.type(`${text}\r`);
  }
}

async function approve(ui, times = 1) {
  await ui.shows(new RegExp(`(browser ends at.*){${times}}`, "s"));
  await fetch(
    ui
      .screen()
      .match(/http:\S+\/authorize\?\S+(?=\s)/g)
      .at(-1),
  );
}

const credentials = (p) => JSON.parse(p.read("../config/credentials"));

test("a first run signs in, later runs share one renewal, and signing out revokes", async () => {
  const { site, p } = openAi();
  const ui = p.terminal(["Hello"], NO_BROWSER);
  await answer(ui, [/4\. Continue with ChatGPT.*Choose/s, "4"]);
  await approve(ui);
  await answer(ui, [/type a name/, ""]);
  await ui.shows(/Done with/);
  expect(ui.screen()).not.toContain("internal");
  expect(site.pages[0]).toMatchObject({
    client_id: "dynamic_agent_client",
    ext_agent_host_id: credentials(p).hostId,
    redirect_uri: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/auth\/callback$/),
  });
  const { tools, input, max_output_tokens } = site.bodies[1];
  expect([tools[0].type, tools[0].tools[0].name, max_output_tokens]).toEqual(["namespace", "run_code", undefined]);
  expect(input.slice(-2)).toMatchObject([{ namespace: tools[0].name }, { output: expect.stringContaining("42") }]);

  site.access = "expired";
  const runs = await Promise.all([1, 2].map(() => p.cli(["--headless", "--prompt", "Go"])));
  expect([runs.map(({ code }) => code), site.issued]).toEqual([[0, 0], 2]);
  expect(credentials(p).signIns[0].tokens.refresh).toBe(site.refresh);
  const logs = [...new Bun.Glob("**/*").scanSync(`${p.root}/.agent/sessions`)].map((f) =>
    p.read(`.agent/sessions/${f}`),
  );
  expect([/Done with/.test(logs.join()), /token-number/.test(logs.join())]).toEqual([true, false]);

  site.access = site.refresh = "revoked elsewhere";
  const refused = await p.cli(["--headless", "--prompt", "Go"]);
  expect(JSON.stringify(refused)).toMatch(/could not be renewed.*invalid_grant.*cst-ptc setup/);

  const setup = p.terminal(["setup", "-P", "chatgpt"], NO_BROWSER);
  await answer(setup, [/API base/, ""], [/4\. Sign out.*Choose/s, "4"]);
  await setup.shows(/Signed out\./);
  expect([site.revoked, credentials(p).signIns[0].tokens]).toEqual([["refresh-token-number-2"], undefined]);
  expect(JSON.stringify(await p.cli(["--headless", "--prompt", "Go"]))).toContain("not signed in with ChatGPT");
});

test("a grant that fails a check is not kept, and the next attempt reuses the client and keeps other keys", async () => {
  const { site, p } = openAi({ "../config/credentials": JSON.stringify({ version: 1, keys: [OLD_KEY] }) });
  const ui = p.terminal(["setup", "-P", "chatgpt", "-m", "gpt-6.2-sol"], NO_BROWSER);
  await answer(ui, [/API base/, ""], [/Continue with ChatGPT.*Choose/s, ""]);
  const spoilt = [
    [{ key: stranger.privateKey }, "signature"],
    [{ aud: "other" }, '"aud"'],
    [{ iss: "other" }, '"iss"'],
    [{ exp: 1 }, '"exp"'],
    [{ nonce: "other" }, "another sign-in"],
    [{ scope: "openid" }, "not allowed"],
  ];
  for (const [index, [wrong, why]] of spoilt.entries()) {
    site.wrong = wrong;
    await approve(ui, index + 1);
    await answer(ui, [new RegExp(`sign-in failed[^\n]*${why}.*Choose`, "s"), ""]);
    expect(credentials(p).signIns[0].tokens).toBeUndefined();
  }
  site.wrong = {};
  await approve(ui, spoilt.length + 1);
  expect(await ui.exited).toBe(0);
  const { client_id, agent_name_hint, ext_agent_host_id } = site.pages.at(-1);
  expect([client_id, agent_name_hint]).toEqual(["oaiapp_1", undefined]);
  expect(ext_agent_host_id).toBe(site.pages[0].ext_agent_host_id);
  expect(credentials(p)).toMatchObject({ version: 1, keys: [OLD_KEY], signIns: [{ subject: "user" }] });
});
