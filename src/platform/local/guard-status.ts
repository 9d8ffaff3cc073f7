import { presetNames } from "#conversation/session/scopes.ts";
import { hostLimits, sandboxRequiredBy } from "#guards/policy/settings.ts";
import type { SandboxKind } from "#system/process/confinement.ts";
import { monitorProblem } from "#system/process/monitor/support.ts";
import { sandboxReport } from "#system/process/os-sandbox/choose.ts";
import { sandboxKind } from "./local-sandbox.ts";
import type { Setup } from "./setup.ts";

const CHIEF_GAP: Record<SandboxKind, string> = {
  bwrap: "commands can read outside the workspace",
  landlock: "path rules do not hold inside scripts; no loopback",
  seccomp: "stops mistakes, not attacks; no loopback",
  seatbelt: "commands can read outside the workspace",
};

const RULES_ALONE = [
  "Commands that are not read-only ask first, unless the mode is yolo.",
  "Rules see a command line, not what a script does: once it runs, it can read, write and reach whatever you can.",
];

const PROXY_GAP =
  "A command that ignores the proxy variables reaches no host, unless it has the network and no rule limits hosts.";
const NO_PROXY =
  "The network is all or nothing: hosts rules see command lines, not connections, and open no host or port.";

/** The sandbox that commands will run in. */
function sandboxInForce({ guards, scopes, env }: Setup): SandboxKind | undefined {
  return guards.mode === "yolo" && !sandboxRequiredBy(scopes) ? undefined : sandboxKind(guards.sandbox, env);
}

/** What guards this session, and the chief thing that its sandbox does not cover. */
export function guardStatus(setup: Setup): string {
  const kind = sandboxInForce(setup);
  const sandbox = kind
    ? `sandbox ${kind} (${CHIEF_GAP[kind]})`
    : "no OS sandbox (rules alone; they do not see inside scripts)";
  return `preset ${presetNames(setup.scopes).join("+")}, approval ${setup.guards.mode}, ${sandbox}`;
}

/** For the start of a session: the rules on hosts that nothing will hold commands' connections to. */
export function hostRuleWarnings(setup: Setup): string[] {
  const ids = [...new Set(hostLimits(setup.scopes))];
  if (ids.length === 0) return [];
  const kind = sandboxInForce(setup);
  if (kind === "bwrap") return [];
  const where = kind ? `Under ${kind}` : "With no OS sandbox";
  return [
    `${where}, rules on hosts (${ids.join(", ")}) see only command lines, not the connections that commands make. Only bubblewrap enforces those: see cst-ptc doctor.`,
  ];
}

/** The sandbox in force, what it does not cover, and which kinds work here. */
export function sandboxLines(setup: Setup): string[] {
  const kind = sandboxInForce(setup);
  const report = sandboxReport(setup.env);
  const why =
    setup.guards.mode === "yolo"
      ? "yolo"
      : setup.guards.sandbox === "auto"
        ? process.platform === "win32"
          ? "there is none for Windows"
          : "none works here"
        : `CST_SANDBOX=${setup.guards.sandbox}`;
  const gaps = report.find((status) => status.kind === kind)?.gaps ?? RULES_ALONE;
  return [
    `In force: ${kind ?? `no OS sandbox (${why}), rules alone`}`,
    changesLine(kind),
    "Not covered:",
    ...[...gaps, kind === "bwrap" ? PROXY_GAP : NO_PROXY].map((gap) => `  ${gap}`),
    ...(process.platform === "win32"
      ? ["For a sandbox, run the Linux build in WSL 2."]
      : [
          "On this machine:",
          ...report.map(({ kind, problem }) => `  ${kind}: ${problem ? `${problem.why} ${problem.cure}` : "works"}`),
        ]),
  ];
}

/** How undo learns what a command changed. */
function changesLine(kind: SandboxKind | undefined): string {
  if (!kind) return "Commands' changes are found by snapshots, since the write monitor needs a sandbox.";
  const problem = monitorProblem();
  if (!problem) return "Commands' changes are seen by the write monitor.";
  const cure = process.platform === "linux" ? ` ${problem.cure}` : "";
  return `Commands' changes are found by snapshots, since the write monitor cannot run. ${problem.why}${cure}`;
}
