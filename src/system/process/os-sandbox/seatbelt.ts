import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Confinement, Launch, OsSandbox } from "../confinement.ts";
import { ownTemp } from "../temp.ts";
import { GitView, withGitSettings } from "./git-view.ts";
import { Planner } from "./layout.ts";
import { realPathOf } from "./places.ts";
import { SEALED_PROFILE, seatbeltProfile } from "./seatbelt-profile.ts";

export const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

export class Seatbelt implements OsSandbox {
  readonly kind = "seatbelt";
  readonly #planner = new Planner();
  readonly #git = new GitView((argv) => [SANDBOX_EXEC, "-p", SEALED_PROFILE, ...argv]);
  #store: string | undefined;

  async confine(launch: Launch, _cwd: string, confinement: Confinement): Promise<Launch> {
    const { network, frozen, onlyGit, paths } = confinement;
    const layout = this.#planner.layOut(confinement, launch.env);
    const masks = [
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
