// A host, run by the tests under Node and Bun. Its argument names a scene, and it prints what the scene gives.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import * as library from "cst-ptc/code-mode";
import { createGuard, createPlan } from "cst-ptc/guards";

const done = [];
const parameters = { type: "object", properties: { file: { type: "string" } }, required: ["file"] };
const tool = (name, run, more) => ({ name, description: `The ${name} tool`, parameters, run, ...more });
const tools = [
  tool("save", async ({ file }) => {
    await sleep(file === "slow" ? 50 : 0);
    return done.push(file);
  }),
  tool("echo", ({ file }) => file, { readOnly: true, returns: { type: "string" } }),
  tool("fail", () => Promise.reject(new Error("The disk is full."))),
];
const effects = { save: ({ file }) => [{ kind: "write", path: file }], echo: () => [], fail: () => [] };
const rules = [
  { id: "private", decision: "deny", paths: ["private/**"], reason: "Off limits." },
  { id: "careful", decision: "ask", paths: ["*.cfg"] },
];
const open = (options) =>
  library.createCodeMode({ tools, guard: createGuard({ tools: effects, policy: { rules } }), ...options });
const caught = (call) => `await ${call}.catch((error) => error.code + ": " + error.message)`;

const scenes = {
  async surface() {
    return { names: Object.keys(library), declarations: open().declarations };
  },
  async calls() {
    const { run } = open({ approve: ({ args }) => args.file === "yes.cfg" });
    const names = ["slow", "quick", "private/a", "yes.cfg", "no.cfg"];
    const saving = await run(`await Promise.allSettled(${JSON.stringify(names)}.map((file) => tools.save({ file })))`);
    const failures = await run(`return [${caught("tools.save({ file: 1 })")}, ${caught('tools.fail({ file: "" })')}]`);
    const unasked = await open().run('await tools.save({ file: "yes.cfg" })');
    await run("state.n = inputs.n", { inputs: { n: "7" } });
    const large = await run('return state.n + (await tools.echo({ file: "é".repeat(1e6) }))');
    return {
      done,
      saving,
      failures,
      unasked,
      large: [large.value.length, large.value[0], large.report.length < 16_384],
    };
  },
  async limits() {
    const { run } = open({ limits: { seconds: 1, memoryMb: 32, calls: 5 } });
    const programs = [
      "for (;;);",
      "const all = []; for (;;) all.push(new Uint8Array(1e6));",
      'for (;;) await tools.echo({ file: "" });',
      "const dive = () => dive() + 1; dive();",
      "return (",
    ];
    const kinds = [];
    for (const code of programs) kinds.push((await run(code)).error.kind);
    kinds.push((await run("for (;;);", { signal: AbortSignal.timeout(200) })).error.kind);
    return { kinds, after: (await run("return typeof process + typeof fetch")).value };
  },
  async gate() {
    const plan = createPlan();
    const guard = createGuard({ preset: "discipline", tools: effects, state: plan.state });
    const { run } = open({ tools: [...tools, ...plan.tools], guard });
    const save = 'await tools.save({ file: "a" });';
    return [(await run(save)).ok, (await run(`await tools.create_goal({ objective: "A", todos: ["a"] }); ${save}`)).ok];
  },
  async killed() {
    const die = async () => {
      await sleep(100);
      console.log(execFileSync("pgrep", ["-P", String(process.pid), "-f", "runner.js"], { encoding: "utf8" }));
      process.kill(process.pid, "SIGKILL");
    };
    const { run } = open({ tools: [tool("echo", () => void die())] });
    await run('await tools.echo({ file: "" }); for (;;);');
  },
};
console.log(JSON.stringify(await scenes[process.argv[2]]()));
