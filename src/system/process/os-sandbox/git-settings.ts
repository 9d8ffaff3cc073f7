// Reads and edits the text of a git config file, and knows which settings cannot make git run a program.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Each key's values, in order. */
export type GitSettings = Map<string, string[]>;

/** In git's own spelling: section and name in lower case. A key that is not listed is taken to run a program. */
const HARMLESS = new RegExp(
  `^(${[
    String.raw`branch\.(.+\.)?(merge|rebase|description|autosetupmerge|autosetuprebase|sort|vscode-merge-base|gh-merge-base)`,
    String.raw`remote\..+\.(fetch|push|mirror|prune|prunetags|tagopt|promisor|partialclonefilter|skipdefaultupdate|skipfetchall|followremotehead|gh-resolved)`,
    String.raw`submodule\.(.+\.)?(active|branch|ignore|shallow|recurse|fetchrecursesubmodules|fetchjobs)`,
    String.raw`(user|author|committer)\.(name|email|signingkey|useconfigonly)`,
    String.raw`core\.(autocrlf|eol|safecrlf|filemode|ignorecase|symlinks|quotepath|abbrev|whitespace|commentchar|longpaths|precomposeunicode|logallrefupdates|untrackedcache|preloadindex|compression|sparsecheckout|sparsecheckoutcone|repositoryformatversion)`,
    String.raw`(color|advice|column|status|rerere|fetch|push|index|pack|feature|i18n|grep|apply)\.[^\n]+`,
    String.raw`rebase\.(autosquash|autostash|updaterefs|forkpoint|stat|missingcommitscheck|abbreviatecommands)`,
    String.raw`pull\.(rebase|ff)|merge\.(ff|conflictstyle|log|renames|renamelimit|autostash)`,
    String.raw`diff\.(algorithm|renames|renamelimit|context|noprefix|mnemonicprefix|colormoved|submodule|ignoresubmodules)`,
    String.raw`commit\.(gpgsign|verbose|cleanup)|tag\.(gpgsign|sort)|gpg\.format|log\.(date|decorate|follow)`,
    String.raw`init\.defaultbranch|checkout\.defaultremote|blame\.ignorerevsfile|gc\.(auto|autodetach)|maintenance\.auto`,
    String.raw`lfs\.(repositoryformatversion|(https?|ssh|file):.+\.(access|locksverify)|locksverify|fetchinclude|fetchexclude)`,
  ].join("|")})$`,
);
const ADDRESS = /^(remote\..+\.(url|pushurl)|submodule\..+\.url|branch\..+\.(remote|pushremote)|remote\.pushdefault)$/;
/** `helper::address`, and a scheme that git does not know, run a program of that name. */
const RUNS_HELPER = /^-|^[\w+.-]+::|^(?!(https?|ssh|git|file|git\+ssh):)[\w+.-]+:\/\//i;

export function isHarmless(key: string, value: string): boolean {
  if (ADDRESS.test(key)) return !RUNS_HELPER.test(value);
  if (/^submodule\..+\.update$/.test(key)) return !value.startsWith("!");
  return HARMLESS.test(key);
}

/** Git is run away from any repository, and follows no include, so the text cannot make it run anything. */
function gitConfig(git: string, args: string[], stdin?: string): string {
  const options = { cwd: "/", env: { GIT_CONFIG_NOSYSTEM: "1" }, stdin: Buffer.from(stdin ?? "") };
  const { success, stdout, stderr } = Bun.spawnSync([git, "config", "--no-includes", ...args], options);
  if (!success) throw new Error(stderr.toString().trim() || "git config failed");
  return stdout.toString();
}

export function parseSettings(git: string, text: string): GitSettings {
  const settings: GitSettings = new Map();
  for (const entry of gitConfig(git, ["--file", "-", "--list", "-z"], text).split("\0")) {
    if (!entry) continue;
    const [key = "", ...lines] = entry.split("\n");
    settings.set(key, [...(settings.get(key) ?? []), lines.length > 0 ? lines.join("\n") : "true"]);
  }
  return settings;
}

/** `text` with these keys given these values. No values removes a key. It is edited in the folder `scratch`. */
export function withSettings(git: string, text: string, changes: GitSettings, scratch: string): string {
  const present = parseSettings(git, text);
  const folder = mkdtempSync(join(scratch, "edit-"));
  const file = join(folder, "config");
  try {
    writeFileSync(file, text);
    const edit = (...args: string[]): string => gitConfig(git, ["--file", file, ...args]);
    for (const [key, [first, ...more]] of changes) {
      if (first !== undefined) edit("--replace-all", "--", key, first);
      else if (present.has(key)) edit("--unset-all", "--", key);
      for (const value of more) edit("--add", "--", key, value);
    }
    return readFileSync(file, "utf8");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
