// Records which functions dist/cst-ptc runs at its start, in a hook and in a short turn, so that later builds put their bytecode
// together. Functions are known by a hash of their syntax, so an old record only helps less. Run it before a release.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parentVariables } from "#runner/end-with-parent.ts";
import { BYTECODE_ORDER } from "./compile.ts";
import { ROOT } from "./generate/emit.ts";

const TURN = [
  `await tools.create_goal({ objective: "Count", todos: ["Count"] }); await tools.write_file({ path: "a", content: "1" })`,
  `await tools.read_file({ path: "a" }); await tools.edit_file({ path: "a", old_string: "1", new_string: "2" })`,
  `return await tools.run_shell({ command: "cat a > b" })`,
];

/** A scripted model makes these calls, one a reply. */
async function record(programs: string[]): Promise<string[]> {
  const left = [...programs];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ method }) => (method === "POST" ? reply(left.shift(), left.length) : new Response("", { status: 404 })),
  });
  const home = mkdtempSync(join(tmpdir(), "cst-ptc-order-"));
  const [cwd, file] = [join(home, "project"), join(home, "order")];
  try {
    mkdirSync(cwd);
    Bun.spawnSync(["git", "init", "-q"], { cwd });
    const flags = ["--headless", "--prompt", "Go", "--api-base", `${server.url}v1`, "--api-key", "key", "-m", "model"];
    const env = { PATH: process.env.PATH, HOME: home, BUN_BYTECODE_ORDER_OUT: file };
    const code = await Bun.spawn([join(ROOT, "dist/cst-ptc"), ...flags], { cwd, env }).exited;
    if (code !== 0) throw new Error(`The scripted turn exited with ${code}.`);
    return readFileSync(file, "utf8").split("\n");
  } finally {
    await server.stop(true);
    rmSync(home, { recursive: true, force: true });
  }
}

/** The runner is the same executable, and is given no variables by its parent. It runs one program that makes a call. */
async function recordRunner(): Promise<string[]> {
  const folder = mkdtempSync(join(tmpdir(), "cst-ptc-order-"));
  const file = join(folder, "order");
  const start = {
    program: { code: `const n: number = 1; return await tools.a({ n, text: "a" })`, tools: ["a"] },
    limits: { calls: 1, valueMb: 1 },
  };
  try {
    const stdin = new Blob([`${JSON.stringify(start)}\n[{"id":0,"ok":true}]\n`]);
    const env = { ...parentVariables(), BUN_BYTECODE_ORDER_OUT: file };
    await Bun.spawn([join(ROOT, "dist/cst-ptc"), "--internal-runner", "64"], { stdin, env, stdout: "ignore" }).exited;
    // Elsewhere than on Linux the runner ends by a kill, and writes no record.
    return existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Another agent waits for a hook before each of its calls. */
function recordHook(): string[] {
  const home = mkdtempSync(join(tmpdir(), "cst-ptc-order-"));
  const file = join(home, "order");
  const call = { tool_name: "Bash", tool_input: { command: "cd src && git diff a.ts | tail -5; npm test > log" } };
  try {
    const stdin = Buffer.from(JSON.stringify({ session_id: "s", cwd: home, hook_event_name: "PreToolUse", ...call }));
    const env = { PATH: process.env.PATH, HOME: home, BUN_BYTECODE_ORDER_OUT: file };
    Bun.spawnSync([join(ROOT, "dist/cst-ptc"), "guard", "hook", "claude-code"], { cwd: home, stdin, env });
    return readFileSync(file, "utf8").split("\n");
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

function reply(code: string | undefined, id: number): Response {
  const call = { index: 0, id: `call_${id}`, function: { name: "run_code", arguments: JSON.stringify({ code }) } };
  const choice = code
    ? { delta: { tool_calls: [call] }, finish_reason: "tool_calls" }
    : { delta: { content: "Done." }, finish_reason: "stop" };
  const body = `data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`;
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

// The lines for code that did not run are most of a record, and gain nothing.
const records = [await record([]), recordHook(), await record(TURN), await recordRunner()];
const lines = new Set(records.flat().filter((line) => /^(v\d|[FMS] )/.test(line)));
writeFileSync(BYTECODE_ORDER, `${[...lines].join("\n")}\n`);
