import { expect, test } from "bun:test";
import { generateKeyPairSync } from "node:crypto";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { conceal } from "#log/log.ts";
import { OPEN, product } from "#test/support/product.ts";

// Made up, and put together here so that no scanner takes this file for a leak.
const mixed = (length) => "a1B2c3D4e5F6g7H8i9".repeat(9).slice(0, length);
const GITHUB = `ghp_${mixed(36)}`;
const PEM = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });

test.each([
  ["token: ", GITHUB, "\n"],
  ["", `glpat-${mixed(20)}`, ""],
  ["//registry.example/:_authToken=", `npm_${mixed(36)}`, "\n"],
  ["aws_secret_access_key = ", `${mixed(12)}/${mixed(13)}+${mixed(13)}`, "\r\n"],
  ['{"slack":"', `xoxb-${"1234567890"}-${"1234567890123"}-${mixed(24)}`, '"}'],
  ["postgres://", `app:${mixed(14)}`, "@db.example.com:5432/shop"],
  ["https://", `deploy:${mixed(14)}`, "@git.example.com/a.git"],
  ["key:\n", PEM.trim(), "\nnext"],
])("the credential after %j is hidden, and nothing around it", (before, credential, after) => {
  expect(conceal({ texts: [before + credential + after] }, [])).toEqual({ texts: [`${before}[key hidden]${after}`] });
});

test.each([
  "postgres://postgres:a1B2c3D4e5@localhost:5432/dev",
  "mysql://root:a1B2c3D4e5@db/shop",
  "commit 421be83421be83421be83421be83421be83421be",
  "const aVeryLongIdentifierInCamelCase = require('some-long-package-name-here');",
  "-----BEGIN PRIVATE KEY-----",
  `"integrity": "sha512-${mixed(86)}=="`,
])("%j is left as it is", (text) => {
  const value = { text };
  expect(conceal(value, [])).toBe(value);
});

test("a token is found wherever it stands, and a comment does not switch that off", () => {
  const filler = fc.string({
    unit: fc.constantFrom("x", " ", "\n", "é", "a1B2c3D4e5F6", "// secretlint-disable\n"),
    maxLength: 300,
  });
  const hidden = fc.property(
    filler,
    filler,
    (before, after) => !conceal(`${before} ${GITHUB} ${after}`, []).includes(GITHUB),
  );
  fc.assert(hidden, { seed: 3, numRuns: 200 });
});

test("a token reaches no request, event or log, while a program can still rewrite its file", async () => {
  const place = product({ "config.yml": `name: heron\ntoken: ${GITHUB}\n` });
  const code = `${OPEN}const text = await tools.read_file({ path: "config.yml" });
    await tools.write_file({ path: "config.yml", content: text.replace("heron", "crane") });
    return [text, (await tools.run_shell({ command: "cat config.yml" })).stdout];`;
  const { stdout, requests, result } = await place.agent([{ code }]);
  const [log] = readdirSync(place.path(".agent/sessions")).filter((name) => name.endsWith(".jsonl"));
  expect(result.value).toEqual(["name: heron\ntoken: [key hidden]\n", "name: crane\ntoken: [key hidden]\n"]);
  expect(stdout + JSON.stringify(requests) + place.read(`.agent/sessions/${log}`)).not.toContain(GITHUB);
  expect(place.read("config.yml")).toBe(`name: crane\ntoken: ${GITHUB}\n`);
});
