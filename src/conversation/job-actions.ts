// The user's side of background jobs: listing and stopping them, and what ends when the session is left.
import type { BackgroundJob, JobSummary } from "#system/process/background-jobs.ts";
import { plainOutput, shortened } from "#text/printable.ts";
import type { Words } from "#text/words.ts";
import type { JobActions } from "./conversation.ts";
import type { CurrentSession } from "./current-session.ts";

/** Jobs, then terminal sessions that still run. */
export function jobsOf({ opened }: CurrentSession): JobSummary[] {
  if (!opened) return [];
  const terminals = (opened.jobs.terminals?.list() ?? []).map(({ id, start: { run } }) => ({
    id,
    command: typeof run === "string" ? run : run.join(" "),
  }));
  return [...opened.jobs.all.map(({ id, command, ending }) => ({ id, command, ending })), ...terminals];
}

export function jobActions(state: { current: CurrentSession; tell(text: string): void }): JobActions {
  function jobNamed(id: string): BackgroundJob {
    const job = state.current.opened?.jobs.find(id);
    if (!job) throw new Error(`There is no job ${shortened(id, 40)}. /jobs lists them.`);
    return job;
  }
  return {
    list: () => jobsOf(state.current),
    output(id) {
      const { output } = jobNamed(id);
      return state.current.session.log.conceal(plainOutput(output));
    },
    async stop(id) {
      const terminal = state.current.opened?.jobs.terminals?.list().find((terminal) => terminal.id === id);
      if (terminal) {
        await terminal.close();
        return state.tell(`The user has closed the terminal session ${id}.`);
      }
      const job = jobNamed(id);
      if (job.ending) throw new Error(`Job ${id} has ended: it ${job.ending}.`);
      job.stop("the user");
      await job.wait(new AbortController().signal);
    },
    moveToBackground: () => state.current.opened?.jobs.moveForeground().map(({ id }) => id) ?? [],
  };
}

function stillRunning(jobs: readonly JobSummary[]): string {
  const running = jobs.filter(({ ending }) => ending === undefined);
  return running.map(({ id, command }) => `${id} \`${shortened(command, 60)}\``).join(", ");
}

/** Undefined when nothing runs. */
export function leavingWords(jobs: readonly JobSummary[]): Words | undefined {
  const names = stillRunning(jobs);
  return names
    ? { en: `Leaving ends the running jobs: ${names}.`, zh: `退出会结束运行中的任务：${names}。` }
    : undefined;
}

/** For after the session has closed. Undefined when nothing ran. */
export function endedWords(jobs: readonly JobSummary[]): Words | undefined {
  const names = stillRunning(jobs);
  return names ? { en: `Jobs ended with the session: ${names}.`, zh: `随会话结束的任务：${names}。` } : undefined;
}

/** For a status line. */
export function jobCountWords(count: number): Words {
  return { en: count === 1 ? "1 job" : `${count} jobs`, zh: `${count} 个任务` };
}
