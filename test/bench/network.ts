// A download through the sandbox's proxy against a direct one, and what a command that uses no network pays.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines } from "../support/executable.ts";
import { benchPlace, median, programMs, RUNS, repeat, timed } from "./measure.ts";

const MB = 2 ** 20;
const TRIES = Math.min(RUNS, 7);
const CHUNK = Buffer.alloc(MB, "x");

export async function* figures() {
  const server = Bun.serve({ hostname: "127.0.0.2", port: 0, fetch: download });
  const direct = place({ commands: ["sh get.sh"], network: true });
  const proxied = place({ hosts: ["127.0.0.2"] });
  for (const [label, query] of [
    ["64 MB at 1 Gbit/s", "mb=64&rate=119"],
    ["256 MB at loopback's own speed", "mb=256"],
  ]) {
    const script = `curl -sSf -w %{time_total} -o /dev/null '${server.url}?${query}'`;
    const pairs = await repeat(
      async () => [await downloadMs(direct, script), await downloadMs(proxied, script)],
      TRIES,
    );
    yield [`${label}, direct`, median(pairs.map(([ms]) => ms)), "ms"];
    yield ["  through the proxy", median(pairs.map(([, ms]) => ms)), "ms"];
    yield ["  ratio", 100 * median(pairs.map(([alone, ours]) => ours / alone)), "% of the direct time"];
  }
  await server.stop(true);

  for (const [label, where] of [
    ["with a grant, so no proxy", direct],
    ["behind the proxy", proxied],
  ]) {
    writeFileSync(join(where.cwd, "get.sh"), ":");
    yield [`a command with no connection, ${label}`, await programMs(where, GET, RUNS, where.flags), "ms"];
    yield ["  as a session's first", median(await repeat(async () => (await once(where, ":")).call.ms, TRIES)), "ms"];
  }
}

const GET = `const { exitCode, stdout, stderr } = await tools.run_shell({ command: "sh get.sh" });
if (exitCode) throw new Error(stderr);
return stdout;`;

function place(rule) {
  const made = benchPlace();
  const policy = join(made.env.HOME, "policy.json");
  writeFileSync(policy, JSON.stringify({ rules: [{ id: "bench", decision: "allow", ...rule }] }));
  writeFileSync(join(made.cwd, "get.ts"), GET);
  return { ...made, env: { ...made.env, CST_SANDBOX: "bwrap" }, flags: ["--preset", "basic", "--policy", policy] };
}

async function once(where, script) {
  writeFileSync(join(where.cwd, "get.sh"), script);
  const events = jsonLines((await timed(where, ["run", "get.ts", "--json", ...where.flags])).stdout);
  return Object.fromEntries(events.map((event) => [event.type, event]));
}

/** By curl's own clock, in a new session, so the proxy's start is counted. */
const downloadMs = async (where, script) => 1000 * (await once(where, script)).result.value;

/** `rate` is in megabytes a second. */
function download(request) {
  const { mb, rate = Infinity } = Object.fromEntries(new URL(request.url).searchParams);
  return new Response(async function* () {
    const began = performance.now();
    for (let sent = 1; sent <= mb; sent++) {
      const early = (1000 * sent) / rate - (performance.now() - began);
      if (early > 1) await Bun.sleep(early);
      yield CHUNK;
    }
  });
}
