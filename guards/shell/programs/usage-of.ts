import { basename } from "node:path";
import type { Word } from "../../effect.ts";
import type { Input } from "../context.ts";
import { Arguments, known, list, startOf, textOf } from "../options.ts";
import type { PathUse, Usage } from "../usage.ts";
import { databaseUsage } from "./databases.ts";
import { containerCommand, inlineCode } from "./elsewhere.ts";
import { findUsage, isSupplied, SHOWS_CONTENTS } from "./find.ts";
import { gitUsage } from "./git.ts";
import { guessPaths, readRow } from "./program.ts";
import { downloaderUsage, fetching, hasSubcommands } from "./remote.ts";
import { reportOf } from "./reports.ts";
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
/** Options that take prose, code or a name in most programs that have them, or a file that is loaded and never shown. */
const NO_PATH =
  /^--(message|title|body|description|grep|eval|query|scope|kubeconfig|(?!file-)([\w-]+-)?(names?|ids?|arn))(=|$)/;

/** A URL, alone or as the value of an option. The bucket of `s3://bucket` is no host. */
const URL_WORD = /^(?:-{0,2}[\w.-]+=)?((?!(?:s3a?|gs|fileb?|unix):)(?:jdbc:)?[a-z][a-z\d+.-]*:\/\/\S+)$/i;

/** No argument makes one of these write or run anything, so xargs and find may supply any. */
const SUPPLIED_SAFELY = new Set([
  ...SHOWS_CONTENTS,
  ...list("wc ls stat du basename dirname readlink realpath cksum md5sum sha1sum sha256sum sha512sum shasum"),
]);

/** `name` is undefined when the program is not known until it runs. */
export function usageOf(name: string | undefined, args: readonly Word[], input: Input): Usage {
  if (name === undefined) return { changes: UNKNOWN, paths: guessPaths(args) };
  if (!name.includes("/")) return usageByName(name, args, input);
  // A program elsewhere may well be what its name says, but it cannot be trusted to do no more.
  const { gist, script, ...usage } = usageByName(basename(name), args, input);
  return { ...usage, changes: usage.changes ?? UNKNOWN, takesAnything: false };
}

function usageByName(name: string, args: readonly Word[], input: Input): Usage {
  if (args.length === 1 && asksAboutItself(name, textOf(args[0] ?? ""))) return {};
  const report = reportOf(name, args);
  if (report) {
    const usage = { ...otherUsage(name, args), changes: undefined };
    if (report === "service") return { ...usage, reaches: "it asks a service of this machine" };
    return { ...usage, network: usage.network ?? (report === "network" ? "always" : undefined) };
  }
  const program = PROGRAMS.get(name);
  if (program) {
    const reading = readRow(program, name === "jq" ? flattenJq(args) : name === "tar" ? dashTar(args) : args);
    (READER_REFINEMENTS.get(name) ?? WRITER_REFINEMENTS.get(name))?.(reading, input !== "terminal" && input !== "file");
    if (
      SUPPLIED_SAFELY.has(name) &&
      args.some(isSupplied) &&
      args.every((word) => known(word) !== undefined || isSupplied(word))
    ) {
      reading.usage.takesAnything = true;
      if (SHOWS_CONTENTS.includes(name)) reading.usage.reaches = "it shows files that are known only when it runs";
    }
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

function asksAboutItself(name: string, word: string): boolean {
  if (word === "--help") return /^(git|curl|wget|psql|mysql|sqlite3|gzip|gunzip|unzip|tar|rsync|rm|cp|mv)$/.test(name);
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
    .filter(
      (word, at) => !NO_PATH.test(startOf(word)) && !/^--[\w-]+$/.exec(textOf(args[at - 1] ?? ""))?.[0].match(NO_PATH),
    );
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
