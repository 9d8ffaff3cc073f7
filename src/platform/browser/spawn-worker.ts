// A Web Worker in the place of the executable's child process. Ending it stops any program.
import type { Child } from "#runner/child-runner.ts";
import { type Line, lineSplitter } from "#runner/lines.ts";
import type { Report } from "#runner/protocol.ts";
import type { Job } from "./worker.ts";

export function spawnWorker(url: string | URL, job: Job): Child {
  const worker = new Worker(url, { type: "module" });
  const split = lineSplitter();
  const received: Line[][] = [];
  let alive = true;
  let wake = (): void => {};

  function enqueue(text: string): void {
    if (alive) received.push(split(new TextEncoder().encode(text)));
    wake();
  }
  function kill(): void {
    alive = false;
    worker.terminate();
    wake();
  }

  worker.onmessage = ({ data }) => enqueue(data);
  worker.onerror = (event) => {
    event.preventDefault();
    const report: Report = { type: "broken", message: event.message || "its worker did not load; reload the page" };
    if (job.type === "programs") enqueue(`${JSON.stringify(report)}\n`);
    kill();
  };
  worker.postMessage(JSON.stringify(job));

  return {
    send: (line) => worker.postMessage(line),
    async receive() {
      while (alive && received.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      return received.shift();
    },
    kill,
    alive: () => alive,
    hold() {},
  };
}
