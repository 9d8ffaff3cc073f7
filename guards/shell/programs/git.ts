import type { Word } from "../../effect.ts";
import { Arguments, dropStart, joinWords, known, list, startOf, textOf, unknownWord } from "../options.ts";
import { type Inner, type PathUse, type Usage, uses } from "../usage.ts";
import { GIT_COMMANDS, GIT_LISTINGS, GIT_OTHER, REMOTE_OPTIONS } from "./git-table.ts";
import { gitVerbs } from "./git-verbs.ts";
import { guessPaths, type Reading, readRow } from "./program.ts";
import { transfers } from "./transfers.ts";

const GLOBAL_GRAMMAR = {
  valued: list("-C -c --git-dir --work-tree --namespace --config-env --attr-source"),
  ordered: true,
  exact: true,
};
const HARMLESS_OPTION = /^(-C|-P|--no-pager|--no-optional-locks|--no-replace-objects|--no-advice|--\w+-pathspecs)$/;
const HARMLESS_SETTING =
  /^((color|advice|column)\.[\w.]+(=.*)?|(core\.(quotepath|abbrev|autocrlf)|user\.(name|email)|init\.defaultbranch|log\.(date|decorate)|diff\.(renames|algorithm|noprefix|context))=.*|(core\.pager|pager\.\w+)=(cat|false)?|(commit\.gpgsign|core\.fsmonitor)=false)$/i;
const RUNNING_SETTING = /^(core\.(pager|editor|sshcommand|fsmonitor)|sequence\.editor|diff\.external|pager\.\w+)=/i;

export const REMOTE_GRAMMAR = { valued: list(REMOTE_OPTIONS) };

interface GitCall {
  subcommand: Word | undefined;
  args: Word[];
  folders: Word[];
  /** Its `-c` settings that are not harmless. */
  settings: Word[];
  configured: boolean;
  /** It names its own repository. */
  elsewhere: boolean;
  global: Arguments;
}

export function splitGit(words: readonly Word[]): GitCall {
  const global = new Arguments(words, GLOBAL_GRAMMAR);
  const [subcommand, ...args] = global.operands;
  const settings = global.values(["-c", "--config-env"]).filter((word) => !HARMLESS_SETTING.test(known(word) ?? ""));
  const elsewhere = global.has("--git-dir", "--work-tree", "--namespace", "--bare");
  return {
    subcommand,
    args,
    folders: global.values(["-C"]),
    settings,
    configured: settings.length > 0,
    elsewhere,
    global,
  };
}

export function isLocalAddress(address: string): boolean {
  return /^(\.{1,2}(\/|$)|\/|file:\/\/)/.test(address);
}

export function gitUsage(words: readonly Word[]): Usage {
  const { subcommand = "", args, folders, settings, global } = splitGit(words);
  const name = textOf(subcommand);
  const reading = readRow(GIT_COMMANDS.get(name) ?? GIT_OTHER, args);
  const { usage } = reading;
  const odd = global.options.find((option) => option.name !== "-c" && !HARMLESS_OPTION.test(option.name));
  usage.folders = folders;
  usage.gist = odd || settings.length > 0 ? words : global.operands;
  if (settings[0]) usage.obscure = `git -c ${textOf(settings[0])} can change what runs`;
  else if (odd) usage.obscure = `git ${odd.name} can change what runs`;
  // An address such as `ext::sh` names a helper to run.
  if (name === "ls-remote" && args.some((word) => textOf(word).includes("::")))
    usage.changes = "it runs a remote helper";
  if (isListing(name, reading.parsed)) usage.changes = undefined;
  usage.paths = [
    ...uses("read", global.values(["--git-dir", "--work-tree"])),
    ...usage.paths,
    ...pathsOf(name, reading),
  ];
  usage.inner = [
    ...settings.flatMap((setting) => configuredCommand(setting, args)),
    ...commandsOf(name, reading.parsed, args),
  ];
  return { ...usage, ...gitVerbs(name, args), ...networkOf(name, reading.parsed) };
}

function isListing(name: string, parsed: Arguments): boolean {
  const listing = GIT_LISTINGS.get(name);
  if (
    !listing ||
    !parsed.options.every((option) => listing.options === undefined || listing.options.includes(option.name))
  )
    return false;
  const [first] = parsed.operands;
  if (parsed.has("--output", "--ext-diff")) return false;
  // After `--`, a word such as `-n` or `list` is a name.
  const verb = parsed.separator === 0 || first === "(none)" ? "" : textOf(first ?? "");
  if (listing.verbs.includes(first === undefined ? "(none)" : verb)) return true;
  if (parsed.options.some((option) => listing.verbs.includes(option.name))) return true;
  return (
    parsed.operands.length === 1 &&
    (name === "symbolic-ref" || (name === "config" && textOf(first ?? "").includes(".")))
  );
}

