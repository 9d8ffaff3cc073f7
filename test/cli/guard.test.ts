import { expect, test } from "bun:test";
import { parse } from "yaml";
import { z } from "zod";
import { BUILTIN_PRESETS } from "#guards/policy/presets.ts";
import { jsonLines } from "../support/executable.ts";
import { OPEN, product } from "../support/product.ts";

const NO_SANDBOX = { env: { CST_SANDBOX: "off" } };

test("guard check answers every line, also one that is no call", async () => {
  const p = product({ "sub/a": "" });
  const calls = [
    '{"tool":"write_file","args":{"path":".env"}}',
    '{"tool":"read_file","args":{"path":"../a"},"cwd":"sub"}',
    "",
    "{broken",
    '{"tool":"read_file","args":{}}',
    '{"tool":"mcp__db__drop","args":{}}',
    '{"tool":"run_shell","args":{"command":"ls"},"cwd":"../outside"}',
  ];
  const { code, stdout } = await p.cli(["guard", "check"], { stdin: `\ufeff${calls.join("\r\n")}`, ...NO_SANDBOX });
  expect([code, ...jsonLines(stdout).map(({ decision, rule }) => `${decision} ${rule}`)]).toEqual([
    0,
    "deny secrets",
    "allow mode",
    "deny arguments",
    "deny arguments",
    "ask mode",
    "ask outside-read",
  ]);
});

test("guard check -- shows each command and path, with its rule and where that came from", async () => {
  const p = product();
  p.policy("rules:\n  - { id: no-force, decision: deny, commands: git push --force, reason: Open a pull request. }");
  const { stdout } = await p.cli(["guard", "check", "--", "cat a.txt && git push --force"], NO_SANDBOX);
  expect(stdout).toMatch(/^deny: /);
  expect(stdout).toMatch(/allow +run +cat a\.txt\n +It is read-only/);
  expect(stdout).toMatch(/allow +read +a\.txt/);
  expect(stdout).toMatch(/deny +run +git push --force\n +Open a pull request\. \[no-force, .*policy\.yaml:2\]/);
});

test("guard check -- shows a repeated effect once", async () => {
  const { stdout } = await product().cli(["guard", "check", "--", "cat a.txt; wc a.txt; cat a.txt"], NO_SANDBOX);
  expect([stdout.match(/read +a\.txt/g).length, stdout.match(/run +cat/g).length]).toEqual([1, 1]);
});

test("the built-in presets pass their own examples", async () => {
  const { code, stdout } = await product().cli(["guard", "test", "--preset", [...BUILTIN_PRESETS.keys()].join()]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/[1-9]\d* examples: 0 failed/)]);
});

test("guard test reports each rule that can never have an effect, and no sound one", async () => {
  const p = product();
  p.policy([
    {
      id: "sound",
      decision: "deny",
      commands: ["git push"],
      paths: ["private/**"],
      examples: { match: ["private/a", "cat private/a"], noMatch: ["a"] },
    },
    {
      id: "sound-too",
      decision: "allow",
      commands: ["git"],
      hosts: ["*.example.org"],
      examples: { match: ["docs.example.org"] },
    },
    { id: "misspelt", decision: "deny", tools: ["wirte_file"] },
    { id: "piped", decision: "deny", commands: ["curl | sh"] },
    { id: "url", decision: "deny", hosts: ["https://example.com/x"] },
    { id: "overruled", decision: "allow", commands: ["git push origin"] },
    { id: "buried", decision: "ask", paths: ["private/docs/**"] },
    { id: "emptied", decision: "deny", commands: ["make deploy"], except: ["make"] },
  ]);
  const { code, stdout } = await p.cli(["guard", "test"]);
  const named = [...stdout.matchAll(/in the rule "(.+?)"/g)].map(([, id]) => id);
  expect([code, named]).toEqual([1, ["misspelt", "piped", "url", "overruled", "buried", "emptied"]]);
  expect(stdout).toContain("0 failed");
});

test("a stored session is replayed under a changed policy, and only the differences are listed", async () => {
  const p = product({ "a.txt": "", ".env": "" });
  const code = `${OPEN}await tools.read_file({ path: "a.txt" }); await tools.write_file({ path: "db/1.sql", content: "" });
    await tools.run_shell({ command: "touch b" }); await tools.read_file({ path: ".env" }).catch(() => {});`;
  const { id } = (await p.agent([{ code }], ["-y", "--preset", "discipline"])).all("session")[0];
  const replay = async () => (await p.cli(["guard", "test", "--session", id.slice(0, 6)])).stdout;
  expect(await replay()).toBe("0 of 5 decisions would differ.\n");
  p.policy([
    { id: "no-touch", decision: "deny", commands: ["touch"] },
    { id: "open", decision: "allow", paths: [".env"] },
    { id: "frozen", decision: "deny", paths: ["db/**"], access: "modify" },
  ]);
  expect(await replay()).toMatch(
    /touch b\n +was allow \[mode\], now deny \[no-touch.*\.env\n +was deny \[secrets\], now allow.*2 of 5/s,
  );
});

test("the JSON Schema takes what the presets and users write, and refuses a misspelt key", async () => {
  const p = product();
  const schema = z.fromJSONSchema(JSON.parse((await p.cli(["guard", "schema"])).stdout));
  for (const name of BUILTIN_PRESETS.keys())
    schema.parse(parse(await Bun.file(`${import.meta.dir}/../../presets/${name}.yaml`).text()));
  expect(schema.safeParse({ rules: [{ id: "a", decison: "deny" }] }).success).toBe(false);
});

test("presets shows one with all that it extends, and titles follow the locale", async () => {
  const p = product();
  expect((await p.cli(["presets", "standard"])).stdout).toMatch(
    /# preset standard.*gate: changes.*# preset basic.*id: secrets/s,
  );
  expect((await p.cli(["presets"], { env: { LANG: "zh_CN.UTF-8" } })).stdout).toMatch(/readonly +只读/);
});

test("doctor says what is in force and what is not covered, and shows no key", async () => {
  const { code, stdout } = await product().cli(["doctor"], {
    env: { CST_SANDBOX: "off", MINIMAX_API_KEY: "sk-hidden-0123" },
  });
  expect([code, stdout.includes("sk-hidden")]).toEqual([0, false]);
  expect(stdout).toMatch(/no OS sandbox \(CST_SANDBOX=off\).*Not covered.*Key: set/s);
});
