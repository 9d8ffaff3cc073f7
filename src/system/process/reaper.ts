// Ends the commands of an agent that was killed. A small shell waits on a pipe that only the agent holds open.
import { entriesOf, textOf } from "./os-sandbox/paths.ts";
import { selfCommand } from "./self.ts";
import { liveSessions, sessionProcesses, signalEach } from "./terminal/processes.ts";

const SWEEP_MS = 2000;

const NO_MARK = "none";

/** Each line is a mark and the sessions still alive. Their first groups are stopped at once, since the search is slower. */
const SCRIPT = `while read -r first rest; do mark=$first leaders=$rest; done
[ "$mark$leaders" != ${NO_MARK} ] || exit
for leader in $leaders; do kill -s STOP -- "-$leader"; done
"$@" "$mark" $leaders
for leader in $leaders; do kill -s KILL -- "-$leader"; done`;

class Reaper {
  readonly #running = new Set<number>();
  /** Leaders that have exited, and may have left jobs behind. */
  #exited: number[] = [];
  #shell: Bun.Subprocess<"pipe", "ignore", "ignore"> | undefined;
  #sweep: Timer | undefined;
  #mark = `CST_STARTED_BY_${crypto.randomUUID().slice(-12)}`;

  constructor() {
    // A daemon that left its session on purpose outlives an orderly exit.
    process.on("exit", () => {
      this.#mark = NO_MARK;
      if (this.#shell) this.#tell();
    });
  }

  /**
   * For the environment of a command that is about to start. The variable finds its processes even if this one dies
   * before `add`, or they leave their session.
   */
  marked(env: Record<string, string>): Record<string, string> {
    this.#tell();
    return { ...env, [this.#mark]: "1" };
  }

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
      this.#shell.stdin.write(`${[this.#mark, ...this.#running, ...this.#exited].join(" ")}\n`);
      this.#shell.stdin.flush();
    } catch {
      // It has just died. The next line starts another.
      this.#shell = undefined;
    }
  }
}

let reaper: Reaper | undefined;

/** Makes commands end with this process, however that ends. Not for Windows. */
export function sharedReaper(): Reaper {
  reaper ??= new Reaper();
  return reaper;
}

/** What `--internal-reap` does. Processes are stopped first, so that none is forked or orphaned out of sight. */
export function reap([mark = NO_MARK, ...leaders]: string[]): void {
  const find = (): { pid: number }[] => [
    ...liveSessions(leaders.map(Number)).flatMap(sessionProcesses),
    ...(mark === NO_MARK ? [] : markedWith(mark)),
  ];
  const stopped = find();
  signalEach(stopped, "SIGSTOP");
  signalEach([...stopped, ...find()], "SIGKILL");
}

/** Linux only. */
function markedWith(variable: string): { pid: number }[] {
  return entriesOf("/proc")
    .filter(({ name }) => /^\d+$/.test(name) && textOf(`/proc/${name}/environ`).includes(`${variable}=`))
    .map(({ name }) => ({ pid: Number(name) }));
}
