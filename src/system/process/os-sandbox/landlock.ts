import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Aftermath, Confinement, Launch, OsSandbox } from "../confinement.ts";
import { confinedCommand, type Directive, monitorDirectives } from "./directives.ts";
import { GitRollback } from "./git-rollback.ts";
import { GitView, withGitSettings } from "./git-view.ts";
import { landlockLimits } from "./landlock-limits.ts";
import { Planner } from "./layout.ts";
import { isWithin, realPathOf, statOf } from "./paths.ts";
import { Signing } from "./signing.ts";
import { pnpmVariables } from "./tool-folders.ts";

export class Landlock implements OsSandbox {
  readonly kind = "landlock";
  readonly #planner = new Planner();
  readonly #git = new GitView((argv) => confinedCommand([["landlock", "offline"]], argv));
  readonly #rollback = new GitRollback();
  readonly #signing = new Signing();
  #ownTemp: string | undefined;

  async confine(launch: Launch, cwd: string, confinement: Confinement, watched = false): Promise<Launch> {
    const { network, frozen, onlyGit } = confinement;
    const layout = this.#planner.layOut(confinement, launch);
    // Hiding a file makes new files beside and above it unreadable, which only a read-only workspace can tolerate.
    const found = frozen ? layout.inside().filter((mask) => mask.level === "hidden") : [];
    const inside = onlyGit ? await this.#git.review(found, launch.env, () => true) : found;
    const hidden = [...layout.outside, ...inside].filter((mask) => mask.level === "hidden").map((mask) => mask.path);
    const barred = layout.outside.filter((mask) => mask.level !== "open").map((mask) => mask.path);
    if (frozen) barred.push(...layout.work);

    const scratch = [...layout.scratch, ...layout.granted];
    const env = { ...launch.env, ...pnpmVariables(launch.env, cwd, launch.argv.join(" ")) };
    const signing = await this.#signing.access(launch, cwd, confinement);
    const temp = realPathOf(env.TMPDIR || "/tmp");
    if (temp && [...barred, ...hidden].some((path) => isWithin(path, temp))) {
      env.TMPDIR = this.#tempFolderIn(temp);
      scratch.push(env.TMPDIR);
    }
    const each = (verb: Directive[0], paths: string[]) => paths.map((path): Directive => [verb, path]);
    const directives: Directive[] = [
      ["landlock", network ? "online" : "offline"],
      ...each("write", frozen ? [] : layout.work),
      ...each("scratch", scratch),
      ...each("bar", barred),
      ...each("hide", hidden),
      ...monitorDirectives(watched),
    ];
    return {
      argv: confinedCommand(directives, launch.argv),
      env: withGitSettings(env, signing.gitSettings),
      limits: this.#rollback.watching(landlockLimits(directives), layout.controls, confinement.roots, env),
    };
  }

  aftermath(): Promise<Aftermath> {
    return this.#rollback.settle();
  }

  close(): void {
    this.#signing.close();
    if (this.#ownTemp) rmSync(this.#ownTemp, { recursive: true, force: true });
  }

  /** For when the temp folder holds something restricted, and so can take no new files itself. */
  #tempFolderIn(temp: string): string {
    if (!this.#ownTemp || !statOf(this.#ownTemp)) this.#ownTemp = mkdtempSync(join(temp, "cst-ptc-"));
    return this.#ownTemp;
  }
}
