// Programs, through the executable, against the reference servers.
import { expect, test } from "bun:test";
import { Project } from "ts-morph";
import { until } from "#test/support/product.ts";
import { everythingOverHttp, reference, withServers } from "./rig.ts";

const node = (name, ...args) => ({ command: "node", args: [reference(name), ...args] });
const hasEnded = (pid) => /^Z?\W*$/.test(Bun.spawnSync(["ps", "-o", "state=", "-p", `${pid}`]).stdout.toString());

test("one program moves what the file server reads into the memory server", async () => {
  const p = withServers(
    (_, { outside }) => ({
      fs: node("filesystem", "."),
      memory: { ...node("memory"), env: { MEMORY_FILE_PATH: `${outside}/graph.jsonl` } },
    }),
    { "people.txt": "Ada\nLin\n" },
  );
  const program = `const { content } = await tools.mcp__fs__read_text_file({ path: "people.txt" });
    const entities = content.trim().split("\\n").map((name) => ({ name, entityType: "person", observations: [] }));
    await tools.mcp__memory__create_entities({ entities });
    return (await tools.mcp__memory__read_graph({})).entities.map(({ name }) => name);`;
  const { result, stderr } = await p.run(program, ["-y"]);
  expect(result).toMatchObject({ ok: true, value: ["Ada", "Lin"] });
  expect(stderr).not.toMatch(/running on stdio/);
});

test("a path rule holds for the file server, wherever that was started", async () => {
  const files = { "private/a.txt": "hidden", "open.txt": "shown" };
  const p = withServers((_, { root, outside }) => ({ fs: { ...node("filesystem", root), cwd: outside } }), files);
  p.policy([{ id: "private", decision: "deny", paths: ["/private"] }]);
  const program = `const tries = [
      () => tools.mcp__fs__read_text_file({ path: "open.txt" }),
      () => tools.mcp__fs__read_text_file({ path: "private/a.txt" }),
      () => tools.mcp__fs__read_text_file({ path: "${p.root}/private/a.txt" }),
      () => tools.mcp__fs__read_multiple_files({ paths: ["open.txt", "private/a.txt"] }),
      () => tools.mcp__fs__write_file({ path: "private/b.txt", content: "x" }),
      () => tools.mcp__fs__move_file({ source: "private/a.txt", destination: "a.txt" }),
    ];
    const ends = [];
    for (const attempt of tries) ends.push(await attempt().then(({ content }) => content, (error) => error.code));
    return ends;`;
  expect(await p.value(program, ["-y"])).toEqual(["shown", ...Array(5).fill("denied")]);
  expect([p.exists("private/b.txt"), p.exists("a.txt")]).toEqual([false, false]);
});

test.each(["stdio", "http"])("over %s, the model gets text, structured content and a picture", async (transport) => {
  const e = transport === "stdio" ? node("everything") : { url: (await everythingOverHttp()).url };
  const p = withServers(() => ({ e }));
  const code = `await tools.mcp__e__get_tiny_image({});
    const { temperature } = await tools.mcp__e__get_structured_content({ location: "Chicago" });
    return [await tools.mcp__e__echo({ message: "hi" }), typeof temperature, await tools.mcp__e__get_roots_list({})];`;
  const { result, requests } = await p.agent([{ code }], ["-y", "--preset", "basic"]);
  expect(result).toMatchObject({ value: ["Echo: hi", "number", expect.stringContaining(`file://${p.root}`)] });
  expect(JSON.stringify(requests[1])).toContain("data:image/png;base64,");
});

test("the reference servers' declarations compile, and refuse a wrong argument", async () => {
  const p = withServers(() => ({ fs: node("filesystem", "."), memory: node("memory"), e: node("everything") }));
  const { stdout } = await p.cli(["sdk"]);
  expect(stdout).toMatch(/mcp__fs__edit_file/);
  expect(stdout).toMatch(/mcp__memory__open_nodes/);
  p.write({ "sdk.d.ts": stdout, "use.ts": 'tools.mcp__e__get_sum({ a: 1, b: "2" });' });
  const options = { strict: true, noEmit: true, types: [], lib: ["lib.es2023.d.ts"] };
  const project = new Project({ compilerOptions: options });
  project.addSourceFilesAtPaths([p.path("sdk.d.ts"), p.path("use.ts")]);
  const errors = project.getPreEmitDiagnostics().map((error) => error.getMessageText());
  expect(errors).toEqual(["Type 'string' is not assignable to type 'number'."]);
});

test("autoApprove answers the mode's question for the tools that it lists, and no rule's", async () => {
  const p = withServers((small) => ({ s: small({ autoApprove: ["look", "grow"] }) }));
  p.policy([{ id: "growth", decision: "ask", tools: ["mcp__s__grow"] }]);
  const program = `const refused = (error: any) => error.code;
    return [await tools.mcp__s__look({}), await tools.mcp__s__grow({}).catch(refused), await tools.mcp__s__crash({}).catch(refused)];`;
  expect(await p.value(program)).toEqual(["looked", "denied", "denied"]);
});

test("a tool that a server adds can be called by the next program", async () => {
  const p = withServers((small) => ({ s: small() }));
  const replies = [{ code: "await tools.mcp__s__grow({})" }, { code: "return await tools.mcp__s__grown({})" }];
  expect((await p.agent(replies, ["-y", "--preset", "basic"])).result).toMatchObject({ value: "new" });
});

test.each(["ends", "is killed"])("when the product %s, so do a server and its stubborn child", async (how) => {
  const p = withServers((small) => ({ s: small() }));
  const program = `await tools.write_file({ path: "pids", content: (await tools.mcp__s__breed({})).pids.join() });
    ${how === "ends" ? "" : "await tools.mcp__s__hang({});"}`;
  const { child, ended } = p.start(["run", "-", "-y"], { stdin: program });
  if (how !== "ends") await until(() => p.log().includes("hang")).then(() => child.kill("SIGKILL"));
  expect((await ended).stderr).not.toContain("chatter");
  expect(await until(() => p.read("pids").split(",").every(hasEnded))).toBe(true);
});
