import { messageOf } from "#guards/errors.ts";
import type { OsSandbox, SandboxKind } from "../confinement.ts";
import type { Environment } from "../environment.ts";
import { monitorProblem, TRIAL_MS } from "../monitor/support.ts";
import { Bubblewrap, COMMAND_FLAGS } from "./bubblewrap.ts";
import { HOLDER_FLAGS } from "./holder.ts";
import { Landlock } from "./landlock.ts";
import { landlockAbi } from "./landlock-rules.ts";
import { Libc } from "./libc.ts";
import { statOf, systemProgram } from "./paths.ts";
import { SANDBOX_EXEC, Seatbelt } from "./seatbelt.ts";
import { trialProfiles } from "./seatbelt-profile.ts";
import { Seccomp } from "./seccomp.ts";

interface Problem {
  why: string;
  cure: string;
}

interface SandboxStatus {
  kind: SandboxKind;
  works: boolean;
  /** Why it does not work here, and what would make it. */
  problem?: Problem;
  /** What it does not cover on this machine, a sentence each. */
  gaps: string[];
}

type Probe = { sandbox: OsSandbox; gaps: string[] } | Problem;

const KINDS: readonly SandboxKind[] = ["bwrap", "landlock", "seccomp", "seatbelt"];

/** The best sandbox that works here, or only the one wanted. It starts nothing that lasts until its first command. */
export function chooseSandbox(wanted: SandboxKind | undefined, env: Environment): OsSandbox | undefined {
  for (const kind of wanted ? [wanted] : KINDS) {
    const found = probe(kind, env);
    if ("sandbox" in found) return found.sandbox;
  }
  return undefined;
}

/** Every kind, in order of preference. */
export function sandboxReport(env: Environment): SandboxStatus[] {
  return KINDS.map((kind) => {
    const found = probe(kind, env);
    return "sandbox" in found
      ? { kind, works: true, gaps: found.gaps }
      : { kind, works: false, problem: found, gaps: [] };
  });
}

function probe(kind: SandboxKind, env: Environment): Probe {
  const [platform, system] = kind === "seatbelt" ? ["darwin", "macOS"] : ["linux", "Linux"];
  if (process.platform !== platform) return { why: `It exists only on ${system}.`, cure: "Use another kind." };
  try {
    if (kind === "bwrap") return probeBubblewrap(env);
    if (kind === "seccomp") return monitorProblem() ?? { sandbox: new Seccomp(), gaps: SECCOMP_GAPS };
    return kind === "landlock" ? probeLandlock() : probeSeatbelt();
  } catch (error) {
    return { why: `It could not be tried: ${messageOf(error)}`, cure: "Use another kind." };
  }
}

function probeBubblewrap(environment: Environment): Probe {
  const [bwrap, nsenter, env] = ["bwrap", "nsenter", "env"].map((name) => systemProgram(name, environment));
  if (!bwrap) return { why: "bwrap is not in a system folder on PATH.", cure: "Install the bubblewrap package." };
  if (!nsenter || !env) return { why: "nsenter or env is missing.", cure: "Install util-linux and coreutils." };
  // One inside the other, as commands will be.
  const why = failureOf([bwrap, ...HOLDER_FLAGS, bwrap, ...COMMAND_FLAGS, env, "--default-signal=INT"]);
  if (!why) return { sandbox: new Bubblewrap({ bwrap, nsenter, env }), gaps: BUBBLEWRAP_GAPS };
  if (why.includes("default-signal")) return { why, cure: "Install GNU coreutils 8.31 or later." };
  return { why, cure: "Allow user namespaces, which a container, AppArmor or user.max_user_namespaces may forbid." };
}

function probeLandlock(): Probe {
  const abi = landlockAbi(new Libc());
  if (abi > 0) return { sandbox: new Landlock(), gaps: landlockGaps(abi) };
  return { why: "This kernel offers no Landlock.", cure: "Use Linux 5.13 or later, with landlock in its lsm= list." };
}

function probeSeatbelt(): Probe {
  const why = statOf(SANDBOX_EXEC)
    ? trialProfiles()
        .map((profile) => failureOf([SANDBOX_EXEC, "-p", profile, "/bin/sh", "-c", ":"]))
        .find(Boolean)
    : `${SANDBOX_EXEC} is missing.`;
  return why
    ? { why, cure: "Start cst-ptc outside any other sandbox." }
    : { sandbox: new Seatbelt(), gaps: SEATBELT_GAPS };
}

function failureOf(argv: string[]): string | undefined {
  const { success, stderr } = Bun.spawnSync(argv, { cwd: "/", env: {}, stdout: "ignore", timeout: TRIAL_MS });
  return success ? undefined : stderr.toString().trim() || "A trial run failed.";
}

const READS = "Commands can read any file of yours that no rule denies.";
const GIT = "Git can show any committed file, and lines made only of git commands can read and change tracked ones.";

const BUBBLEWRAP_GAPS = [
  READS,
  GIT,
  "Rules hold for paths that exist when a command starts, and not inside node_modules or Python environments.",
  "A command can add new files to .git.",
];

const SECCOMP_GAPS = [
  "It stops mistakes, not attacks: a program can swap a path after it is checked, or take over another of your processes.",
  READS,
  "Denied files in the workspace are hidden from read-only commands only, and their names stay visible.",
  "Nothing inside the workspace is kept read-only: a script can change .agent. Git's hooks and config are checked only after it ends.",
  "Unix sockets, such as Docker's and ssh-agent's, can be reached, and other processes can be signalled.",
  "No network also means no loopback: a test that listens on a port needs the network.",
  "A program that lets nobody read its memory, such as ssh-agent, can open no file.",
];

const SEATBELT_GAPS = [
  "This backend has never been run on macOS by its authors.",
  READS,
  GIT,
  "Servers on this machine's loopback can be reached without the network.",
  "Rules hold for paths that exist when a command starts, and not inside node_modules or Python environments.",
];

function landlockGaps(abi: number): string[] {
  return [
    READS,
    "Denied files in the workspace are hidden from read-only commands only, and their names stay visible.",
    "Nothing inside the workspace is kept read-only: a script can change .agent. Git's hooks and config are checked only after it ends.",
    "Unix sockets, such as Docker's and ssh-agent's, can be reached, and other processes can be signalled.",
    "Modes and times of files outside the workspace can be changed.",
    "No network also means no loopback: a test that listens on a port needs the network.",
    ...(abi < 2 ? ["Before Linux 5.19, files cannot be renamed or linked from one folder to another."] : []),
    ...(abi < 3 ? ["Before Linux 6.2, files outside the workspace can be truncated."] : []),
    ...(abi < 4 ? ["Before Linux 6.7, 32-bit programs can use the network."] : []),
    ...(abi < 6 ? ["Before Linux 6.12, abstract Unix sockets, such as X11's, can be reached."] : []),
  ];
}
