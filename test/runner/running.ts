import { afterAll, onTestFinished } from "bun:test";
import { DEFAULT_LIMITS } from "#runner/program.ts";
import { createProcessRunner } from "#runner/subprocess.ts";

const TOOLS = {
  "#atomic": () => ({ ok: true }),
  run_shell: () => ({ ok: true }),
  echo: (args) => ({ ok: true, value: args }),
  text: ({ length }) => ({ ok: true, value: "x".repeat(length) }),
  wait: ({ ms }) => Bun.sleep(ms).then(() => ({ ok: true, value: ms })),
  read_file: () => ({ ok: false, failure: { code: "failed", message: "No such file." } }),
  refused: async () => ({ ok: false, failure: { code: "denied", message: "Not now.", rule: "freeze" } }),
};

function bind(runner) {
  return async (code, { signal = new AbortController().signal, onPrint = () => {}, inputs, state } = {}) => {
    const [printed, finished] = [[], []];
    const host = {
      call(tool, args) {
        const outcome = TOOLS[tool](args);
        Promise.resolve(outcome).then(() => finished.push(args));
        return outcome;
      },
      print(values) {
        printed.push(values.join(" "));
        onPrint();
      },
    };
    return {
      ...(await runner.run({ code, tools: Object.keys(TOOLS).slice(1), inputs, state }, host, signal)),
      printed,
      finished,
    };
  };
}

/** Runs programs against a few small tools, in one runner for a whole test file. */
export function sharedRunner() {
  const runner = createProcessRunner(DEFAULT_LIMITS);
  afterAll(() => runner.close());
  return bind(runner);
}

/** The same, in a runner for the running test. */
export function limitedRunner(limits) {
  const runner = createProcessRunner({ ...DEFAULT_LIMITS, ...limits });
  onTestFinished(() => runner.close());
  return bind(runner);
}
