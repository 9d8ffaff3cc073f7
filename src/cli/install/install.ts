// `cst-ptc install`: the running executable copies itself.
import fs from "node:fs";
import { dirname } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { version } from "#package.json";
import { realPath } from "#system/files/atomic-write.ts";
import { selfCommand } from "#system/process/self.ts";
import { printable } from "#text/printable.ts";
import type { Invocation } from "../invocation.ts";
import { EXIT, stdout } from "../process.ts";
import { checkoutOf, destination, installationAt, isFromNpm, readOrigin, saveOrigin } from "./installation.ts";
import { choosePlace } from "./release.ts";
import { type Account, pathEntry, pathFault } from "./search-path.ts";
import { probe, replaceExecutable } from "./swap.ts";

const say = (line: string): void => stdout(`${printable(line)}\n`);

export async function install({ flags, words, env }: Invocation): Promise<number> {
  if (words.length > 0) throw new ConfigError("install takes no words. Name a folder with --prefix DIR.");
  if (selfCommand().length > 1) {
    throw new ConfigError("This is the source, not an executable. Run npm run build, then dist/cst-ptc install.");
  }
  const self = fs.realpathSync(process.execPath);
  const account = { home: findFolders(".", env).home, env, platform: process.platform };
  const installation = installationAt(destination(flags.prefix, account.home, env, account.platform === "win32"));
  const { executable, backup } = installation;
  const fault = flags["add-to-path"] && pathFault(dirname(executable), account);
  if (fault) throw new ConfigError(`${fault} Give another --prefix.`);
  requireReplaceable(executable, flags.force);
  const before = readOrigin(installation);
  const releases = choosePlace({ "--from": flags.from, CST_RELEASES: env.CST_RELEASES }) ?? before.releases;

  const { changed, backedUp } = await replaceExecutable(installation, version, (path) => fs.copyFileSync(self, path));
  saveOrigin(installation, { releases, checkout: checkoutOf(self) ?? (changed ? undefined : before.checkout) });
  say(changed ? `Installed cst-ptc ${version} as ${executable}.` : `cst-ptc ${version} is already at ${executable}.`);
  if (backedUp) {
    const old = probe(backup).version;
    say(`It replaces ${old ? `version ${old}` : "another file"}, which is kept as ${backup}.`);
  }
  if (releases) say(`cst-ptc update gets releases from ${releases}.`);
  say(flags["add-to-path"] ? addToPath(dirname(executable), account) : pathAdvice(executable, account));
  return EXIT.ok;
}

function requireReplaceable(executable: string, force = false): void {
  const present = fs.existsSync(dirname(executable)) && fs.lstatSync(executable, { throwIfNoEntry: false });
  if (!present || present.isFile()) return;
  if (!present.isSymbolicLink())
    throw new ConfigError(`${executable} is not a file. Move it, or give another --prefix.`);
  if (force || !fs.existsSync(executable)) return;
  const target = fs.realpathSync(executable);
  const cure = isFromNpm(target) ? "Run npm uninstall -g cst-ptc first" : "Give another --prefix";
  throw new ConfigError(`${executable} is a link to ${target}. ${cure}, or add --force to replace the link.`);
}

function addToPath(folder: string, account: Account): string {
  const entry = pathEntry(folder, account);
  if (!entry) {
    throw new ConfigError(
      `--add-to-path does not know the shell ${account.env.SHELL}. Put ${folder} on its PATH by hand.`,
    );
  }
  const done = entry.add() ? `Put ${folder} on the PATH, in` : `${folder} is already on the PATH in`;
  return `${done} ${entry.place}. It holds in new terminals.`;
}

function pathAdvice(executable: string, account: Account): string {
  const folder = dirname(executable);
  const found = Bun.which("cst-ptc", { PATH: account.env.PATH ?? account.env.Path ?? "" });
  if (found && realPath(found) === realPath(executable)) return "Run cst-ptc in a project to start.";
  const fault = pathFault(folder, account);
  if (fault) return `${fault} Run it by its full path.`;
  const state = found ? `Your PATH leads to another cst-ptc, ${found}.` : `${folder} is not on your PATH.`;
  const byHand = pathEntry(folder, account)?.byHand;
  return `${state} ${byHand ? `Install again with --add-to-path, or ${byHand}` : `Put ${folder} first on it.`}`;
}
