import { expect, test } from "bun:test";
import fc from "fast-check";
import { findEndpoint, withKey } from "#config/connection.ts";
import { readSettings } from "#config/settings.ts";
import { parseManifest } from "#extensions/plugins/manifest.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { failureOf, never, rig } from "./rig.ts";

const MANIFEST = "../config/plugins/one/plugin.json";
const tool = { name: "shout", command: ["tr", "a-z", "A-Z"], perm: "read" };
const worker = { command: ["node", "w.mjs"] };

test("with no plugin folder there is nothing, and the person answers", () => {
  const plugins = rig().load();
  const approver = {};
  expect([plugins.tools(), plugins.status(), plugins.hooks]).toEqual([[], [], undefined]);
  expect(plugins.approver(approver)).toBe(approver);
});

test("a manifest reads the same with a BOM, CRLF, comments and trailing commas, or in UTF-16", async () => {
  const text = `\ufeff// Mine\r\n{\r\n"version": "1.2.0", /* all */ "tools": [${JSON.stringify(tool)},],\r\n}\r\n`;
  for (const saved of [text, Buffer.from(text, "utf16le")]) {
    const { load, warnings } = rig({ [MANIFEST]: saved });
    expect(await load().call("shout", { a: "hi" })).toBe('{"A":"HI"}\n');
    expect(warnings).toEqual([]);
  }
});

test.each([
  [[], "p.json is not an object"],
  [{ tools: {} }, "p.json: tools is wrong. Give a list"],
  [{ tools: [{ name: "a" }] }, "tools[0].command is missing. Give the program"],
  [{ tools: [{ ...tool, command: "tr a b" }] }, "tools[0].command is wrong"],
  [{ tools: [{ ...tool, perm: "all" }] }, "tools[0].perm is wrong. Give one of read, write, shell, net."],
  [{ tools: [{ ...tool, timeout: 0 }] }, "tools[0].timeout is wrong"],
  [{ tools: [tool, tool] }, "tools[1] has the name of an earlier tool"],
  [{ hooks: {} }, "hooks is not a key here"],
  [
    { worker: { ...worker, hooks: { befor_tool: [] } } },
    "worker.hooks.befor_tool is not a key here. Use one of before_tool",
  ],
  [{ worker: { ...worker, replaces: ["guards"] } }, "worker.replaces[0] is wrong"],
  [{ worker: { ...worker, protocol: 2 } }, "worker.protocol is wrong. Give 1"],
])("the wrong manifest %j names the key and the cure", (manifest, words) => {
  expect(() => parseManifest(JSON.stringify(manifest), "p.json", () => {})).toThrow(words);
});

test("any JSON in any key is read, or refused with the file's name", () => {
  const shapes = (value) => [
    value,
    { tools: value },
    ...["name", "parameters", "output", "command", "perm", "timeout"].map((key) => ({
      tools: [{ ...tool, [key]: value }],
    })),
    ...["command", "env", "hooks", "replaces"].map((key) => ({ worker: { ...worker, [key]: value } })),
  ];
  const holds = (shape) => {
    try {
      return Array.isArray(parseManifest(JSON.stringify(shape), "p.json", () => {}).tools);
    } catch (error) {
      return error instanceof ConfigError && error.message.startsWith("p.json");
    }
  };
  fc.assert(
    fc.property(fc.jsonValue(), (value) => shapes(value).every(holds)),
    { seed: 1 },
  );
});

test("a harmless unknown key is warned of, and costs nothing", () => {
  const { load, warnings } = rig({ [MANIFEST]: JSON.stringify({ remarks: "", tools: [{ ...tool, colour: 1 }] }) });
  expect(load().tools()).toHaveLength(1);
  expect(warnings.join()).toMatch(/remarks is not a key.*tools\[0\]\.colour is not a key/);
});

test("a broken plugin without a hook costs only itself", () => {
  const { load, warnings } = rig({
    [MANIFEST]: '{"tools": [',
    "../config/plugins/two/plugin.json": JSON.stringify({ tools: [tool] }),
  });
  const plugins = load();
  expect(plugins.status().map(({ state }) => state)).toEqual(["broken", "loaded"]);
  expect(plugins.hooks).toBeUndefined();
  expect(warnings.join()).toContain("plugin.json, line 1");
});

test.each(['{"worker": {"hooks": {"before_tool": ["*"]}}}', '{"worker": {"comm', '{"hooks": 1}', ""])(
  "the broken manifest %j may have held a hook, so calls are refused",
  async (text) => {
    const { hooks } = rig({ [MANIFEST]: text }).load();
    expect((await hooks.before({ tool: "read_file", args: {} }, never)).reason).toContain("plugin.json");
  },
);

test("a broken manifest's replacement does not fall back on the built-in part", async () => {
  const { memory } = rig({ [MANIFEST]: '{"worker": {"replaces": ["memory"]}}' }).load();
  expect(await failureOf(memory.get(never))).toContain("worker.command is missing");
});

test("a provider plugin has no address that a request could go to, and needs no key", () => {
  const { config } = rig();
  const settings = { ...readSettings(config), providerPlugin: "w" };
  expect(withKey(findEndpoint({}, {}, settings, config), {})).toMatchObject({
    provider: "plugin:w",
    base: "",
    key: "",
  });
});

test("a plugin brings its skills and servers", () => {
  const { load, path } = rig({
    [MANIFEST]: '{"mcpServers": {"a": {}}}',
    "../config/plugins/one/mcp.json": '{"mcpServers": {"b": {}}}',
    "../config/plugins/one/skills/tidy/SKILL.md": "",
  });
  const plugins = load();
  const cwd = path("../config/plugins/one");
  expect(plugins.skillFolders).toEqual([`${cwd}/skills`]);
  expect(plugins.mcpConfigs).toMatchObject([
    { cwd, servers: { a: {} } },
    { cwd, servers: { b: {} } },
  ]);
});
