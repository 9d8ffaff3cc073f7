import { expect, test } from "bun:test";
import { EXECUTABLE } from "#test/support/executable.ts";
import { product } from "#test/support/product.ts";

const SETTINGS = ".claude/settings.json";

test.each([
  ["claude-code", SETTINGS, "PreToolUse"],
  ["codex", ".codex/hooks.json", "PreToolUse"],
  ["gemini", ".gemini/settings.json", "BeforeTool"],
  ["cursor", ".cursor/hooks.json", "preToolUse"],
])("the command installed for %s runs from anywhere, with its policy", async (host, file, name) => {
  const place = product({
    "it's a policy.yaml": "rules: [{ id: a, decision: deny, tools: [Any], reason: Not this. }]",
  });
  const install = () => place.cli(["guard", "install", host, "--user", "--policy", "it's a policy.yaml"]);
  await install();
  const once = place.read(`../home/${file}`);
  expect((await install()).stdout).toContain("already");
  expect(place.read(`../home/${file}`)).toBe(once);
  const [entry] = JSON.parse(once).hooks[name];
  const stdin = Buffer.from(
    JSON.stringify({ session_id: "s", cwd: place.root, hook_event_name: name, tool_name: "Any" }),
  );
  const ran = Bun.spawnSync(["sh", "-c", (entry.hooks?.[0] ?? entry).command], {
    cwd: place.tmp,
    env: place.env,
    stdin,
  });
  expect(ran.stdout.toString()).toContain("Not this.");
});

test("a second install replaces the first, and uninstall leaves the user's own", async () => {
  const own = { model: "kept", hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ command: "./mine.sh" }] }] } };
  const place = product({ [SETTINGS]: JSON.stringify(own, null, 2) });
  await place.cli(["guard", "install", "claude-code", "--preset", "discipline"]);
  await place.cli(["guard", "install", "claude-code", "--preset", "standard"]);
  expect(place.read(SETTINGS)).toContain("--preset standard");
  expect(place.read(SETTINGS)).not.toContain("discipline");
  await place.cli(["guard", "uninstall", "claude-code"]);
  expect(JSON.parse(place.read(SETTINGS))).toEqual(own);
});

test("a comment beside the user's own hook stays", async () => {
  const text =
    '{\n  "hooks": {\n    "Stop": [\n      // Mine\n      { "hooks": [{ "command": "x" }] }\n    ]\n  }\n}\n';
  const place = product({ [SETTINGS]: text });
  for (const action of ["install", "uninstall"]) {
    expect((await place.cli(["guard", action, "claude-code"])).code).toBe(0);
    expect(place.read(SETTINGS)).toContain("// Mine");
  }
});

test("comments and line ends stay", async () => {
  const text = '{\r\n  // Mine\r\n  "theme": "dark"\r\n}\r\n';
  const place = product({ ".gemini/settings.json": text });
  await place.cli(["guard", "install", "gemini"]);
  expect(place.read(".gemini/settings.json")).toContain("// Mine\r\n");
  expect(place.read(".gemini/settings.json")).not.toMatch(/[^\r]\n/);
  await place.cli(["guard", "uninstall", "gemini"]);
  expect(place.read(".gemini/settings.json")).toBe(text);
});

test.each(["{ broken", "[]", '{"hooks":[]}', '{"hooks":{"Stop":1}}'])(
  "the settings %s are left alone",
  async (text) => {
    const place = product({ [SETTINGS]: text });
    expect((await place.cli(["guard", "install", "claude-code"])).code).toBe(2);
    expect(place.read(SETTINGS)).toBe(text);
  },
);

test("an unknown preset installs nothing, and uninstall makes no file", async () => {
  const place = product();
  expect((await place.cli(["guard", "install", "claude-code", "--preset", "nothing"])).code).toBe(2);
  expect((await place.cli(["guard", "uninstall", "claude-code"])).code).toBe(0);
  expect(place.exists(".claude")).toBe(false);
});

function lineIn(place) {
  return JSON.parse(place.read(SETTINGS)).hooks.PreToolUse[0].hooks[0].command;
}

test("shared settings name no folder of this machine, and block when the executable is missing", async () => {
  const place = product({
    ".git/HEAD": "",
    "sub/a": "",
    "team.yaml": "rules: [{ id: a, decision: deny, tools: [Any] }]",
  });
  place.write({ "../bin/cst-ptc": `#!/bin/sh\nexec ${EXECUTABLE.join(" ")} "$@"\n` }, 0o755);
  const PATH = `${place.path("../bin")}:${place.env.PATH}`;
  const { stderr } = await place.cli(["guard", "install", "claude-code", "--policy", "team.yaml"], { env: { PATH } });
  expect([stderr, lineIn(place)]).toEqual([
    "",
    expect.stringMatching(/^cst-ptc guard hook claude-code --policy team.yaml;/),
  ]);
  const stdin = Buffer.from(JSON.stringify({ session_id: "s", cwd: place.path("sub"), tool_name: "Any" }));
  const run = (PATH) =>
    Bun.spawnSync(["/bin/sh", "-c", lineIn(place)], { cwd: place.path("sub"), env: { ...place.env, PATH }, stdin });
  const found = run(PATH);
  expect([found.exitCode, found.stdout.includes('"deny"'), run(place.tmp).exitCode]).toEqual([0, true, 2]);
});

test("a line of the released version is replaced, with a warning when the new one cannot be shared", async () => {
  const command = "/old/cst-ptc guard hook claude-code || exit 2";
  const place = product({ [SETTINGS]: JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command }] }] } }) });
  const { stderr } = await place.cli(["guard", "install", "claude-code"], { env: { PATH: place.tmp } });
  expect(place.read(SETTINGS)).not.toContain("/old/");
  expect(stderr).toContain("put cst-ptc on PATH");
});

test("install and doctor say what the host does not enforce, also for managed settings", async () => {
  const place = product();
  place.policy("lock: [sandbox]\nenv: { deny: [DEPLOY_TOKEN] }");
  const env = { GEMINI_CLI_SYSTEM_SETTINGS_PATH: place.path("../etc/settings.json") };
  const installed = await place.cli(["guard", "install", "gemini", "--managed"], { env });
  expect(place.read("../etc/settings.json")).toContain("guard hook gemini");
  for (const { stdout } of [installed, await place.cli(["doctor"], { env })])
    expect(stdout).toMatch(/Not enforced in gemini:.*lock: \[sandbox\].*DEPLOY_TOKEN.*a question is a refusal/s);
});
