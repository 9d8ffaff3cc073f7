// What `terminal_session` does when it is given the id of a background job.

import type { BackgroundJob } from "#system/process/background-jobs.ts";
import { patternOf } from "#system/process/terminal/output-matcher.ts";
import type { ToolContext } from "./tool.ts";

const WAIT_SECONDS = 120;

interface JobRequest {
  action: string;
  until?: string;
  timeout?: number;
}

interface JobReply {
  session_id: string;
  output: string;
  running: boolean;
  exitCode?: number;
  truncated?: boolean;
}

export async function useJob(job: BackgroundJob, request: JobRequest, context: ToolContext): Promise<JobReply> {
  const { action, until, timeout = WAIT_SECONDS } = request;
  const { workspace, notice, signal } = context;
  if (action !== "exec" && action !== "close")
    throw new Error(`${job.id} is a job, and has no terminal. exec waits for it, and close ends it.`);
  if (action === "close") job.stop("the model");
  const pattern = until ? await patternOf(until) : undefined;
  const over = AbortSignal.any([signal, AbortSignal.timeout(timeout * 1000)]);
  const wait = (): Promise<void> => job.wait(over, pattern);
  // Where the write monitor does not follow the job, this takes the snapshots by which undo covers it.
  await workspace.ownChanges(() => workspace.journal.aroundCommand(wait, notice, signal, { launches: true }));
  signal.throwIfAborted();
  const running = job.ending === undefined;
  job.told = !running;
  if (job.blocked) notice(job.blocked);
  const { output, truncated } = job.read();
  return { session_id: job.id, output, running, exitCode: job.exitCode, ...(truncated && { truncated }) };
}
