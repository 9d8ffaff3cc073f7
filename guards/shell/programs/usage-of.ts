import { basename } from "node:path";
import type { Word } from "../../effect.ts";
import type { Input } from "../context.ts";
import { Arguments, list, startOf, textOf } from "../options.ts";
import type { PathUse, Usage } from "../usage.ts";
import { databaseUsage } from "./databases.ts";
import { containerCommand, inlineCode } from "./elsewhere.ts";
import { findUsage } from "./find.ts";
import { gitUsage } from "./git.ts";
import { byName, guessPaths, readRow } from "./program.ts";
import { downloaderUsage, fetching, hasSubcommands } from "./remote.ts";
import { otherRequests } from "./requests.ts";
import { commandsRunBy } from "./runners.ts";
import { flattenJq, READER_REFINEMENTS, testUsage } from "./special.ts";
import { PROGRAMS, VERSIONED } from "./table.ts";
import { dashTar, WRITER_REFINEMENTS } from "./transfers.ts";
import { verbsOf } from "./verbs.ts";
import { wrapperUsage } from "./wrappers.ts";

const UNKNOWN = "it is not known to be read-only";
const WELL_KNOWN = new Set(list(VERSIONED));
const OTHER_VERSIONS =
  /^((node|npm|pnpm|yarn|bun|ruby|php|tsc) -v|(python3?|cargo|rustc) -V|go version|javac? -version)$/;
const INTERPRETER = /^(python[\d.]*|node|nodejs|php|lua|[Rr]script|tsx|ts-node)$/;
const INLINE_CODE = list("-c -e -p --eval --print");
const INTERPRETER_GRAMMAR = {
  valued: [...INLINE_CODE, ...list("-m -r -W -X --require --import")],
  ordered: true,
  exact: true,
};
/** Options that take prose or code in most programs that have them. */
const PROSE = /^--(message|title|body|description|grep|eval)(=|$)/;

/** A URL, alone or as the value of an option. The bucket of `s3://bucket` is no host. */
const URL_WORD = /^(?:-{0,2}[\w.-]+=)?((?!(?:s3a?|gs|fileb?|unix):)(?:jdbc:)?[a-z][a-z\d+.-]*:\/\/\S+)$/i;

/** `name` is undefined when the program is not known until it runs. */
export function usageOf(name: string | undefined, args: readonly Word[], input: Input): Usage {
  if (name === undefined) return { changes: UNKNOWN, paths: guessPaths(args) };
  if (!name.includes("/")) return usageByName(name, args, input);
  // A program elsewhere may well be what its name says, but it cannot be trusted to do no more.
  const { gist, script, ...usage } = usageByName(basename(name), args, input);
  return { ...usage, changes: usage.changes ?? UNKNOWN, takesAnything: false };
}

function usageByName(name: string, args: readonly Word[], input: Input): Usage {
  if (args.length === 1 && asksVersion(name, textOf(args[0] ?? ""))) return {};
  if (onlyReports(name, args)) return { paths: guessPaths(args.slice(1)) };
  const program = PROGRAMS.get(name);
  if (program) {
    const reading = readRow(program, name === "jq" ? flattenJq(args) : name === "tar" ? dashTar(args) : args);
    (READER_REFINEMENTS.get(name) ?? WRITER_REFINEMENTS.get(name))?.(reading, input !== "terminal" && input !== "file");
    // Its operands are files or text, so it has no verbs.
    return { ...reading.usage, verbs: [], inner: reading.usage.inner ?? commandsRunBy(name, args) };
  }
  if (name === "git") return gitUsage(args);
  if (name === "find") return findUsage(args);
  if (name === "test" || name === "[") return testUsage(args);
  const wrapped = wrapperUsage(name, args);
  if (wrapped?.inner?.[0]?.run === "input" && (input === "terminal" || input === "file")) {
    return { changes: "it runs whatever it is given", obscure: wrapped.obscure };
  }
  return wrapped ?? downloaderUsage(name, args) ?? otherUsage(name, args);
}

function asksVersion(name: string, word: string): boolean {
  return word === "--version" ? WELL_KNOWN.has(name) || PROGRAMS.has(name) : OTHER_VERSIONS.test(`${name} ${word}`);
}

function otherUsage(name: string, args: readonly Word[]): Usage {
  const launched = commandsRunBy(name, args);
  const contained = containerCommand(name, args);
  const usage: Usage = {
    changes: UNKNOWN,
    ...fetching(name, args),
    inner: contained.length > 0 ? [{ run: { words: contained }, remote: true }] : launched,
    verbs: launched.length > 0 ? undefined : verbsOf(name, args),
    requests: otherRequests(name, args),
  };
  const deleted: PathUse[] = [];
  let words = args
    .slice(0, args.length - contained.length)
    .filter((word, at) => !PROSE.test(startOf(word)) && !/^--\w+$/.exec(textOf(args[at - 1] ?? ""))?.[0].match(PROSE));
  if (INTERPRETER.test(name)) {
    const parsed = new Arguments(args, INTERPRETER_GRAMMAR);
    const code = parsed.values([...INLINE_CODE, "-m"]);
    if (code.length === 0) usage.script = parsed.operands[0];
    const { inner, paths } = inlineCode([...code, ...parsed.values(["-r"])]);
    usage.inner = [...launched, ...inner];
    deleted.push(...paths);
    words = words.filter((word) => !code.includes(word));
  } else if (hasSubcommands(name) && /^\w+$/.test(textOf(words[0] ?? ""))) words = words.slice(1);
  const urls = words.flatMap((word) => URL_WORD.exec(startOf(word))?.[1] ?? []);
  const database = databaseUsage(name, args);
  const mentions = [...urls.filter((url) => !usage.urls?.includes(url)), ...(database?.mentions ?? [])];
  return { ...usage, paths: [...guessPaths(words), ...deleted], ...database, mentions };
}

const NAMES = String.raw`( [\w@][\w@./*+-]*)*`;

/** The arguments with which a program that can change things only reports. A form must match all of them. */
const REPORTING_FORMS = byName(
  {
    npm: `--help|(ls|list|root|prefix|explain|why)(${NAMES} (-g|-a|--global|--all|--json|--depth[= ]\\d+))*${NAMES}`,
    "pip pip3": `(list|freeze|show|check)${NAMES}`,
    go: `env( [A-Z_\\d]+)*`,
    dpkg: `(-l|-L|-s|--list|--listfiles|--status|--print-architecture)${NAMES}`,
    "ss netstat": "(-[46aelnoprstuwx]+ ?)*",
    lsof: String.raw`((-[nPti]+(TCP|UDP)?(:\d+)?|:\d+|-p \d+|-sTCP:LISTEN)( |$))*`,
    ulimit: "-[HS]?[acdflmnstuv]",
    umask: "(-S)?",
  },
  (form) => new RegExp(`^(?:${form})$`),
);
const LONGEST_FORM = 200;

function onlyReports(name: string, args: readonly Word[]): boolean {
  const form = REPORTING_FORMS.get(name);
  if (!form || !args.every((word) => typeof word === "string" && !/\s/.test(word))) return false;
  const text = args.join(" ");
  return text.length <= LONGEST_FORM && form.test(text);
}
