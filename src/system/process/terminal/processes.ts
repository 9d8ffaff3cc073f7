import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename } from "node:path";

interface SessionProcess {
  pid: number;
  parent: number;
  group: number;
  /** Its group is the one that its terminal gives keys and signals to. */
  foreground: boolean;
  argv: string[];
  /** What it was called, and the file behind that. */
  names: string[];
}

interface Entry extends Omit<SessionProcess, "argv" | "names"> {
  session?: number;
  argv?: string[];
}

const HAS_PROC = process.platform === "linux";

/** The live processes that `leader` began: those in its session, and their descendants, who may have left it. None on Windows. */
export function sessionProcesses(leader: number): SessionProcess[] {
  if (process.platform === "win32") return [];
  const all = HAS_PROC ? entriesFromProc() : entriesFromPs();
  const members = new Set(all.filter(({ group, session }) => group === leader || session === leader));
  // A set's iterator also visits what is added on the way.
  for (const member of members) {
    for (const child of all.filter(({ parent }) => parent === member.pid)) members.add(child);
  }
  return [...members].map(named);
}

/** Those of `leaders` whose session or group still has a process. */
export function liveSessions(leaders: readonly number[]): number[] {
  const live = new Set(
    (HAS_PROC ? entriesFromProc() : entriesFromPs()).flatMap(({ group, session }) => [group, session]),
  );
  return leaders.filter((leader) => live.has(leader));
}

function currentFolder(pid: number): string | undefined {
  if (HAS_PROC) return unlessGone(() => readlinkSync(`/proc/${pid}/cwd`));
  return /^n(.+)$/m.exec(outputOf(["lsof", "-a", "-d", "cwd", "-Fn", "-p", String(pid)]))?.[1];
}

export function signalEach(processes: readonly { pid: number }[], signal: NodeJS.Signals): void {
  for (const { pid } of processes) unlessGone(() => process.kill(pid, signal));
}

function entriesFromProc(): Entry[] {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    const stat = unlessGone(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
    if (!stat) return [];
    // The name comes before these fields, in brackets, and may hold anything.
    const [state, parent, group, session, , front] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (state === "Z") return [];
    const ids = { pid: Number(pid), parent: Number(parent), group: Number(group), session: Number(session) };
    return { ...ids, foreground: group === front };
  });
}

function entriesFromPs(): Entry[] {
  const lines = outputOf(["ps", "-A", "-ww", "-o", "pid=,ppid=,pgid=,tpgid=,stat=,args="]).split("\n");
  return lines.flatMap((line) => {
    const [pid, parent, group, front, state, ...argv] = line.trim().split(/\s+/);
    if (!state || state.startsWith("Z")) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), foreground: group === front, argv };
  });
}

function named(entry: Entry): SessionProcess {
  const commandLine = (): string => unlessGone(() => readFileSync(`/proc/${entry.pid}/cmdline`, "utf8")) ?? "";
  const argv = entry.argv ?? commandLine().replace(/\0$/, "").split("\0");
  const file = unlessGone(() => readlinkSync(`/proc/${entry.pid}/exe`));
  // A login shell is called "-bash".
  const names = [argv[0], file].flatMap((path) => (path ? basename(path).replace(/^-/, "") : []));
  return { ...entry, argv, names };
}

function outputOf(argv: string[]): string {
  return unlessGone(() => Bun.spawnSync(argv).stdout.toString()) ?? "";
}

/** A process may end at any moment, and its details with it. */
function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

const SHELL = /^(r?ba|da|a|z|[mlo]?k|pdk|t?c|fi|ya|po|xon|pw|elvi|o|y)?sh([-.\d].*)?$|^(nu|busybox|powershell)$/;
/** These pass keys on to a shell that may be out of sight. */
const RELAY =
  /^(ssh|mosh.*|telnet|tmux.*|screen|zellij|script|expect|su|sudo|doas|login|docker.*|podman|nerdctl|kubectl|oc|lxc|adb|nc|ncat|socat)$/;
/** `sh -c` with nothing to run after its one program, as npm and make use it. */
const ONE_PROGRAM = /^-c (?! *(\.|source|eval|command|builtin) )[^;&|`$()\n]*$/;
const SANDBOX_WRAPPERS = ["bwrap", "nsenter"];

interface Shells {
  folders: string[];
  /** Something other than a shell at its prompt may take the next keys. */
  busy: boolean;
}

/** The shells that may read what is typed, now or later. Undefined only when there is surely none. */
export function shellsAmong(processes: readonly SessionProcess[]): Shells | undefined {
  const programs = withoutWrappers(processes);
  const shells = programs.filter((process) => mayRunInput(process, programs));
  if (shells.length === 0 && programs.length > 0) return undefined;
  const interactive = shells.filter(isInteractive);
  const folders = (interactive.length > 0 ? interactive : shells).flatMap(({ pid }) => currentFolder(pid) ?? []);
  const busy = interactive.length === 0 || programs.some((process) => process.foreground && !isInteractive(process));
  return { folders: [...new Set(folders)], busy };
}

/** A wrapper would die of a signal meant for the program inside it, and take that along. */
export function withoutWrappers(processes: readonly SessionProcess[]): SessionProcess[] {
  return processes.filter(({ names }) => !names.some((name) => SANDBOX_WRAPPERS.includes(name)));
}

function mayRunInput({ pid, names, argv }: SessionProcess, all: readonly SessionProcess[]): boolean {
  if (names.length === 0 || names.some((name) => RELAY.test(name))) return true;
  if (!names.some((name) => SHELL.test(name))) return false;
  const onlyWaits = ONE_PROGRAM.test(argv.slice(1).join(" ")) && all.some(({ parent }) => parent === pid);
  return !onlyWaits;
}

function isInteractive({ names, argv }: SessionProcess): boolean {
  return names.some((name) => SHELL.test(name)) && argv.slice(1).every((word) => word.startsWith("-"));
}
