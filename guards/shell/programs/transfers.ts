// What the rows of the table cannot say about the programs that copy, move and pack.
import { basename } from "node:path";
import type { Word } from "../../effect.ts";
import { type Arguments, dropStart, known, startOf, textOf } from "../options.ts";
import { isStream } from "../paths.ts";
import { type Transfer, uses } from "../usage.ts";
import { inlineCode } from "./elsewhere.ts";
import { byName } from "./program.ts";
import type { Refinement } from "./special.ts";

export function transfers(use: Transfer["use"], parsed: Arguments, recursive = false): Transfer[] {
  const [folder] = parsed.values(["-t", "--target-directory"]);
  const to = folder ?? parsed.operands.at(-1);
  const sources = folder === undefined ? parsed.operands.slice(0, -1) : parsed.operands;
  if (to === undefined) return [];
  if (sources.length === 0) return use === "link" ? [{ use, from: to, to: basename(textOf(to)), into: false }] : [];
  const into =
    folder !== undefined || sources.length > 1 ? true : parsed.has("-T", "--no-target-directory") ? false : undefined;
  return sources.map((from) => ({ use, from, to, into, recursive }));
}

function isRemote(word: Word): boolean {
  return /^[^/]+:/.test(startOf(word));
}

const synchronise: Refinement = ({ parsed, files, usage }) => {
  const to = files.at(-1) ?? "";
  usage.urls = files.filter(isRemote);
  if (usage.urls.length > 0) usage.network = "named";
  for (const from of files.slice(0, -1)) {
    const into = textOf(from).endsWith("/") ? false : undefined;
    if (!isRemote(from) && !isRemote(to)) usage.paths.push({ use: "copy", from, to, into, recursive: true });
    else if (!isRemote(from)) usage.paths.push({ use: "read", path: from, deep: "all" });
    else if (!isRemote(to)) usage.paths.push({ use: "write", path: to });
    if (parsed.has("--remove-source-files") && !isRemote(from))
      usage.paths.push({ use: "delete", path: from, contents: true });
  }
  const prunes = parsed.options.some(({ name }) => name.startsWith("--del"));
  const removes = parsed.has("--remove-source-files");
  usage.implied = [
    ...(prunes || removes ? ["--delete"] : []),
    ...(usage.urls.length > 0 ? ["--remote"] : []),
    ...(parsed.has("-n") ? ["--dry-run"] : []),
  ];
  if (prunes && !isRemote(to)) usage.paths.push({ use: "delete", path: to, contents: true });
};

export const WRITER_REFINEMENTS = byName<Refinement, Refinement>(
  {
    rm: ({ parsed, files, usage }) => {
      usage.paths = uses("delete", files, { contents: true, recursive: parsed.has("-r", "-R", "--recursive") });
    },
    mv: ({ parsed, usage }) => {
      usage.paths = transfers("move", parsed);
    },
    cp: ({ parsed, usage }) => {
      usage.paths = transfers("copy", parsed, parsed.has("-r", "-R", "-a", "--recursive", "--archive"));
    },
    ln: ({ parsed, usage }) => {
      usage.paths = transfers(
        parsed.has("-s", "--symbolic") && !parsed.has("-r", "--relative") ? "link" : "copy",
        parsed,
      );
    },
    install: ({ parsed, files, usage }) => {
      usage.paths = parsed.has("-d", "--directory") ? uses("make", files) : transfers("copy", parsed);
    },
    "rsync scp": synchronise,
    tee: ({ files, usage }) => {
      if (files.every(isStream)) usage.changes = undefined;
    },
    chmod: ({ parsed, usage }) => {
      // In `chmod -x file` the mode looks like an option.
      if (parsed.has("-r", "-w", "-x")) usage.paths.push(...uses("write", parsed.operands.slice(0, 1)));
    },
    dd: ({ files, usage }) => {
      const valuesOf = (key: string): Word[] =>
        files.filter((word) => startOf(word).startsWith(key)).map((word) => dropStart(word, key.length));
      usage.paths = [...uses("read", valuesOf("if=")), ...uses("write", valuesOf("of="))];
    },
    tar: ({ parsed, files, usage }) => {
      const packs = parsed.has("-c", "-r", "-u", "--create", "--append", "--update");
      const [folder = "."] = parsed.values(["-C", "--directory"]);
      const members = files.map((file) => (known(folder) && known(file)?.match(/^[^/]/) ? `${folder}/${file}` : file));
      usage.paths.push(...uses(packs ? "write" : "read", parsed.values(["-f", "--file"])));
      if (packs) usage.paths = [...usage.paths, ...uses("read", members, { deep: "all" })];
      if (parsed.has("--remove-files")) usage.paths = [...usage.paths, ...uses("delete", members, { contents: true })];
      if (parsed.has("-x", "--extract", "--get"))
        usage.paths = [...usage.paths, ...uses("write", [folder, ...members])];
      const listing = parsed.options.every(({ name }) => /^(-[tvfzjJ]|--(list|verbose|file|gzip))$/.test(name));
      if (listing && parsed.has("-t", "--list") && !parsed.values(["-f", "--file"]).some(isRemote))
        usage.changes = undefined;
    },
    zip: ({ parsed, usage }) => {
      usage.paths.push(...uses("write", parsed.operands.slice(0, 1)));
    },
    unzip: ({ args, parsed, usage }) => {
      // unzip takes what follows the archive for the names of members, so `unzip a.zip -l` unpacks.
      const reports = /^-q*[lptvzZ]/.test(textOf(args[0] ?? ""));
      if (reports && parsed.options.every(({ name }) => /^-[lptvzZq1]$/.test(name))) usage.changes = undefined;
    },
    "gzip gunzip bzip2 bunzip2 xz unxz": ({ parsed, files, usage }) => {
      if (parsed.has("-c", "-l", "-t", "--stdout", "--list", "--test")) usage.changes = undefined;
      else if (!parsed.has("-k", "--keep"))
        usage.paths = [...usage.paths, ...uses("delete", files, { contents: true })];
    },
    "perl ruby": ({ parsed, files, usage }) => {
      if (!parsed.has("-e", "-E")) usage.script = files[0];
      const { inner, paths } = inlineCode(parsed.values(["-e", "-E"]), true);
      usage.inner = inner;
      usage.paths.push(...paths);
      if (parsed.has("-i")) usage.paths = [...usage.paths, ...uses("write", files.slice(usage.script ? 1 : 0))];
    },
  },
  (refine) => refine,
);

/** `tar czf a.tgz` as `tar -c -z -f a.tgz`. */
export function dashTar([first = "", ...rest]: readonly Word[]): Word[] {
  if (typeof first !== "string" || !/^[A-Za-z]+$/.test(first)) return [first, ...rest];
  const options = [...first].flatMap((letter) =>
    "fCITX".includes(letter) ? [`-${letter}`, rest.shift() ?? ""] : [`-${letter}`],
  );
  return [...options, ...rest];
}
