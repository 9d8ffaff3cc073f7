import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Confinement, Launch, OsSandbox } from "../confinement.ts";
import { ownTemp } from "../temp.ts";
import { GitView, withGitSettings } from "./git-view.ts";
import type { Layout } from "./layout.ts";
import { Planner } from "./layout.ts";
import type { Mask } from "./masks.ts";
import { isWithin, realPathOf } from "./paths.ts";

export const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

export class Seatbelt implements OsSandbox {
  readonly kind = "seatbelt";
  readonly #planner = new Planner();
  readonly #git = new GitView((argv) => [SANDBOX_EXEC, "-p", SEALED_PROFILE, ...argv]);
  #store: string | undefined;

  async confine(launch: Launch, _cwd: string, confinement: Confinement): Promise<Launch> {
    const { network, frozen, onlyGit, paths } = confinement;
    const layout = this.#planner.layOut(confinement, launch);
    const masks = [
      ...layout.kept.map((mask) => ({ ...mask, tracked: false })),
      ...(await this.#git.review(layout.inside(), launch.env, () => onlyGit)),
      ...(await this.#git.review(layout.outside, launch.env, () => false)),
    ];
    const excludes = await this.#git.excludes(masks, launch.env, paths);
    const env = withGitSettings(launch.env, excludes ? { "core.excludesFile": this.#keep(excludes) } : {});
    const sshAgent = env.SSH_AUTH_SOCK && realPathOf(env.SSH_AUTH_SOCK);
    const controls = this.#store ? [...layout.controls, this.#store] : layout.controls;
    const profile = seatbeltProfile({ ...layout, controls, masks, network, frozen, sshAgent });
    // Through a shell, a missing program gives 127, where sandbox-exec itself would give 71.
    return { argv: [SANDBOX_EXEC, "-p", profile, "/bin/sh", "-c", 'exec "$@"', "sh", ...launch.argv], env };
  }

  close(): void {
    if (this.#store) rmSync(this.#store, { recursive: true, force: true });
  }

  #keep(text: string): string {
    this.#store ??= mkdtempSync(join(realpathSync(ownTemp()), "cst-ptc-"));
    const path = join(this.#store, Bun.hash(text).toString(36));
    writeFileSync(path, text);
    return path;
  }
}

interface ProfileSettings extends Pick<Layout, "scratch" | "work" | "granted" | "controls"> {
  masks: Mask[];
  network: boolean;
  frozen: boolean;
  sshAgent: string | undefined;
}

/** A compiled profile has a size limit. */
const MOST_MASKS = 400;

// Of the rules that match, the last one decides.
const BASE = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))',
  '(allow file-write* (literal "/dev/tty") (literal "/dev/ptmx") (regex #"^/dev/ttys[0-9]+$"))',
  "(deny network*)",
  // Each of these would have another process act for the command.
  "(deny appleevent-send)",
  "(deny lsopen)",
  "(deny job-creation)",
  "(deny process-info*)",
  "(allow process-info* (target same-sandbox))",
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
];
const LOOPBACK = [
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];
const INTERNET = [
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
];

/** No writes and no network. */
export const SEALED_PROFILE = BASE.join("\n");

export function seatbeltProfile(settings: ProfileSettings): string {
  const { scratch, work, granted, controls, network, frozen, sshAgent } = settings;
  const masks = folded(settings.masks).sort((a, b) => a.path.length - b.path.length);
  const hidden = masks.filter((mask) => mask.level === "hidden").map((mask) => mask.path);
  const reopens = (path: string) => !frozen && [...work, ...granted].some((folder) => isWithin(path, folder));
  const writeRule = ({ path, level }: Mask): string[] => {
    if (level === "read-only") return rule("deny file-write*", [path]);
    return level === "open" && reopens(path) ? rule("allow file-write*", [path]) : [];
  };
  return [
    ...BASE,
    ...(network ? INTERNET : LOOPBACK),
    ...rule("allow network*", [...work, ...(network && sshAgent ? [sshAgent] : [])]),
    ...rule("allow file-write*", scratch),
    ...rule(frozen ? "deny file-write*" : "allow file-write*", work),
    ...rule("allow file-write*", granted),
    ...masks.flatMap(writeRule),
    ...rule("deny file-write*", controls),
    // Sizes and times stay readable, so that git sees no change.
    ...rule("deny file-read-data file-write*", hidden),
  ].join("\n");
}

/** With no paths a rule would match everything, so then there is none. */
function rule(action: string, paths: string[]): string[] {
  const filters = paths.map((path) => `(subpath "${path.replace(/["\\]/g, "\\$&")}")`);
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
