import { expect, test } from "bun:test";
import { jsonLines } from "#test/support/executable.ts";
import { product } from "#test/support/product.ts";

const settings = (permissions) => ({ ".claude/settings.json": JSON.stringify({ permissions }) });
const shell = (command) => ({ tool: "run_shell", args: { command } });
const read = (path) => ({ tool: "read_file", args: { path } });
const write = (path) => ({ tool: "write_file", args: { path, content: "" } });
const web = (url) => ({ tool: "web_fetch", args: { url } });

/** Imports, and makes the result the user's policy. */
async function imported(files, args = []) {
  const place = product(files);
  const ran = await place.cli(["guard", "import", ...args]);
  expect(ran).toMatchObject({ code: 0 });
  place.policy(ran.stdout);
  /** For each call, the decision of an imported rule, or "-". */
  async function decide(...calls) {
    const stdin = calls.map((call) => JSON.stringify(call)).join("\n");
    const { stdout } = await place.cli(["guard", "check"], { stdin, env: { CST_SANDBOX: "off" } });
    return jsonLines(stdout)
      .map(({ decision, rule }) => (/^(allow|ask|deny)\b/.test(rule) ? decision : "-"))
      .join(" ");
  }
  const isSound = async () => expect(await place.cli(["guard", "test"])).toMatchObject({ code: 0 });
  return { ...place, ...ran, decide, isSound };
}

test("an allowed command reaches no further than it did", async () => {
  const allow = [
    "Bash(npm run:*)",
    "Bash(make all)",
    "Bash(git * main)",
    "Bash(find:*)",
    "Bash(A=1 make)",
    "Bash(a | b)",
  ];
  const { decide, stderr, isSound } = await imported(settings({ allow }));
  expect(await decide(...["npm run x", "make all", "git merge main"].map(shell))).toBe("allow allow allow");
  const beyond = [
    "npm runx",
    "make all clean",
    "make all ''",
    "make all $X",
    "git push main -f",
    "find . -delete",
    "make",
  ];
  expect(await decide(...beyond.map(shell))).toBe("- - - - - - -");
  for (const rule of allow.slice(2)) expect(stderr).toContain(rule);
  await isSound();
});

test("a refused command stays refused, and an allow that it swallows is listed", async () => {
  const deny = ["Bash(git push)", "Bash(rm -rf ~)", "Bash(npm*--force)", "Bash(*secret*)", "Bash(./bin/*)"];
  const { decide, stderr, isSound } = await imported(
    settings({ deny, ask: ["Bash(docker:*)"], allow: ["Bash(git push origin:*)", "Bash(git push --tags)"] }),
  );
  const lines = ["git push", "rm -rf ~", "npm i x --force", "echo a-secret", "docker ps", "npm i"];
  expect(await decide(...lines.map(shell))).toBe("deny deny deny deny ask -");
  expect(stderr).toMatch(/Left out: an imported deny.*\n.*git push origin.*\n.*git push --tags/);
  expect(stderr).toMatch(/Wider: .*any order.*\n.*Bash\(git push\)/);
  await isSound();
});

test("paths keep their anchors", async () => {
  const allow = ["Edit(/opt/**)", "Write(./out.txt)", "Edit({a,b}.ts)", "Read(~/notes/**)", "Read($CONFIG/x)"];
  const deny = ["Read(./private.txt)", "Read(vault/**)", "Edit(//srv/data/**)"];
  const { decide, home, config, isSound } = await imported(settings({ allow, deny }));
  expect(await decide(write("opt/a"), write("out.txt"), read(`${home}/notes/a`))).toBe("allow allow allow");
  const removal = { tool: "delete_file", args: { path: "opt/a" } };
  expect(await decide(write("/opt/a"), write("sub/out.txt"), write("a.ts"), read(`${config}/x`), removal)).toBe(
    "- - - - -",
  );
  expect(await decide(read("private.txt"), shell("cat a/vault/k"), write("/srv/data/a"))).toBe("deny deny deny");
  await isSound();
});

