import type { Machine } from "../machine.ts";
import { withSlashes } from "../paths.ts";
import { list } from "./options.ts";
import { isNumber, type ShellState, SOME_NUMBER, type Value } from "./state.ts";

const MOST_VARIABLES = 200;

const SENSITIVE_NAMES = new Set(
  list(`PATH HOME ENV SHELL SHELLOPTS BASHOPTS CDPATH GLOBIGNORE EXECIGNORE FPATH ZDOTDIR PS0 PS1 PS2 PS4 PROMPT_COMMAND
    POSIXLY_CORRECT HISTFILE EDITOR VISUAL BROWSER MORE MANOPT MANPATH GCONV_PATH LOCPATH NLSPATH HOSTALIASES TERMINFO
    GLIBC_TUNABLES NODE_PATH NODE_REPL_EXTERNAL_MODULE NODE_EXTRA_CA_CERTS NODE_TLS_REJECT_UNAUTHORIZED NODE_V8_COVERAGE
    PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONINSPECT PYTHONUSERBASE PYTHONBREAKPOINT PYTHONWARNINGS PYTEST_PLUGINS
    RUBYOPT RUBYLIB CLASSPATH CC CXX CPP LD AR AS MAKE MAKEFILES COMPILER_PATH GCC_EXEC_PREFIX GOROOT GOPROXY GOENV
    GOTOOLCHAIN AWKPATH AWKLIBPATH MAGIC TAPE GZIP BZIP BZIP2 XZ_OPT XZ_DEFAULTS ZIPOPT UNZIP UNZIPOPT CURL_HOME WGETRC
    GNUPGHOME KUBECONFIG OPENSSL_CONF SSLKEYLOGFILE DOCKER_HOST`),
);
const SENSITIVE_START =
  /^(LD_|DYLD_|GIT_|BASH_|LESS|XDG_|SSH_|SUDO_|PERL|LUA_|RUSTC|RUSTDOC|RUSTUP_|BUN_|YARN_|PNPM_|PIP_|UV_|GEM_|BUNDLE_|CMAKE_|COREPACK_|npm_config_|NPM_CONFIG_|CARGO_(?!TERM_|INCREMENTAL))/;
const SENSITIVE_END = /(PAGER|_OPTIONS|OPTS|FLAGS|_EDITOR|ASKPASS|_CONFIG_PATH|_COMMAND|_RSH|_PRELOAD|_PROXY|_proxy)$/;
const SENSITIVE_ON_WINDOWS =
  /^(PATHEXT|COMSPEC|SYSTEMROOT|WINDIR|USERPROFILE|HOME(DRIVE|PATH)|(LOCAL)?APPDATA|PROGRAMDATA|MSYS\w*|CYGWIN|NODEFAULT\w+)$/;
/** Settings that only switch a pager or a prompt off. */
const HARMLESS = /^((\w*PAGER)=(cat)?|GIT_TERMINAL_PROMPT=0|GIT_OPTIONAL_LOCKS=0)$/;
/** The shell sets these by itself, whatever was assigned. */
const VOLATILE =
  /^(_|BASH\w*|S?RANDOM|SECONDS|LINENO|EPOCH\w+|PIPESTATUS|FUNCNAME|E?UID|PPID|GROUPS|DIRSTACK|HISTCMD|OPTIND|OLDPWD|REPLY|SHLVL)$/;

export const NAME = /^[A-Za-z_]\w*$/;

/** Why setting this variable is never harmless. Undefined for an ordinary one. */
export function whySensitive(written: string, value: Value, { caselessNames }: ShellState): string | undefined {
  const name = caselessNames ? written.toUpperCase() : written;
  const sensitive = SENSITIVE_NAMES.has(name) || SENSITIVE_START.test(name) || SENSITIVE_END.test(name);
  if (!sensitive && !(caselessNames && SENSITIVE_ON_WINDOWS.test(name))) return undefined;
  return typeof value === "string" && HARMLESS.test(`${name}=${value}`) ? undefined : `${name} changes what runs`;
}

export function assign(state: ShellState, name: string, value: Value): ShellState {
  const obscure = state.obscure ?? whySensitive(name, value, state);
  if (state.variables.size >= MOST_VARIABLES) return { ...state, obscure, variablesUnknown: true };
  return { ...state, obscure, variables: new Map(state.variables).set(name, value) };
}

/** A variable's value, or undefined when it is not known. `$PWD` is known only if the state has one folder. */
export function lookUp(state: ShellState, name: string, machine: Machine): Value {
  if (/^[?$#!]$/.test(name)) return SOME_NUMBER;
  if (state.variablesUnknown || VOLATILE.test(name)) return undefined;
  if (/^\d+$/.test(name)) {
    const word = state.positional?.[Number(name)];
    const sure = state.positional?.every((each) => typeof each === "string" || !each.many);
    return sure && typeof word === "string" ? word : undefined;
  }
  if (state.variables.has(name)) return state.variables.get(name);
  if (name === "HOME") return withSlashes(machine.home);
  if (name === "TMPDIR") return withSlashes(machine.temp);
  const folder = name === "PWD" && state.folders.length === 1 ? state.folders[0] : undefined;
  return folder && withSlashes(folder.path);
}

/** The state after unknown code has run in this shell, and may have set any variable. */
export function forgetVariables(state: ShellState): ShellState {
  return { ...state, variablesUnknown: true };
}

/** A child shell has only what was exported, which is not tracked. */
export function inherited(state: ShellState): ShellState {
  const variables = new Map([...state.variables.keys()].map((name): [string, Value] => [name, undefined]));
  return { ...state, variables, pushed: [], positional: undefined };
}

const COUNTING = /\$\((?:wc -[lcwm] *< *[\w./-]+|date \+%s|nproc|[\w ./*-]+\| *wc -[lcwm])\)/g;
const ASSIGNED =
  /([A-Za-z_]\w*)\s*(?:\[[^\]]{0,99}\]\s*)?(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)|(?:\+\+|--)\s*([A-Za-z_]\w*)/g;
const LONGEST_EXPRESSION = 2000;

/** Whether a word is a substitution that prints a count. */
export function isCount(text: string): boolean {
  return text.length < LONGEST_EXPRESSION && text.replace(COUNTING, "") === "";
}

/**
 * Whether evaluating `text` as arithmetic surely runs no command. Bash evaluates a variable's text as more arithmetic,
 * and runs the substitutions in any subscript that it finds there.
 */
export function isPlainArithmetic(text: string, state: ShellState): boolean {
  if (text.length > LONGEST_EXPRESSION) return false;
  const rest = text.replace(COUNTING, "0").replace(/\$\{#\w+(\[[@*]\])?\}/g, "0");
  if (/[`'\\]|\$\((?!\()|\$[\d@*]|\$\{(?![A-Za-z_]\w*(:-\d+)?\})/.test(rest)) return false;
  // Glued to an expansion, a name becomes another name.
  if (/[\w}]"*\$|\}"*\w|\w"+\w/.test(rest)) return false;
  return (rest.match(/\b[A-Za-z_]\w*/g) ?? []).every((name) => {
    if (state.variablesUnknown || /^(_|BASH\w*|REPLY|(OLD)?PWD)$/.test(name)) return false;
    return !state.variables.has(name) || isNumber(state.variables.get(name));
  });
}

export function afterArithmetic(text: string, state: ShellState): ShellState {
  let next = state;
  for (const [, before, behind] of text.slice(0, LONGEST_EXPRESSION).matchAll(ASSIGNED)) {
    next = assign(next, before ?? behind ?? "", SOME_NUMBER);
  }
  return next;
}
