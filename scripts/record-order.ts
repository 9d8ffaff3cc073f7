// Records which functions the executable runs in each way of starting, so that later builds put their machine code together.
// That saves time and memory. Functions are known by their names, so an old record only helps less. Run it before a release.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parentVariables } from "#runner/end-with-parent.ts";
import { compile, orderFile, STARTS } from "./compile.ts";

const WORK = [
  `await tools.create_goal({ objective: "Count", todos: ["Count"] }); await tools.write_file({ path: "a", content: "1" })`,
  `await tools.read_file({ path: "a" }); await tools.edit_file({ path: "a", old_string: "1", new_string: "2" })`,
  `return await tools.run_shell({ command: "cat a > b" })`,
  `return await tools.run_shell({ command: "sh -c 'cat a >> b'" })`,
];

interface Run {
  args: string[];
  input?: string;
  env?: Record<string, string>;
}

const scratch = mkdtempSync(join(tmpdir(), "cst-ptc-order-"));
const [executable, project] = [join(scratch, "cst-ptc"), join(scratch, "project")];
/** The calls that the scripted model has still to make, one a reply. */
const programs: string[] = [];
const model = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch: ({ method }) =>
    method === "POST" ? reply(programs.shift(), programs.length) : new Response("", { status: 404 }),
});

function turn(calls: string[]): Run {
  programs.push(...calls);
  return { args: ["--headless", "--prompt", "Go", "--api-base", `${model.url}v1`, "--api-key", "key", "-m", "model"] };
}

const RUNS: Record<(typeof STARTS)[number], () => Run> = {
  answer: () => turn([]),
  work: () => turn(WORK),
  hook() {
    const call = { tool_name: "Bash", tool_input: { command: "cd src && git diff a.ts | tail -5; npm test > log" } };
    const event = { session_id: "s", cwd: project, hook_event_name: "PreToolUse", ...call };
    return { args: ["guard", "hook", "claude-code"], input: JSON.stringify(event) };
  },
  // The runner is given no variables by its parent, so it is started by itself, for one program that makes a call.
  runner() {
    const program = { code: `const n: number = 1; return await tools.a({ n, text: "a" })`, tools: ["a"] };
    const start = JSON.stringify({ program, limits: { calls: 1, valueMb: 1 } });
    return { args: ["--internal-runner", "64"], input: `${start}\n[{"id":0,"ok":true}]\n`, env: parentVariables() };
  },
};

function reply(code: string | undefined, id: number): Response {
  const call = { index: 0, id: `call_${id}`, function: { name: "run_code", arguments: JSON.stringify({ code }) } };
  const choice = code
    ? { delta: { tool_calls: [call] }, finish_reason: "tool_calls" }
    : { delta: { content: "Done." }, finish_reason: "stop" };
  const body = `data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`;
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

try {
  await compile(executable, { form: "recording" });
  mkdirSync(project);
  Bun.spawnSync(["git", "init", "-q"], { cwd: project });
  for (const start of STARTS) {
    const { args, input = "", env } = RUNS[start]();
    const variables = { PATH: process.env.PATH, HOME: scratch, BUN_AOT_ORDER_OUT: orderFile(start), ...env };
    const options = { cwd: project, env: variables, stdin: Buffer.from(input), stdout: "ignore" } as const;
    const code = await Bun.spawn([executable, ...args], options).exited;
    if (code !== 0) throw new Error(`The run "${start}" exited with ${code}.`);
  }
} finally {
  await model.stop(true);
  rmSync(scratch, { recursive: true, force: true });
}