test("the paths of a project in a subfolder stay in it", async () => {
  const files = { "app/.claude/settings.json": '{"permissions":{"allow":["Edit(/src/**)","Edit(*.md)"]}}' };
  const { decide } = await imported(files, ["app/.claude/settings.json"]);
  expect(await decide(...["app/src/a", "app/x/a.md", "src/a", "a.md"].map(write))).toBe("allow allow - -");
});

test("domains, tools and folders are carried, under both agents' names", async () => {
  const { decide, stdout } = await imported(
    settings({
      allow: ["WebFetch(domain:example.com)", "mcp__my-db", "mcp__*"],
      deny: ["WebSearch", "mcp__my-db__drop", "WebFetch(domain:*.example.org)"],
      additionalDirectories: ["../outside"],
      disableBypassPermissionsMode: "disable",
    }),
  );
  expect(await decide(...["https://example.com", "https://a.example.com", "https://a.example.org"].map(web))).toBe(
    "allow - deny",
  );
  const tools = [
    "mcp__my-db__get",
    "mcp__my_db__get",
    "mcp__my_db__drop",
    "mcp__other__get",
    "WebSearch",
    "web_search",
  ];
  expect(await decide(...tools.map((tool) => ({ tool, args: tool === "web_search" ? { query: "q" } : {} })))).toBe(
    "allow allow deny - deny deny",
  );
  expect(stdout).toContain("roots: [../outside]\nlock: [approval]");
});

const RULES = `# The team's rules
prefix_rule(
    pattern = ["git", ['push', "reset"], "--force"],  # never
    decision = "forbidden",
    justification = "Open a pull request.",
    match = [["git", "push", "--force"]],
    not_match = ["git push", "git push origin --force"],
)
prefix_rule(["cargo", "test"])
prefix_rule(pattern = ["rm", "*"], decision = "allow")
if False:
    prefix_rule(pattern = ["make"])
network_rule(host = "Example.org:443", protocol = "https", decision = "deny")
`;

test("Codex's rules are carried with their reasons and the examples that still hold", async () => {
  const { decide, stdout, stderr, isSound } = await imported({ ".codex/rules/team.rules": RULES });
  const lines = ["git reset --force", "cargo test x", "rm a", "make", "curl https://example.org"];
  expect(await decide(...lines.map(shell))).toBe("deny allow - - deny");
  expect(stdout).toContain("reason: Open a pull request.");
  expect(stdout).toContain("noMatch: [git push]");
  expect(stderr).toContain('"git push origin --force" does not hold');
  expect(stderr).toContain('line 12: prefix_rule(pattern = ["make"])');
  await isSound();
});

test("a BOM, CRLF and comments change nothing", async () => {
  const json = '{ // ours\n"permissions": {"deny": ["Bash(curl:*)",],},\n}';
  const files = (save) => ({ ".codex/rules/a.rules": save(RULES), ".claude/settings.local.json": save(json) });
  const plain = await imported(files((text) => text));
  expect(plain.stdout).toContain("commands: [curl]");
  expect((await imported(files((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`))).stdout).toBe(plain.stdout);
});

test("--user reads the user's files and not the workspace's", async () => {
  const files = {
    ...settings({ deny: ["Bash(make:*)"] }),
    "../home/.codex/rules/default.rules": 'prefix_rule(["cargo"])',
  };
  const { decide } = await imported(files, ["--user"]);
  expect(await decide(shell("cargo build"), shell("make"))).toBe("allow -");
});

test("a file with nothing to carry gives a valid policy", async () => {
  await (await imported(settings({ defaultMode: "plan", allow: [7] }))).isSound();
});

test.each([
  [{}, [], "add --user"],
  [{}, ["gone.json"], "no file gone.json"],
  [{ "a.json": "{\n[" }, ["a.json"], "line 2"],
  [{ "a.rules": '\nprefix_rule(["a])' }, ["a.rules"], "a.rules:2: a string is not closed"],
])("bad input %# prints no policy, and names the cause", async (files, args, cause) => {
  const ran = await product(files).cli(["guard", "import", ...args]);
  expect(ran).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
});
