// Programs that do work of their own, and also run a command that their arguments name.
import type { Word } from "../../effect.ts";
import { Arguments, joinWords, known, list, startOf, textOf, unknownWord } from "../options.ts";
import type { Inner } from "../usage.ts";
import { withPlaceholder } from "./find.ts";
import { byName } from "./program.ts";

interface Launcher {
  /** The subcommands that run a command, a colon joining two words. Absent when it always does. */
  verbs?: string;
  /** Options that take a value. */
  valued: string;
  /** Options with which it takes a line for a shell. */
  shell?: string;
}

const NPM = "-p -w --package --workspace --prefix --registry --cache --loglevel --userconfig";
const UV = `-p -w -i -f --python --with --with-editable --with-requirements --from --extra --group --only-group --no-group --package
  --project --directory --env-file --index --index-url --default-index --cache-dir --config-file --color`;

const LAUNCHERS = byName<Launcher, Launcher>(
  {
    "npx pnpx bunx corepack": { valued: NPM, shell: "-c --call" },
    npm: { verbs: "exec x", valued: NPM, shell: "-c --call" },
    pnpm: { verbs: "exec dlx", valued: "-C -F --dir --filter --package --reporter", shell: "-c --shell-mode" },
    yarn: { verbs: "exec dlx", valued: "-p --package --cwd" },
    bun: { verbs: "x", valued: "-p --package --cwd" },
    uv: { verbs: "run tool:run", valued: UV },
    uvx: { valued: UV },
    "poetry pdm pipenv pipx hatch": { verbs: "run", valued: "-C -P -p --directory --project --spec --python" },
    "conda mamba micromamba": { verbs: "run", valued: "-n -p --name --prefix --cwd" },
    bundle: { verbs: "exec", valued: "--gemfile" },
  },
  (launcher) => launcher,
);
const FOLDER_OPTIONS = list("-C --dir --directory --cwd");

const PARALLEL_GRAMMAR = {
  valued:
    list(`-a -C -d -E -I -j -L -n -N -P -S --arg-file --colsep --delay --delimiter --env --halt --joblog --jobs --load
    --max-args --max-procs --results --retries --sshlogin --tagstring --timeout --tmpdir --workdir`),
  ordered: true,
  exact: true,
};
const PLACEHOLDER = /\{\d*(?:\.|\/|\/\/|\/\.|#|%)?\}/g;
const FD_RUNS = /^(?:-[HIusigFalLp01]*[xX]|--exec(?:-batch)?(?:=|$))(.*)/s;

export function commandsRunBy(name: string, args: readonly Word[]): Inner[] {
  if (name === "parallel") return parallelCommands(args);
  if (name === "fd" || name === "fdfind") return fdCommands(args);
  if (name === "cross-env") return [{ run: { words: ["env", ...args] }, launched: true }];
  if (name === "cst-ptc") return guardedCommand(args);
  if (/^python[\d.]*$/.test(name)) return pythonModule(args);
  const launcher = LAUNCHERS.get(name);
  return launcher ? launched(launcher, args) : [];
}

function launched({ verbs, valued, shell }: Launcher, args: readonly Word[]): Inner[] {
  const grammar = { valued: list(valued), ordered: true, exact: true };
  const stages = [new Arguments(args, grammar)];
  let operands = stages[0]?.operands ?? [];
  if (verbs !== undefined) {
    const spellings = list(verbs).map((verb) => verb.split(":"));
    const verb = spellings.find((words) => words.every((word, at) => operands[at] === word));
    if (!verb) return [];
    const rest = new Arguments(operands.slice(verb.length), grammar);
    stages.push(rest);
    operands = rest.operands;
  }
  const folder = stages.flatMap((stage) => stage.values(FOLDER_OPTIONS)).at(-1);
  const shellOption = stages.map((stage) => stage.find(list(shell ?? ""))).find(Boolean);
  if (shellOption) return [{ run: { line: shellOption.value ?? joinWords(operands) }, folder, launched: true }];
  const [program, ...rest] = operands;
  if (program === undefined) return [];
  return [{ run: { words: [programOf(program), ...rest] }, folder, launched: true }];
}

/** The program in a package such as `@scope/tool@2` or `ruff==0.5`. */
function programOf(word: Word): Word {
  return /^(?:@[\w.-]+\/)?([\w.-]+)(?:$|@|==)/.exec(known(word) ?? "")?.[1] ?? word;
}

/** After `guard exec --`, a lone word is a line for a shell. */
function guardedCommand(args: readonly Word[]): Inner[] {
  const end = args.indexOf("--");
  const [line, ...rest] = args.slice(end + 1);
  if (end < 0 || line === undefined || !["guard", "exec"].every((word) => args.slice(0, end).includes(word))) return [];
  return [{ run: rest.length === 0 ? { line } : { words: [line, ...rest] } }];
}

/** `python -m pip` is `pip`. */
function pythonModule(args: readonly Word[]): Inner[] {
  const at = args.findIndex((word) => word === "-m" || !startOf(word).startsWith("-"));
  const words = args[at] === "-m" ? args.slice(at + 1) : [];
  return words.length > 0 ? [{ run: { words }, launched: true }] : [];
}

function fdCommands(args: readonly Word[]): Inner[] {
  const start = args.findIndex((word) => FD_RUNS.test(startOf(word)));
  if (start < 0) return [];
  const joined = FD_RUNS.exec(startOf(args[start] ?? ""))?.[1];
  const end = args.includes(";", start) ? args.indexOf(";", start) : args.length;
  const given = [...(joined ? [joined] : []), ...args.slice(start + 1, end)];
  const marked = given.map((word) => known(word)?.replace(PLACEHOLDER, "{}") ?? word);
  const complete = marked.some((word) => textOf(word).includes("{}")) ? marked : [...marked, "{}"];
  const words = withPlaceholder(complete, "{}", "", false);
  return [{ run: { words }, lead: ["fd"] }, ...fdCommands(args.slice(end + 1))];
}

/** GNU parallel hands its command to a shell. Without one, each input is a command. */
function parallelCommands(args: readonly Word[]): Inner[] {
  const { operands } = new Arguments(args, PARALLEL_GRAMMAR);
  const isSeparator = (word: Word): boolean => /^::::?\+?$/.test(textOf(word));
  const end = operands.some(isSeparator) ? operands.findIndex(isSeparator) : operands.length;
  if (end === 0) {
    const lines = operands[0] === ":::" ? operands.filter((word) => !isSeparator(word)) : [unknownWord("(its input)")];
    return lines.map((line) => ({ run: { line } }));
  }
  const command = joinWords(operands.slice(0, end));
  if (typeof command !== "string") return [{ run: { line: command } }];
  const placed = command.replace(PLACEHOLDER, () => '"$its_input"');
  return [{ run: { line: placed === command ? `${command} $its_input` : placed } }];
}
