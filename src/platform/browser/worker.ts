// The entry of a Web Worker. Its first message says what it is for; all others are those of the executable's child processes.
import { servePrograms } from "#runner/engine.ts";

export type Job = { type: "programs"; wasmUrl: string; memoryMb: number } | { type: "checks" };

/** A page cannot slow a worker down, so a program that prints more than this at a stretch has its lines batched. */
const PRINTS_SENT_SINGLY = 1000;
const BATCH_LENGTH = 256 * 1024;

const messages = new ReadableStream<unknown>({
  start: (queue) => addEventListener("message", ({ data }) => queue.enqueue(data)),
}).getReader();
let prints = 0;
let unsent = "";

async function receive(): Promise<string> {
  prints = 0;
  return String((await messages.read()).value);
}

function send(lines: string): void {
  unsent += lines;
  if (lines.startsWith('{"type":"print"') && ++prints > PRINTS_SENT_SINGLY && unsent.length < BATCH_LENGTH) return;
  postMessage(unsent);
  unsent = "";
}

async function serveChecks(): Promise<void> {
  const { createProgramCheck, WARM_UP_PROGRAM } = await import("#sdk-gen/check/check.ts");
  const check = createProgramCheck(JSON.parse(await receive()));
  check(WARM_UP_PROGRAM);
  for (;;) send(`${JSON.stringify(check(JSON.parse(await receive())))}\n`);
}

async function serve(job: Job): Promise<void> {
  if (job.type === "checks") return serveChecks();
  const response = await fetch(job.wasmUrl);
  if (!response.ok) throw new Error(`${job.wasmUrl} answered ${response.status}`);
  await servePrograms(await response.arrayBuffer(), job.memoryMb, { receive, send });
}

// The page receives a failure as the worker's `error` event, and ends it.
receive()
  .then((job) => serve(JSON.parse(job)))
  .catch(reportError);
