// The programs that run another command.
import type { Word } from "../../effect.ts";
import { Arguments, joinWords, known, list, startOf, textOf, unknownWord } from "../options.ts";
import { isStream } from "../paths.ts";
import { type Inner, type Usage, uses } from "../usage.ts";
import { withPlaceholder } from "./find.ts";
import { byName, compile, guessPaths, type Program, type Row } from "./program.ts";

interface WrapperRow extends Row {
  /** How many operands come before the command. */
  skip?: number;
  /** Options whose value is the folder to run in, or a line for a shell. */
  folder?: string;
  line?: string;
  /** Its exit status is not the command's. */
  detached?: true;
}

const ELEVATES = "it runs as another user";

const ROWS: Record<string, WrapperRow> = {
  env: { text: "-u -C -S -a --unset --chdir --split-string --argv0", folder: "-C --chdir", unsafe: "-a --argv0 -P" },
  "command builtin busybox": { unsafe: "--install" },
  exec: { text: "-a", unsafe: "-a" },
  time: { text: "-f --format", writes: "-o --output" },
  "timeout gtimeout": { skip: 1, text: "-k -s --kill-after --signal" },
  nice: { text: "-n --adjustment" },
  nohup: {},
  arch: { text: "-arch -d -e", unsafe: "-e", singleDash: true },
  caffeinate: { text: "-t -w" },
  setsid: { detached: true },
  stdbuf: { text: "-i -o -e --input --output --error" },
  ionice: { text: "-c -n --class --classdata", unsafe: "-p -P -u --pid --pgid --uid" },
  "taskset chrt": { skip: 1, unsafe: "-p --pid" },
  flock: { skip: 1, changes: "it makes a lock file", text: "-w -E --timeout --conflict-exit-code", detached: true },
  watch: { text: "-n -q --interval --equexit", joined: "-d", detached: true, unsafe: "-s --shotsdir" },
  xargs: {
    text: "-d -E -I -J -L -n -P -R -S -s --delimiter --max-args --max-procs --max-chars --process-slot-var",
    reads: "-a --arg-file",
    joined: "-e -i -l",
    unsafe: "--process-slot-var -p -o --interactive --open-tty",
    detached: true,
  },
  "sudo doas pkexec": {
    changes: ELEVATES,
    text: "-u -g -p -C -D -R -T -U -r -t --user --group --prompt --chdir",
    folder: "-D --chdir",
  },
  "su runuser": { changes: ELEVATES, text: "-c -s -g -u --command --shell --group --user", line: "-c --command" },
  script: { changes: "it records a session", text: "-c --command", line: "-c --command", detached: true },
  chroot: { changes: "it changes the root folder", skip: 1 },
  "strace ltrace": { changes: "it traces a process", text: "-e -p -s -u -E -P", writes: "-o" },
  "unshare setpriv unbuffer xvfb-run fakeroot valgrind chronic": {
    changes: "it is not known to be read-only",
  },
};

const WRAPPERS = byName(ROWS, (row): Program & { row: WrapperRow } => {
  const program = compile(row);
  return { ...program, row, grammar: { ...program.grammar, abbreviable: program.grammar.valued, ordered: !row.line } };
});

const SHELLS = new Set(list("sh bash dash ash zsh ksh mksh rbash fish csh tcsh"));
const SHELL_GRAMMAR = { valued: list("-o -O --rcfile --init-file"), ordered: true, exact: true };
const PLAIN_SHELL_OPTION = /^(-[celuxvsn]|--(login|norc|noprofile)|-o(pipefail|errexit|nounset|xtrace))$/;
/** Bash syntax that a plainer shell takes for other commands or for redirections. */
const BASH_ONLY = /\$'[^']*\\'|(?<!\$)\(\(|\[\[[^\]]*(>|\|\|)|&>>?\s*[^\s;&|]+[ \t]+[^\s;&|]/;

