import type { Confinement, SandboxKind } from "../confinement.ts";
import type { CommandResult } from "../shell.ts";
import { hostListensOn } from "./sockets.ts";

/** Errors come last, and a long output should not be searched whole. */
const SEARCHED = 32_000;
const LONGEST_QUOTE = 200;

const NO_ROUTE =
  /ENETUNREACH|EAI_AGAIN|ENOTFOUND|network is unreachable|could(?: not|n't) resolve (?:host|proxy)|unable to resolve host|failure in name resolution|name or service not known|nodename nor servname|dial (?:tcp|udp)|UnknownHostException|网络不可达|域名解析/i;
const SOCKET_REFUSED =
  /\b(?:listen|connect|bind|socket)\b.{0,40}(?:EACCES|EPERM|permission denied|not permitted)|failed to (?:listen|connect to)|unable to connect to|couldn't connect to server|connect to host|_socket\.socket\./i;
const NOBODY_LISTENS = /ECONNREFUSED|connection refused|failed to connect to|couldn't connect to server/i;
const HOST_SERVICE = /docker daemon|docker\.sock|connect to (?:the )?bus|authentication agent|gpg failed to sign/i;
const READ_ONLY = /read-only file system|EROFS|resource busy|EBUSY|只读文件系统|资源忙/i;
const DENIED = /permission denied(?! \((?:publickey|password))|EACCES|权限不够/i;
const NOT_PERMITTED = /operation not permitted|EPERM|不允许的操作/i;
/** A push to a folder, for which git gives no reason. */
const LOCAL_PUSH = /unable to create temporary object directory/;
const NO_PRIVILEGES = /no new privileges|sudo: .*(?:must be owned|setuid|effective uid)/i;
const NOT_STARTED = /^(?:bwrap|nsenter|sandbox-exec): |^cst-ptc: the sandbox could not start/;
/** Git says these and still exits with 0. */
const HALF_DONE = /^(?:error|warning): (?:unable to (?:unlink|create file)|could not (?:write|lock) config)/;

const FILE_SIGNS = { bwrap: [READ_ONLY, DENIED], landlock: [DENIED], seccomp: [DENIED], seatbelt: [NOT_PERMITTED] };

/** Whether a command looks stopped by the sandbox. This reads its messages, so it is a guess. */
export function blockedBy(
  result: CommandResult,
  kind: SandboxKind,
  confinement: Confinement,
): { what: string; network: boolean; unstarted?: true } | undefined {
  const lines = [result.stderr, result.stdout].flatMap((text) => text.slice(-SEARCHED).split("\n"));
  const quote = (...signs: RegExp[]): string | undefined => {
    const line = lines.find((candidate) => signs.some((sign) => sign.test(candidate)));
    return line && `(${line.trim().slice(0, LONGEST_QUOTE)})`;
  };
  const aboutFiles = (what: string) => ({ what, network: false });

  if (result.exitCode === 0) {
    const line = result.stderr.split("\n", 1000).find((candidate) => HALF_DONE.test(candidate));
    if (!line || !FILE_SIGNS[kind].some((sign) => sign.test(line))) return undefined;
    return aboutFiles(
      `The sandbox kept git from changing a file, so it did only part of its work ${quote(HALF_DONE)}.`,
    );
  }
  const notStarted = quote(NOT_STARTED);
  if (notStarted) return { ...aboutFiles(`The sandbox could not start the command ${notStarted}.`), unstarted: true };
  const service = kind !== "landlock" && kind !== "seccomp" && quote(HOST_SERVICE);
  if (service) return aboutFiles(`The sandbox closes the sockets of this machine's services ${service}.`);
  const offline = !confinement.network && offlineReason(kind, quote);
  if (offline) return { what: `${offline}: pass network: true to ask for it.`, network: true };
  const privileges = quote(NO_PRIVILEGES);
  if (privileges) return aboutFiles(`The sandbox lets no command gain privileges ${privileges}.`);

  // A shell gives 126 for a script that lacks its executable bit, and a search just passes over hidden files.
  if (result.exitCode === 126 || confinement.readOnly) return undefined;
  const file = quote(...FILE_SIGNS[kind], LOCAL_PUSH);
  if (!file) return undefined;
  const limit = confinement.frozen
    ? "keeps the workspace read-only"
    : "allows writes only in the workspace and temp folder";
  return aboutFiles(`The sandbox ${limit}, and guards the paths that rules protect ${file}.`);
}

function offlineReason(kind: SandboxKind, quote: (...signs: RegExp[]) => string | undefined): string | undefined {
  if (kind === "landlock" || kind === "seccomp") {
    const line = quote(NO_ROUTE, SOCKET_REFUSED);
    return (
      line &&
      `The sandbox has no network, which under ${kind === "landlock" ? "Landlock" : kind} includes loopback ${line}`
    );
  }
  const line = kind === "seatbelt" ? quote(NO_ROUTE, SOCKET_REFUSED) : quote(NO_ROUTE);
  if (line) return `The sandbox has no network ${line}`;
  const refused = kind === "bwrap" && quote(NOBODY_LISTENS);
  if (!refused) return undefined;
  // A server that nobody started is no doing of the sandbox's.
  const port = /(?:[\d\]t]:|port )(\d{2,5})\b/.exec(refused)?.[1];
  if (port && !hostListensOn(Number(port))) return undefined;
  return `A server that runs outside the sandbox is reached only with the network ${refused}`;
}
