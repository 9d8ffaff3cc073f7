// What the rows of the table cannot say about the programs that mostly read.
import type { Word } from "../../effect.ts";
import { type Arguments, known, startOf, textOf } from "../options.ts";
import { type PathUse, type Usage, uses } from "../usage.ts";
import { byName, type Reading } from "./program.ts";

export const FILE_TEST = /^-[bcdefghkprsuwxGLNOS]$/;

export type Refinement = (reading: Reading, piped: boolean) => void;

const secondIsOutput: Refinement = ({ files, usage }) => {
  if (files.length < 2) return;
  usage.changes = "it writes its second operand";
  usage.paths = [...uses("read", files.slice(0, 1)), ...uses("write", files.slice(1))];
};

export const READER_REFINEMENTS = byName<Refinement, Refinement>(
  {
    "echo printf": ({ usage }) => {
      usage.takesAnything = true;
    },
    "uniq xxd": secondIsOutput,
    // In `-Lo 2 out`, each letter takes its value from the following words.
    tree: ({ args, usage }) => {
      if (args.some((word) => /^-[A-Za-z]*[oR]/.test(startOf(word)))) usage.changes ??= "it may write a file";
    },
    "nm objdump readelf size c++filt addr2line": ({ args, usage }) => {
      if (args.some((word) => startOf(word).startsWith("@"))) usage.changes = "a file of options may load a plugin";
    },
    "bat batcat": ({ files, usage }) => {
      if (files[0] === "cache") usage.changes = "it rebuilds its cache";
    },
    // Of its actions, those that take a command have it in brackets or after a second colon.
    fzf: ({ parsed, usage }) => {
      if (!parsed.values(["--bind"]).every((word) => /^([\w/-]+:[a-z+-]+(,|$))+$/.test(textOf(word))))
        usage.changes ??= "a key may run a command";
    },
    yq: ({ parsed, usage }) => {
      const operands = parsed.operands.slice(/^(e|ea|eval|eval-all)$/.test(known(parsed.operands[0]) ?? "") ? 1 : 0);
      // Its expression is optional.
      const hasExpression = !parsed.has("--expression") && /^\.(?!\.?\/|env)|[\s(|]/.test(textOf(operands[0] ?? ""));
      const files = operands.slice(hasExpression ? 1 : 0);
      if (
        [...operands, ...parsed.values(["--expression"])].some((word) =>
          /\b(load\w*|\w*load|eval|system)\s*\(/.test(textOf(word)),
        )
      )
        usage.changes ??= "its expression may read or run something else";
      const written = parsed.has("-i", "--inplace", "--in-place") ? files : [];
      usage.paths = [...uses("read", [...parsed.values(["--from-file"]), ...files]), ...uses("write", written)];
    },
    "date hostname": ({ files, usage }) => {
      if (files.some((word) => !startOf(word).startsWith("+"))) usage.changes = "it changes a system setting";
    },
    "grep egrep fgrep zgrep": ({ parsed, files, usage }) => {
      const recurses = parsed.values(["-d", "--directories"]).some((word) => textOf(word).startsWith("rec"));
      if (!recurses && !parsed.has("-r", "-R", "--recursive", "--dereference-recursive")) return;
      search(usage, files, "all", includedNames(parsed));
    },
    rg: ({ parsed, files, usage }, piped) => {
      if (parsed.has("--files", "--type-list") || (piped && files.length === 0)) return;
      // A glob that picks files overrides what is hidden or ignored.
      const picksHidden = parsed
        .values(["-g", "--glob", "--iglob"])
        .some((glob) => !/^!|\*\.(?!.*env)[\w{},.]+$/.test(textOf(glob)));
      const unrestricted = parsed.options.some(({ name }) =>
        /^(-u|--unrestricted|--no-ignore.*|--ignore-file)$/.test(name),
      );
      search(
        usage,
        files,
        picksHidden || unrestricted ? "all" : parsed.has("-.", "--hidden") ? "unignored" : "visible",
      );
    },
    "ag ack": ({ files, usage }, piped) => {
      if (!piped) search(usage, files, "all");
    },
    "sed gsed": ({ parsed, files: operands, usage }) => {
      const given = parsed.values(["-e", "--expression"]);
      // BSD sed takes an empty word after -i, which puts the script one further on. To GNU sed that word is the script,
      // which changes no file unless -n is given.
      const isBsd =
        operands !== parsed.operands &&
        parsed.operands[0] === "" &&
        parsed.has("-i", "-I") &&
        !parsed.has("-n", "--quiet", "--silent");
      const files = isBsd ? operands.slice(1) : operands;
      const scripts = files === parsed.operands ? given : parsed.operands.slice(0, isBsd ? 2 : 1);
      if (isBsd) usage.paths = uses("read", files);
      const { printsOnly, reads, writes } = readSed(scripts.map(textOf).join("\n"));
      if (!printsOnly) usage.changes ??= "its script may write, run or read something else";
      usage.paths = [...usage.paths, ...uses("read", reads), ...uses("write", writes)];
      if (!parsed.has("-i", "-I", "--in-place")) return;
      usage.changes = "it edits files in place";
      usage.paths = [...usage.paths, ...uses("write", files)];
    },
    "awk gawk mawk nawk": ({ parsed, files, usage }) => {
      const scripts = files === parsed.operands ? parsed.values(["-e", "--source"]) : parsed.operands.slice(0, 1);
      const plain = parsed.options.every(({ name }) =>
        ["-F", "-v", "-e", "--field-separator", "--assign", "--source"].includes(name),
      );
      const networked = files.some((word) => startOf(word).startsWith("/inet"));
      if (!plain || networked || !scripts.map(textOf).every(awkPrintsOnly))
        usage.changes = "its script may write, run or read something else";
      usage.paths = usage.paths.filter((use) => !("path" in use && /^\w+=/.test(startOf(use.path))));
      if (parsed.has("-i", "--include")) usage.paths = [...usage.paths, ...uses("write", files.slice(1))];
    },
  },
  (refine) => refine,
);

/** grep reads only what `--include` names, unless an `--exclude` comes first. */
function includedNames(parsed: Arguments): string[] | undefined {
  const first = parsed.find(["--include", "--exclude", "--exclude-from"]);
  const names = parsed.values(["--include"]).map(known);
  const plain = names.every((name): name is string => name !== undefined && /^[\w.*?-]+$/.test(name));
  return first?.name === "--include" && plain ? names : undefined;
}

function search(usage: Reading["usage"], files: Word[], deep: PathUse["deep"], only?: string[]): void {
  const folders = new Set(files);
  const others = usage.paths.filter((use) => !("path" in use && folders.has(use.path)));
  usage.paths = [...others, ...uses("read", files.length > 0 ? files : ["."], { deep, only })];
}

export function testUsage(args: readonly Word[]): Usage {
  const paths = args.filter((_, at) => FILE_TEST.test(known(args[at - 1]) ?? ""));
  const subscript = args.some((word, at) => args[at - 1] === "-v" && textOf(word).includes("["));
  return {
    paths: uses("list", paths),
    inner: subscript ? [{ run: { line: { source: "test -v", prefix: "", many: true } } }] : [],
  };
}

/** jq's options with two values, put so that its row can read them. */
export function flattenJq(args: readonly Word[]): Word[] {
  const flat: Word[] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? "";
    if (word === "--rawfile" || word === "--slurpfile" || word === "--argfile") flat.push("-L", args[at + 2] ?? "");
    else if (word !== "--arg" && word !== "--argjson") {
      flat.push(word);
      continue;
    }
    at += 2;
  }
  return flat;
}

// The rest of this file tells whether a sed or awk script only prints. One that is not understood counts as doing more.
const LONGEST_SCRIPT = 10_000;
const SED_SPACE = /[\s;{}]*/y;
const SED_LINE = /[ \t]*(?:\d+(?:~\d+)?|\$|[+~]\d+)?[ \t]*/y;
const SED_PLAIN = /[pPdDnNgGhHxz=F{]|[lqQ] *\d*|[:btT][ \t]*\w*(?=[ \t]*(?:[;\n}]|$))|#[^\n]*|[aic][^\n]*/y;
const SED_FILE = /([rRwW])[ \t]*([^\n]*)/y;

interface SedScript {
  printsOnly: boolean;
  reads: string[];
  writes: string[];
}

function readSed(script: string): SedScript {
  const result: SedScript = { printsOnly: false, reads: [], writes: [] };
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(script);
    if (match) at = pattern.lastIndex;
    return match;
  };
  const skipTo = (delimiter: string, isPattern: boolean): boolean => {
    for (; at < script.length && script[at] !== delimiter; at++) {
      if (script[at] === "\\") at++;
      else if (isPattern && script[at] === "[" && take(/\[\^?\]?(?:\[:\w+:\]|(?!\[[:.=])[^\]\n])*\]/y)) at--;
      else if (isPattern && script[at] === "[") return false;
    }
    return script[at++] === delimiter;
  };
  const address = (): boolean => {
    take(SED_LINE);
    const opening = take(/\/|\\([^\n\\[])/y);
    return !opening || (skipTo(opening[1] ?? "/", true) && take(/[IM \t]*/y) !== null);
  };

  for (take(SED_SPACE); at < script.length && script.length < LONGEST_SCRIPT; take(SED_SPACE)) {
    if (!address() || (take(/,/y) && !address())) return result;
    take(/[! \t]*/y);
    const [, command, delimiter] = take(/([sy])([^\n\\[])/y) ?? [];
    if (delimiter && !(skipTo(delimiter, command === "s") && skipTo(delimiter, false))) return result;
    if (delimiter) take(/[gpiImM\d \t]*/y);
    const [, access, file = ""] = take(SED_FILE) ?? [];
    if (access) (access.toLowerCase() === "r" ? result.reads : result.writes).push(file);
    else if (!(delimiter ? take(/(?=[;\n}#]|$)/y) : take(SED_PLAIN))) return result;
  }
  return { ...result, printsOnly: at >= script.length && result.reads.length + result.writes.length === 0 };
}

function awkPrintsOnly(script: string): boolean {
  if (
    script.length > LONGEST_SCRIPT ||
    /system\s*[(\\]|getline|ARG[VC]|SYMTAB|@\s*[A-Za-z_]|\\\n/.test(
      script.replace(/"[\w .-]*@[\w .-]*"/g, (text) => text.replace("@", "")),
    )
  )
    return false;
  // Neither a pipe nor a redirection can come before the first `print`.
  const start = script.indexOf("print");
  if (start < 0 || !/[>|]/.test(script.slice(start))) return true;
  // A slash or a comment could put quotes out of step, so strings are only trusted without them.
  const bare = script.replace(
    /(^|[~(,!&|{};\n]\s*)\/[^/"\n\\#[]*\/|"(?:[^"\\\n]|\\.)*"/g,
    (_, before = "") => `${before}0`,
  );
  if (/["/#]/.test(bare)) return false;
  let flat = bare.replaceAll("||", " ").replace(/(,|&&|\?|:)\s+/g, "$1");
  if (flat.includes("|")) return false;
  // In parentheses `>` compares.
  for (let round = 0; round < 5; round++) flat = flat.replace(/\([^()]*\)/g, " ");
  return !/print[^;}]*>/.test(flat);
}
