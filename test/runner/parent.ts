// A parent for the tests to watch: runs each argument as a program, the later ones after a line on standard input.

import { DEFAULT_LIMITS } from "#runner/program.ts";
import { createProcessRunner } from "#runner/subprocess.ts";

const runner = createProcessRunner(DEFAULT_LIMITS);
const host = { call: () => ({ ok: true }), print: (values) => console.log(...values) };
runner.warm();
for (const [index, code] of process.argv.slice(2).entries()) {
  if (index > 0) prompt("");
  const outcome = await runner.run({ code, tools: [] }, host, new AbortController().signal);
  console.log(outcome.ok ? outcome.value : outcome.error.message);
}
