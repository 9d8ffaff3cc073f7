import { expect, onTestFinished, test } from "bun:test";
import { product } from "#test/support/product.ts";
import { lacks } from "#test/support/programs.ts";

const TEAM = "rules: [{ id: team, decision: deny, commands: [make] }, { id: open, decision: allow, commands: [sudo] }]";
const digest = (text) => Bun.SHA256.hash(text, "hex");
const check = async (place, line, env?) => {
  const { stdout, stderr } = await place.cli(["guard", "check", "--", line], { env });
  return stdout + stderr;
};

/** An https server on loopback, and the variable by which the product trusts its certificate. */
function policyServer(place, respond) {
  const [key, cert] = [place.path("../key.pem"), place.path("../cert.pem")];
  const names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  const kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
  Bun.spawnSync(["openssl", "req", "-x509", ...kind, ...names, "-keyout", key, "-out", cert]);
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { key: Bun.file(key), cert: Bun.file(cert) },
    fetch: respond,
  });
  onTestFinished(() => server.stop(true));
  return {
    url: `https://127.0.0.1:${server.port}/team.yaml`,
    env: { NODE_EXTRA_CA_CERTS: cert },
    stop: () => server.stop(true),
  };
}

test.skipIf(lacks("openssl"))(
  "a pinned address is fetched once, then holds offline, and loosens only with trust",
  async () => {
    const place = product();
    const { url, env, stop } = policyServer(place, () => new Response(TEAM));
    place.write({ ".agent/policy.yaml": `extends: ${url}#sha256=${digest(TEAM)}` });
    expect(await check(place, "make", env)).toMatch(/deny.*team\.yaml/s);
    await stop();
    expect(await check(place, "make")).toMatch(/deny.*team\.yaml/s);
    expect((await place.cli(["trust"])).stdout).toContain(`${url}\n    allows {"commands":["sudo"]}`);
  },
);

test.skipIf(lacks("openssl"))("nothing runs when the address fails, or holds something else", async () => {
  const place = product();
  const answers = [new Response("", { status: 503 }), new Response("rules: []")];
  const { url, env } = policyServer(place, () => answers.shift());
  place.policy(`extends: ${url}#sha256=${digest(TEAM)}`);
  const run = () => place.run("return 1", [], { env });
  expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining("HTTP 503") });
  expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining(`#sha256=${digest("rules: []")}`) });
});

test.each([
  ["https://127.0.0.1/team.yaml", "#sha256="],
  [`http://127.0.0.1/team.yaml#sha256=${digest(TEAM)}`, "https"],
  ["@team/absent", "npm install"],
  [`@team/policy#sha256=${digest("other")}`, `#sha256=${digest(TEAM)}`],
])("extends: %s is refused, with the cure", async (parent, cure) => {
  const place = product({
    "node_modules/@team/policy/policy.yaml": TEAM,
    ".agent/policy.yaml": `extends: "${parent}"`,
  });
  expect(await place.run("return 1")).toMatchObject({ code: 2, stderr: expect.stringContaining(cure) });
});

test.each(["@team/policy", `npm:@team/policy#sha256=${digest(TEAM)}`, "npm:rules/strict.yaml"])(
  "extends: %s is found in node_modules",
  async (parent) => {
    const packages = { "node_modules/@team/policy/policy.yaml": TEAM, "node_modules/rules/strict.yaml": TEAM };
    const place = product({ ...packages, ".agent/policy.yaml": `extends: "${parent}"` });
    expect(await check(place, "make")).toMatch(/deny.*team/s);
  },
);