export function wrapperUsage(name: string, args: readonly Word[]): Usage | undefined {
  if (SHELLS.has(name)) return shellUsage(name, args);
  if (name === "eval") {
    const line = joinWords(args[0] === "--" ? args.slice(1) : args);
    return { inner: [{ run: { line }, sameShell: true, decisive: true }] };
  }
  const wrapper = WRAPPERS.get(name);
  if (!wrapper) return undefined;
  const { row } = wrapper;
  const parsed = new Arguments(args, wrapper.grammar);
  const unsafe = parsed.find(wrapper.unsafe) ?? parsed.find(wrapper.writes);
  const paths = [...uses("read", parsed.values(wrapper.reads)), ...uses("write", parsed.values(wrapper.writes))];
  // flock's first operand is its lock file, unless it is a file descriptor's number.
  const [lock] = name === "flock" ? parsed.operands : [];
  if (lock !== undefined && !/^\d+$/.test(textOf(lock))) paths.push(...uses("write", [lock]));
  const words = parsed.operands.slice(row.skip ?? 0);
  const own = args.slice(0, args.length - words.length);
  const usage: Usage = {
    changes: row.changes ?? (unsafe && `${unsafe.name} makes it write or change something`),
    takesAnything: own.every((word) => typeof word === "string"),
    paths,
  };
  const inner = innerOf(name, row, parsed, words);
  if (!inner) return usage;
  inner.folder = parsed.values(row.folder ? list(row.folder) : undefined).at(-1);
  inner.decisive = !row.detached && !parsed.has("--help", "--version");
  inner.sameShell = name === "command" || name === "builtin";
  // An unknown word among its own could be the start of another command.
  const shifts = own.some((word) => typeof word !== "string" && word.many);
  return { ...usage, inner: shifts ? [inner, { run: { line: joinWords(args) } }] : [inner] };
}

function innerOf(name: string, row: WrapperRow, parsed: Arguments, operands: Word[]): Inner | undefined {
  const [line] = parsed.values(row.line ? list(row.line) : undefined);
  if (line !== undefined) return { run: { line } };
  if (row.line && !parsed.has("-u", "--user")) return undefined;
  if (name === "xargs") return xargsInner(parsed, operands);
  const [split] = name === "env" ? parsed.values(["-S", "--split-string"]) : [];
  if (split !== undefined) {
    const pieces =
      typeof split === "string" && !/[\\$#]/.test(split) ? splitQuoted(split) : [unknownWord(textOf(split), "", true)];
    return { run: { words: ["env", ...pieces, ...operands] }, lead: [] };
  }
  const rest = name === "env" && operands[0] === "-" ? operands.slice(1) : operands;
  const count = name === "env" || name === "sudo" ? rest.findIndex((word) => !startOf(word).includes("=")) : 0;
  const words = count < 0 ? [] : rest.slice(count);
  if (words.length === 0 || (name === "command" && parsed.has("-v", "-V"))) return undefined;
  if (name === "flock" && (words[0] === "-c" || words[0] === "--command")) return { run: { line: words[1] ?? "" } };
  if (name === "watch" && !parsed.has("-x", "--exec")) return { run: { line: joinWords(words) } };
  return { run: { words }, environment: rest.slice(0, count) };
}

function splitQuoted(text: string): string[] {
  return (text.match(/(?:[^\s'"]|'[^']*'|"[^"]*")+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"),
  );
}

function xargsInner(parsed: Arguments, operands: Word[]): Inner {
  const words = operands.length > 0 ? operands : ["echo"];
  const replace = parsed.options.findLast(({ name }) => parsed.isOneOf(name, ["-I", "-J", "-i", "--replace"]));
  const placed = replace ? withPlaceholder(words, startOf(replace.value ?? "{}"), "", false) : words;
  // A later -n or -L cancels the placeholder.
  const appends = !replace || parsed.has("-n", "-L", "-l", "--max-args", "--max-lines");
  return { run: { words: appends ? [...placed, unknownWord("(its input)", "", true)] : placed }, lead: ["xargs"] };
}

function shellUsage(name: string, args: readonly Word[]): Usage {
  const parsed = new Arguments(
    args.map((word) => (known(word)?.match(/^\+[A-Za-z]+$/) ? `-${textOf(word).slice(1)}` : word)),
    SHELL_GRAMMAR,
  );
  const [first, ...rest] = parsed.operands[0] === "-" ? parsed.operands.slice(1) : parsed.operands;
  const odd = parsed.options.find(({ name, value }) => !PLAIN_SHELL_OPTION.test(name + textOf(value ?? "")));
  const foreign = /^(fish|t?csh)$/.test(name) ? `${name} has a syntax of its own` : undefined;
  const obscure = foreign ?? (odd && `${odd.name} changes how the shell reads commands`);
  if (parsed.has("-c") && first !== undefined) {
    const differs =
      name !== "bash" && BASH_ONLY.test(textOf(first).slice(0, 20_000))
        ? `${name} may read this otherwise than bash`
        : undefined;
    const inner = [{ run: { line: first, positional: rest.length > 0 ? rest : [name] }, decisive: !parsed.has("-n") }];
    return { obscure: obscure ?? differs, inner };
  }
  if (first === undefined || parsed.has("-s") || first === "/dev/stdin")
    return { obscure, inner: [{ run: "input", decisive: false }] };
  const hidden = typeof first !== "string" || isStream(first);
  const inner = hidden ? [{ run: { line: unknownWord(textOf(first)) } }] : [];
  return {
    changes: "it runs a script",
    obscure,
    script: first,
    paths: [...uses("read", [first]), ...guessPaths(rest)],
    inner,
  };
}
