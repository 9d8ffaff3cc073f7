// Measures one agent, from inside the namespaces that ../peers.ts makes, and prints its rows as JSON.
import fs from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { succeed } from "../../support/package.ts";
import { benchPlace, median, repeat } from "../measure.ts";
import { AGENTS } from "./agents.ts";
import { ANSWER, scriptedModel } from "./model.ts";

if (process.pid !== 1 || Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("An agent may run only where loopback is the only network. Use npm run bench -- peers.");

const [name, files, runs] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
const agent = AGENTS[name];
const PAUSE_MS = 400;
const TURN_LIMIT_MS = 120_000;
const COUNTS = [1, 2, 3, 4, 5];
const WORK = [
  agent.read("count.txt"),
  ...COUNTS.flatMap((count) => [
    agent.edit("count.txt", `count ${count - 1}`, `count ${count}`),
    agent.run("sh check.sh"),
  ]),
];

function write(folder, contents) {
  for (const [path, text] of Object.entries(contents)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), text);
  }
}

/** A new home, and a committed repository with `size` source files of 2 KB. */
function repository(size) {
  const place = benchPlace();
  for (let n = 0; n < size; n++) {
    write(place.cwd, { [`src/${Math.floor(n / 1000)}/${n % 50}/${n}.ts`]: `// ${n}\n`.padEnd(2000, "let x = 1;\n") });
  }
  write(place.cwd, { "check.sh": "cat count.txt >>checked.txt && echo passed\n" });
  const git = "git -c user.name=t -c user.email=t@localhost -c gc.auto=0";
  succeed(["sh", "-c", `git init -q && git add -A && ${git} commit -qm start`], place.cwd, place.env);
  return place;
}

/** This is process 1 of its namespace, so all the others are the agent's. */
const agentProcesses = () => fs.readdirSync("/proc").filter((entry) => Number(entry) > 1);

function residentMiB(pid) {
  try {
    const fields = fs
      .readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ");
    // Between fork and exec (flag 0x40) a child shows its parent's pages, which are counted already.
    if (Number(fields[6]) & 0x40) return 0;
    return Number(/^VmRSS:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

function endAgent() {
  for (const pid of agentProcesses()) {
    try {
      process.kill(Number(pid), "SIGKILL");
    } catch {
      // It has ended since the listing.
    }
  }
}

/** Sampling memory slows the agent, so a turn gives either its times or, with `sampleMs`, its peak. */
async function turn({ cwd, env }, calls, sampleMs?) {
  const { base, seen, stop } = scriptedModel(calls, calls.length > 0 ? PAUSE_MS : 0);
  write(env.HOME, agent.home?.(base) ?? {});
  write(cwd, { "count.txt": "count 0\n", "checked.txt": "" });
  let peakMiB = 0;
  function sample() {
    const now = agentProcesses().reduce((sum, pid) => sum + residentMiB(pid), 0);
    peakMiB = Math.max(peakMiB, now);
  }
  const sampler = sampleMs && setInterval(sample, sampleMs);
  const options = { cwd, env: { ...env, ...agent.env }, stdin: "ignore", stderr: "pipe", timeout: TURN_LIMIT_MS };
  const began = performance.now();
  const child = Bun.spawn(agent.command(base, "Do the task"), options);
  const output = Promise.all([child.stdout.text(), child.stderr.text()]);
  const code = await child.exited;
  const ms = performance.now() - began - seen.pausedMs;
  clearInterval(sampler);
  // Nothing that is left running may help the next turn.
  endAgent();
  await stop();
  const [stdout, stderr] = await output;
  const checked = calls.length > 0 ? COUNTS.map((count) => `count ${count}\n`).join("") : "";
  if (code !== 0 || !stdout.includes(ANSWER) || fs.readFileSync(join(cwd, "checked.txt"), "utf8") !== checked)
    throw new Error(`${name} did not do the work (exit ${code}).\n${stderr}\n${seen.lastRequest.slice(-1000)}`);
  return { ms, firstRequestMs: seen.firstRequestAt - began, peakMiB };
}

const empty = repository(0);
const plain = await repeat(() => turn(empty, []), runs);
const plainPeak = (await turn(empty, [], 1)).peakMiB;

const project = repository(files);
const firstEver = await turn(project, WORK);
const working = [];
for (let run = 0; run < runs; run++) working.push((await turn(project, WORK)).ms);
const workingPeak = (await turn(project, WORK, 20)).peakMiB;

const at = `at ${files} files`;
console.log(
  JSON.stringify([
    ["Start to first request", median(plain.map(({ firstRequestMs }) => firstRequestMs)), "ms"],
    ["A plain turn", median(plain.map(({ ms }) => ms)), "ms"],
    ["Peak memory of a plain turn", plainPeak, "MiB"],
    [`A working turn ${at}`, median(working), "ms"],
    [`The first working turn ${at}`, firstEver.ms, "ms"],
    [`Peak memory of a working turn ${at}`, workingPeak, "MiB"],
  ]),
);
