// One long turn: what a step costs the host early and late, beside a bare send of the same request.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXECUTABLE } from "../support/executable.ts";
import { chatStream, KEY } from "../support/model.ts";
import { benchPlace, median, repeat } from "./measure.ts";

const STEPS = 1000;
/** The steps before 100, and those before the end, over which a median is taken. */
const EARLY = 100;
const SPAN = 50;
const MEGABYTE = 2 ** 20;

const PLAN = `await tools.create_goal({ objective: "Count" });
await tools.todo_write({ todos: [{ content: "Count", status: "in_progress" }] });`;
/** Each call differs, or the turn would be stopped for going in circles. */
const read = (step) => `return await tools.read_file({ path: "a.ts", limit: ${100 + step} })`;
const PROGRAMS = {
  reading: read,
  writing: (step) =>
    `${step === 1 ? PLAN : ""}await tools.write_file({ path: "out/${step % 50}.txt", content: "${step}" }); ${read(step)}`,
  commands: (step) =>
    `${step === 1 ? PLAN : ""}await tools.run_shell({ command: "echo ${step} > ${step % 50}.txt" }); ${read(step)}`,
};

export async function* figures() {
  for (const [kind, program] of Object.entries(PROGRAMS)) {
    const { stepMs, memory, bareMs, bodyBytes } = await longTurn(program);
    const before = (step) => median(stepMs.slice(step - SPAN, step));
    yield [`A turn of ${STEPS} steps, ${kind}: step ${EARLY}`, before(EARLY), "ms"];
    yield ["  the last steps", before(STEPS), "ms"];
    yield ["  a bare send of the last request", bareMs, "ms"];
    yield ["  resident memory at the first request", memory[0] / MEGABYTE, "MB"];
    yield ["  after the first step", memory[1] / MEGABYTE, "MB"];
    yield [`  the most, of every ${SPAN}th step`, Math.max(...memory) / MEGABYTE, "MB"];
    yield ["  the last request's size", bodyBytes / MEGABYTE, "MB"];
  }
}

/** A step lasts from one request's last byte to the next one's. The server parses no request, and keeps only the last. */
async function longTurn(program) {
  const place = benchPlace();
  writeFileSync(join(place.cwd, "a.ts"), 'export const value = compute("ordinary text");\n'.repeat(40));
  const stepMs = [];
  const memory = [];
  let last;
  let answered = 0;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (request.method === "GET") return Response.json({ data: [{ id: "m" }] });
      const body = await request.bytes();
      const step = stepMs.length;
      if (step <= STEPS) {
        stepMs.push(performance.now() - answered);
        last = body;
      }
      if (step === 1 || step % SPAN === 0) memory.push(residentBytes(child.pid));
      const reply = step < STEPS ? { code: program(step + 1) } : { text: "Done." };
      answered = performance.now();
      return new Response(chatStream(reply, `call_${step}`), { headers: { "content-type": "text/event-stream" } });
    },
  });
  const base = `http://127.0.0.1:${server.port}/v1`;
  const flags = ["--max-steps", `${STEPS + 1}`, "--api-base", base, "--api-key", KEY, "-m", "m"];
  const child = Bun.spawn([...EXECUTABLE, "--headless", "--prompt", "Go", ...flags], {
    ...place,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const [progress, code] = await Promise.all([child.stderr.text(), child.exited]);
  if (code !== 0) throw new Error(`exit ${code}: ${progress.slice(-500)}`);
  const results = JSON.parse(new TextDecoder().decode(last)).messages.filter(({ role }) => role === "tool");
  const whole = results.length === STEPS && results.every(({ content }) => content.includes("ordinary text"));
  if (!whole) throw new Error(`The last request lacks some results. It ends: ${results.at(-1).content}`);

  const bare = await repeat(async () => {
    const began = performance.now();
    await (await fetch(`${base}/chat/completions`, { method: "POST", body: last })).text();
    return performance.now() - began;
  }, SPAN);
  await server.stop(true);
  return { stepMs, memory, bareMs: median(bare), bodyBytes: last.length };
}

function residentBytes(pid) {
  return 1024 * Number(Bun.spawnSync(["ps", "-o", "rss=", "-p", `${pid}`]).stdout.toString());
}
