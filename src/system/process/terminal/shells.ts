import { currentFolder, type SessionProcess } from "./processes.ts";

const SHELL = /^(r?ba|da|a|z|[mlo]?k|pdk|t?c|fi|ya|po|xon|pw|elvi|o|y)?sh([-.\d].*)?$|^(nu|busybox|powershell)$/;
/** These pass keys on to a shell that may be out of sight. */
const RELAY =
  /^(ssh|mosh.*|telnet|tmux.*|screen|zellij|script|expect|su|sudo|doas|login|docker.*|podman|nerdctl|kubectl|oc|lxc|adb|nc|ncat|socat)$/;
/** `sh -c` with nothing to run after its one program, as npm and make use it. */
const ONE_PROGRAM = /^-c (?! *(\.|source|eval|command|builtin) )[^;&|`$()\n]*$/;
const SANDBOX_WRAPPERS = ["bwrap", "nsenter"];

export interface Shells {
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
