// A lock between processes, kept as files in a folder. Each process leaves a claim and then looks for others, so two can
// never both miss each other. The claim of a process that has ended counts for nothing.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "#guards/errors.ts";

const TIMEOUT_MS = 10_000;
/** `ps` gives whole seconds, and a process learns its own start a little late. */
const START_SLACK_MS = 3000;

let ownStart: string | undefined;

/** Gives the function that unlocks, or else the holder's pid. Locks with different `prefix`es can share a folder. */
export function tryLock(folder: string, prefix = ""): (() => void) | number {
  const own = `${prefix}${ownClaim()}.${Math.random().toString(36).slice(2)}`;
  const remove = (claim: string): void => rmSync(join(folder, claim), { force: true, recursive: true });
  writeFileSync(join(folder, own), "", { flag: "wx" });
  const others = readdirSync(folder).filter((claim) => claim.startsWith(prefix) && claim !== own);
  const holder = others.map((claim) => claim.slice(prefix.length)).find(isAlive);
  if (holder) {
    remove(own);
    return Number.parseInt(holder, 10);
  }
  others.forEach(remove);
  return () => remove(own);
}

/** Two processes that see each other both give up, so each waits a random time before it tries again. */
export function retryDelayMs(): number {
  return 1 + Math.random() * 25;
}

/** Waits for the lock, and holds it during `work`. `what` names the thing that is locked, for the error. */
export async function whileLocked<T>(
  folder: string,
  what: string,
  work: () => T | Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const end = Date.now() + TIMEOUT_MS; Date.now() < end; await Bun.sleep(retryDelayMs())) {
    signal?.throwIfAborted();
    const unlock = tryLock(folder);
    if (typeof unlock === "number") continue;
    try {
      return await work();
    } finally {
      unlock();
    }
  }
  throw new Error(`Another cst-ptc is working on ${what}. Try again, or if none is, empty ${folder}.`);
}

/** Names this process, as `isAlive` takes it. */
export function ownClaim(): string {
  ownStart ??= linuxStart(process.pid) ?? String(Math.round(performance.timeOrigin));
  return `${process.pid}.${ownStart}`;
}

/** A pid alone proves nothing, since it is given out again. Its start time tells the two apart. */
export function isAlive(claim: string): boolean {
  const [number, start] = claim.split(".");
  const pid = Number(number);
  if (!(pid > 0)) return false;
  if (linuxStart(process.pid)) return linuxStart(pid) === start;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== "EPERM") return false;
  }
  const started = startByPs(pid);
  return Number.isNaN(started) || Math.abs(started - Number(start)) < START_SLACK_MS;
}

/** The boot, and the clock tick in it. Undefined for a process that has ended, reaped or not. */
function linuxStart(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (fields[0] === "Z" || fields[0] === "X") return undefined;
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8)}-${fields[19]}`;
  } catch {
    return undefined;
  }
}

/** Windows has no `ps`, so there any living pid counts as the holder. */
function startByPs(pid: number): number {
  if (process.platform === "win32") return Number.NaN;
  try {
    const { stdout } = Bun.spawnSync(["/bin/ps", "-o", "lstart=", "-p", `${pid}`], { env: { LC_ALL: "C", TZ: "UTC" } });
    return Date.parse(`${stdout.toString().trim()} UTC`);
  } catch {
    return Number.NaN;
  }
}
