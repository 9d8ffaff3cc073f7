// The text of a Seatbelt profile. Whatever it does not name is denied, and of the rules that match, the last decides.
import { dirname } from "node:path";
import type { Layout } from "./layout.ts";
import type { Mask } from "./masks.ts";
import { ancestorsOf, isWithin } from "./paths.ts";

interface ProfileSettings extends Pick<Layout, "scratch" | "work" | "granted" | "controls"> {
  masks: Mask[];
  network: boolean;
  frozen: boolean;
  /** The Unix sockets outside the workspace that may be connected to. */
  sockets: readonly string[];
}

/** A compiled profile has a size limit. */
const MOST_MASKS = 400;

const PROCESSES = [
  "(allow process-exec process-fork)",
  "(allow signal process-info* mach-priv-task-port (target same-sandbox))",
  // Python's multiprocessing and most databases lock and share memory through these.
  "(allow ipc-posix-sem ipc-posix-shm)",
];

const FACTS_OF_THE_MACHINE = [
  "(allow sysctl-read user-preference-read iokit-get-properties)",
  // It holds other processes' environments.
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  // The JVM asks these two about the processor, in a way that counts as a write.
  '(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  "(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))",
];

const FILES = [
  "(allow file-read*)",
  '(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))',
  '(allow file-ioctl (literal "/dev/random") (literal "/dev/urandom"))',
  "(allow pseudo-tty)",
  '(allow file-write* file-ioctl (literal "/dev/tty") (literal "/dev/ptmx") (regex #"^/dev/ttys[0-9]+$"))',
];

/** None of these starts a program or sends data for the command, as Launch Services, Apple events and launchd would. */
const LOCAL_SERVICES = services([
  "system.opendirectoryd.libinfo",
  "system.opendirectoryd.membership",
  "bsd.dirhelper",
  "system.notification_center",
  "system.logger",
  "logd",
  "FSEvents",
  "PowerManagement.control",
]);

const BASE = ["(version 1)", "(deny default)", ...PROCESSES, ...FACTS_OF_THE_MACHINE, ...FILES, LOCAL_SERVICES];

const LOOPBACK = [
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

const INTERNET = [
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  "(allow system-socket)",
  // Names, the system's proxy settings and certificates.
  services([
    "SystemConfiguration.DNSConfiguration",
    "SystemConfiguration.configd",
    "networkd",
    "SecurityServer",
    "trustd.agent",
    "ocspd",
  ]),
];

/** No writes and no network. */
export const SEALED_PROFILE = BASE.join("\n");

export function seatbeltProfile(settings: ProfileSettings): string {
  const { scratch, work, granted, controls, network, frozen, sockets } = settings;
  const masks = folded(settings.masks).sort((a, b) => a.path.length - b.path.length);
  const hidden = masks.filter((mask) => mask.level === "hidden").map((mask) => mask.path);
  const reopens = (path: string): boolean => !frozen && [...work, ...granted].some((folder) => isWithin(path, folder));
  const writeRule = ({ path, level }: Mask): string[] => {
    if (level === "read-only") return rule("deny file-write*", [path]);
    return level === "open" && reopens(path) ? rule("allow file-write*", [path]) : [];
  };
  const guarded = [...controls, ...masks.filter(({ level }) => level !== "open").map(({ path }) => path)];
  return [
    ...BASE,
    ...(network ? INTERNET : LOOPBACK),
    "(allow system-socket (socket-domain AF_UNIX))",
    ...rule("allow network*", work),
    ...rule("allow network-outbound", sockets),
    ...rule("allow file-write*", scratch),
    ...rule(frozen ? "deny file-write*" : "allow file-write*", work),
    ...rule("allow file-write*", granted),
    ...masks.flatMap(writeRule),
    // A rule goes by the path, so renaming a folder above would take a file out from under it.
    ...rule("deny file-write-unlink", [...new Set(guarded.flatMap((path) => ancestorsOf(path)))], "literal"),
    ...rule("deny file-write*", controls),
    // Sizes and times stay readable, so that git sees no change.
    ...rule("deny file-read-data file-write*", hidden),
  ].join("\n");
}

/** Between them they have every kind of rule, so a macOS that rejects one is found before the first command. */
export function trialProfiles(): string[] {
  const masks: Mask[] = [
    { path: "/trial/work/kept", folder: true, level: "read-only" },
    { path: "/trial/work/kept/open", folder: true, level: "open" },
    { path: "/trial/work/hidden", folder: false, level: "hidden" },
  ];
  const places = { scratch: ["/trial/temp"], work: ["/trial/work"], granted: ["/trial/more"], masks };
  const rest = { controls: ["/trial/work/.agent"], sockets: ["/trial/socket"], frozen: false };
  return [false, true].map((network) => seatbeltProfile({ ...places, ...rest, network }));
}

function services(names: readonly string[]): string {
  return `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(" ")})`;
}

/** With no paths a rule would match everything, so then there is none. */
function rule(action: string, paths: readonly string[], filter: "subpath" | "literal" = "subpath"): string[] {
  const filters = paths.map((path) => `(${filter} "${path.replace(/["\\]/g, "\\$&")}")`);
  return filters.length > 0 ? [`(${action} ${filters.join(" ")})`] : [];
}

/** Too many masks give way to masks on their folders, deepest first. That restricts more, never less. */
function folded(masks: Mask[]): Mask[] {
  if (masks.length <= MOST_MASKS) return [...masks];
  const depth = (mask: Mask) => mask.path.split("/").length;
  const deepest = masks.reduce((most, mask) => Math.max(most, depth(mask)), 0);
  const kept = new Map<string, Mask>();
  for (const mask of masks) {
    if (mask.level === "open") continue;
    const path = depth(mask) === deepest ? dirname(mask.path) : mask.path;
    if (kept.get(path)?.level !== "hidden") kept.set(path, { ...mask, path });
  }
  return folded([...kept.values()]);
}
