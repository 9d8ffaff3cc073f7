import { isPlainlyRight } from "#sdk-gen/check/quick-check.ts";
import type { Child } from "../child-runner.ts";
import type { TypeChecker, TypeFinding } from "../type-checker.ts";

const TIMEOUT_MS = 5000;
const CACHE_SIZE = 32;

/**
 * Checks programs in a child process or a worker, which starts with the first that the quick check cannot clear. A check
 * is given up after `timeoutMs`.
 */
export function createChildChecker(sdk: string, spawnChild: () => Child, timeoutMs = TIMEOUT_MS): TypeChecker {
  const answers = new Map<string, Promise<TypeFinding[]>>();
  let queue: Promise<unknown> = Promise.resolve();
  let child: Child | undefined;
  let closed = false;

  function liveChild(): Child {
    if (child?.alive()) return child;
    child = spawnChild();
    child.send(JSON.stringify(sdk));
    return child;
  }

  async function ask(code: string): Promise<TypeFinding[]> {
    if (closed) return [];
    const asked = liveChild();
    const deadline = setTimeout(asked.kill, timeoutMs);
    deadline.unref?.();
    try {
      asked.send(JSON.stringify(code));
      for (let lines = await asked.receive(); lines; lines = await asked.receive()) {
        if (lines[0]) return JSON.parse(lines[0].text);
      }
      asked.kill();
      return [];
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
    if (answers.size > CACHE_SIZE && oldest !== undefined) answers.delete(oldest);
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
    check: async (code, signal) =>
      signal.aborted || isPlainlyRight(code, sdk) ? [] : waitFor(answerFor(code), signal),
    close() {
      closed = true;
      child?.kill();
    },
  };
}

function waitFor(answer: Promise<TypeFinding[]>, signal: AbortSignal): Promise<TypeFinding[]> {
  return new Promise((resolve) => {
    // The child never keeps this process alive, so somebody who waits for it has to.
    const hold = setInterval(() => {}, TIMEOUT_MS);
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
