// Ends the commands of an agent that was killed. A small shell waits on a pipe that only the agent holds open.
import { selfCommand } from "./self.ts";
import { liveSessions, sessionProcesses, signalEach } from "./terminal/processes.ts";

const SWEEP_MS = 2000;

/** Each line lists the sessions still alive. Their first groups are stopped at once, since the full search is slower. */
const SCRIPT = `while read -r line; do leaders=$line; done
[ -n "$leaders" ] || exit
for leader in $leaders; do kill -s STOP -- "-$leader"; done
"$@" $leaders
for leader in $leaders; do kill -s KILL -- "-$leader"; done`;

class Reaper {
  readonly #running = new Set<number>();
  /** Leaders that have exited, and may have left jobs behind. */
  #exited: number[] = [];
  #shell: Bun.Subprocess<"pipe", "ignore", "ignore"> | undefined;
  #sweep: Timer | undefined;

  add(leader: number, exited: Promise<unknown>): void {
    this.#running.add(leader);
    this.#tell();
    exited.then(() => {
      this.#running.delete(leader);
      this.#exited.push(leader);
      this.#sweep ??= setTimeout(() => this.#forgetEnded(), SWEEP_MS).unref();
    });
  }

  /** Soon, since the system may give an ended session's number to another. */
  #forgetEnded(): void {
    this.#exited = liveSessions(this.#exited);
    this.#sweep = this.#exited.length > 0 ? setTimeout(() => this.#forgetEnded(), SWEEP_MS).unref() : undefined;
    this.#tell();
  }

  #tell(): void {
    if (!this.#shell || this.#shell.exitCode !== null || this.#shell.signalCode !== null) {
      const argv = ["/bin/sh", "-c", SCRIPT, "cst-ptc-reaper", ...selfCommand(), "--internal-reap"];
      const env = { PATH: "/usr/bin:/bin" };
      this.#shell = Bun.spawn(argv, {
        cwd: "/",
        env,
        detached: true,
        stdin: "pipe",
        stdout: "ignore",
        stderr: "ignore",
      });
      this.#shell.unref();
    }
    try {
      this.#shell.stdin.write(`${[...this.#running, ...this.#exited].join(" ")}\n`);
      this.#shell.stdin.flush();
    } catch {
      // It has just died. The next line starts another.
      this.#shell = undefined;
    }
  }
}

const reaper = new Reaper();

/** Makes the session that a detached child leads end with this process, however that ends. Not for Windows. */
export function endWithAgent(leader: number, exited: Promise<unknown>): void {
  reaper.add(leader, exited);
}

/** What `--internal-reap` does. Processes are stopped first, so that none is forked or orphaned out of sight. */
export function reap(leaders: number[]): void {
  const find = (): ReturnType<typeof sessionProcesses> => liveSessions(leaders).flatMap(sessionProcesses);
  signalEach(find(), "SIGSTOP");
  signalEach(find(), "SIGKILL");
}
