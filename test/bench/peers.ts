// cst-ptc beside pi and Codex, which it installs from npm. By hand: `FILES=50000 RUNS=5 npm run bench -- peers`.
// Each agent runs in namespaces of its own, where loopback is the only network and every other process is the agent's.
import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { succeed } from "../support/package.ts";
import { AGENTS } from "./peers/agents.ts";

const FILES = Number(process.env.FILES ?? 2000);
const RUNS = Number(process.env.RUNS ?? 5);
const INSTALLED = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cst-ptc", "bench-peers");
const ISOLATED = [
  ...[
    "unshare",
    ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
    "--net",
    "--pid",
    "--kill-child",
    "--mount-proc",
  ],
  ...["sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"],
];

function requireMachine() {
  if (![FILES, RUNS].every((count) => Number.isInteger(count) && count > 0))
    throw new Error("FILES and RUNS must be whole numbers above 0.");
  try {
    succeed([...ISOLATED, "true"], "/");
  } catch (error) {
    throw new Error(
      `The peers run only in a network namespace, and none can be made. Use Linux with unshare and ip, as root or with user namespaces allowed.\n${error.message}`,
    );
  }
  if (!Bun.semver.satisfies(succeed(["node", "--version"], "/").trim(), ">=22.19"))
    throw new Error("pi needs Node 22.19 or later. Put one first on the PATH.");
}

/** With no install scripts, so that no code of a peer runs outside its namespace. */
function installPeers() {
  const packages = Object.values(AGENTS).flatMap(({ npm }) => npm ?? []);
  fs.mkdirSync(INSTALLED, { recursive: true });
  const flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
  succeed(["npm", "install", "--prefix", INSTALLED, ...flags, ...packages], INSTALLED);
}

export function* figures() {
  requireMachine();
  installPeers();
  const inside = [...ISOLATED, process.execPath, join(import.meta.dir, "peers", "inside.ts")];
  const env = { ...process.env, PATH: `${join(INSTALLED, "node_modules", ".bin")}:${process.env.PATH}` };
  const [ours, ...peers] = Object.keys(AGENTS).map((name) => ({
    name,
    rows: JSON.parse(succeed([...inside, name, String(FILES), String(RUNS)], INSTALLED, env)),
  }));
  for (const [at, [label, own, unit]] of ours.rows.entries()) {
    for (const { name, rows } of [ours, ...peers]) yield [`${label}: ${name}`, rows[at][1], unit];
    yield ["  against the best peer", (100 * own) / Math.min(...peers.map(({ rows }) => rows[at][1])), "%"];
  }
}
