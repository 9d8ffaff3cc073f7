import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Confinement, Launch, OsSandbox } from "../confinement.ts";
import { ownTemp } from "../temp.ts";
import { GitView, withGitSettings } from "./git-view.ts";
import { Planner } from "./layout.ts";
import { realPathOf } from "./paths.ts";
import { SEALED_PROFILE, seatbeltProfile } from "./seatbelt-profile.ts";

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
    const env = withGitSettings(
      network ? launch.env : withJavaOnIPv4(launch.env),
      excludes ? { "core.excludesFile": this.#keep(excludes) } : {},
    );
    const sshAgent = network && env.SSH_AUTH_SOCK && realPathOf(env.SSH_AUTH_SOCK);
    const sockets = [...(confinement.connections?.sockets ?? []), ...(sshAgent ? [sshAgent] : [])];
    const controls = this.#store ? [...layout.controls, this.#store] : layout.controls;
    const profile = seatbeltProfile({ ...layout, controls, masks, network, frozen, sockets });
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

/** The JVM dials 127.0.0.1 as ::ffff:127.0.0.1, which a profile's "localhost" does not match. */
function withJavaOnIPv4(env: Launch["env"]): Launch["env"] {
  // The later of two values counts, so the user's own stays in force.
  const options = `-Djava.net.preferIPv4Stack=true ${env.JAVA_TOOL_OPTIONS ?? ""}`;
  return { ...env, JAVA_TOOL_OPTIONS: options.trim() };
}