function pathsOf(name: string, { parsed, files }: Reading): NonNullable<Usage["paths"]> {
  const dry = parsed.has("-n", "--dry-run");
  const afterSeparator = parsed.operands.slice(parsed.separator ?? parsed.operands.length);
  switch (name) {
    case "rm":
      return dry || parsed.has("--cached") ? pathspecs("read", files) : pathspecs("delete", files, { contents: true });
    case "mv":
      return transfers("move", parsed);
    case "restore":
      return pathspecs(parsed.has("-S", "--staged") && !parsed.has("-W", "--worktree") ? "read" : "write", files);
    case "checkout":
      return parsed.separator === undefined
        ? [...pathspecs("read", files.slice(0, 1)), ...pathspecs("write", files.slice(1))]
        : pathspecs("write", afterSeparator);
    case "clean":
      return pathspecs(dry ? "read" : "delete", files);
    case "clone":
      return [
        ...guessPaths(files.slice(0, 1).filter((word) => isLocalAddress(startOf(word)))),
        ...uses("make", files.slice(1)),
      ];
    case "init":
      return uses("make", files);
    case "worktree":
      return files[0] === "add" ? uses("make", files.slice(1, 2)) : guessPaths(files.slice(1));
    case "stash":
      return pathspecs("read", afterSeparator);
    case "grep": {
      const deep = parsed.has("--no-index", "--untracked", "--no-exclude-standard") ? "all" : "visible";
      return pathspecs("read", files.length > 0 ? files : ["."], { deep });
    }
    case "diff":
      return pathspecs("read", files, parsed.has("--no-index") ? { deep: "all" } : {});
    default: {
      const ranges =
        name === "log" ? parsed.values(["-L"]).map((word) => dropStart(word, startOf(word).lastIndexOf(":") + 1)) : [];
      return GIT_COMMANDS.get(name)?.row.pattern === "*" ? [] : pathspecs("read", [...files, ...ranges]);
    }
  }
}

/** Operands that may be revisions, paths, or `REV:path`. */
function pathspecs(use: PathUse["use"], words: readonly Word[], more?: Partial<PathUse>): PathUse[] {
  return words.flatMap((word): PathUse[] => {
    const text = startOf(word);
    if (/^:([!^]|\([^)]*exclude)/.test(text)) return [];
    const marker = /^(:\([^)]*\)|:\/|:\d:|(?:[^:{]|\{[^}]*\})*:)/.exec(text)?.[0];
    if (marker === undefined || /^\.{0,2}\//.test(text)) {
      const isRevision =
        /^(HEAD|FETCH_HEAD|ORIG_HEAD)\b|@\{|[~^]\d*$|[^/.]\.\.|^\.\.\.?[^/.]/.test(text) &&
        !text.split("/").includes("..");
      return isRevision ? [] : uses(use, [word], more);
    }
    const path = dropStart(word, marker.length);
    const relative = /^\.\.?\//.test(startOf(path)) || /^:\((?!.*top)/.test(marker);
    return uses(use, [path], relative ? more : { ...more, under: "repository" });
  });
}

function configuredCommand(setting: Word, args: readonly Word[]): Inner[] {
  const text = startOf(setting);
  const value = dropStart(setting, text.indexOf("=") + 1);
  if (RUNNING_SETTING.test(text)) return [{ run: { line: value } }];
  if (!/^alias\./i.test(text)) return [];
  const line = typeof value !== "string" ? value : `${value.startsWith("!") ? value.slice(1) : `git ${value}`} "$@"`;
  return [{ run: { line, positional: ["git", ...args] } }];
}

function commandsOf(name: string, parsed: Arguments, args: readonly Word[]): Inner[] {
  const lines = (...options: string[]): Inner[] => parsed.values(options).map((line) => ({ run: { line } }));
  if (name === "rebase") return lines("-x", "--exec");
  if (name === "difftool") return lines("-x", "--extcmd");
  if (name === "filter-branch") return lines("--tree-filter", "--index-filter", "--env-filter", "--msg-filter");
  if (name === "bisect" && args[0] === "run" && args.length > 1) return [{ run: { words: args.slice(1) } }];
  if (name !== "submodule" || !args.includes("foreach")) return lines("--upload-pack", "--receive-pack");
  const { operands } = new Arguments(args.slice(args.indexOf("foreach") + 1), { ordered: true });
  const folder = unknownWord("each submodule");
  return [{ run: operands.length > 1 ? { words: operands } : { line: joinWords(operands) }, folder }];
}

function networkOf(name: string, parsed: Arguments): Pick<Usage, "network" | "urls"> {
  const [first] = parsed.operands;
  const urls = parsed.operands.filter(
    (word, at) => startOf(word).includes("://") || (at === 0 && /^[^/]+:/.test(startOf(word))),
  );
  if (["push", "fetch", "pull", "clone", "ls-remote"].includes(name)) return { network: "named", urls };
  const fetches = /^(submodule (update|add)|remote (update|prune)|lfs (pull|push|fetch))$/.test(
    `${name} ${known(first)}`,
  );
  const shows = name === "remote" && first === "show" && parsed.operands.length > 1 && !parsed.has("-n");
  return fetches || shows ? { network: "always", urls } : {};
}
