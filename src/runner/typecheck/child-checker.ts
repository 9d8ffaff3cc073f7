import type { Child } from "../child-runner.ts";
import type { TypeChecker, TypeFinding } from "../type-checker.ts";

const PATIENCE_MS = 5000;
const REMEMBERED = 32;

/** Checks programs in a child process or a worker, which starts on first use. A check is given up after `patienceMs`. */
export function createChildChecker(sdk: string, spawnChild: () => Child, patienceMs = PATIENCE_MS): TypeChecker {
  const answers = new Map<string, Promise<TypeFinding[]>>();
  let queue: Promise<unknown> = Promise.resolve();
  let child: CheckerProcess | undefined;
  let closed = false;

  function liveChild(): CheckerProcess {
    if (!child?.alive()) child = checkerIn(spawnChild(), sdk);
    return child;
  }

  async function ask(code: string): Promise<TypeFinding[]> {
    if (closed) return [];
    const asked = liveChild();
    const deadline = setTimeout(asked.kill, patienceMs);
    deadline.unref?.();
    try {
      return (await asked.ask(code)) ?? [];
    } finally {
      clearTimeout(deadline);
    }
  }

  function answerFor(code: string): Promise<TypeFinding[]> {
    const known = answers.get(code);
    if (known) return known;
    const answer = queue.then(() => ask(code)).catch(() => []);
    queue = answer;
    answers.set(code, answer);
    const [oldest] = answers.keys();
    if (answers.size > REMEMBERED && oldest !== undefined) answers.delete(oldest);
    return answer;
  }

  return {
    warm() {
      try {
        if (!closed) liveChild();
      } catch {
        // `check` tries again.
      }
    },
    check: async (code, signal) => (signal.aborted ? [] : waitFor(answerFor(code), signal)),
    close() {
      closed = true;
      child?.kill();
    },
  };
}

function waitFor(answer: Promise<TypeFinding[]>, signal: AbortSignal): Promise<TypeFinding[]> {
  return new Promise((resolve) => {
    // The child never keeps this process alive, so somebody who waits for it has to.
    const hold = setInterval(() => {}, PATIENCE_MS);
    const finish = (findings: TypeFinding[]) => {
      clearInterval(hold);
      signal.removeEventListener("abort", cancel);
      resolve(findings);
    };
    const cancel = () => finish([]);
    signal.addEventListener("abort", cancel);
    void answer.then(finish);
  });
}

interface CheckerProcess {
  alive(): boolean;
  /** One program at a time. Gives nothing if the process ends first. */
  ask(code: string): Promise<TypeFinding[] | undefined>;
  kill(): void;
}

function checkerIn({ send, receive, kill, alive }: Child, sdk: string): CheckerProcess {
  async function ask(code: string): Promise<TypeFinding[] | undefined> {
    send(JSON.stringify(code));
    for (let lines = await receive(); lines; lines = await receive()) {
      if (lines[0]) return JSON.parse(lines[0].text);
    }
    kill();
    return undefined;
  }

  send(JSON.stringify(sdk));
  return { ask, kill, alive };
}
