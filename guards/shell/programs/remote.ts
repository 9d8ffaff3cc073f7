// The programs that are known to use the network.
import type { Word } from "../../effect.ts";
import { Arguments, known, list, startOf, textOf } from "../options.ts";
import { type Usage, uses } from "../usage.ts";
import { CURL, onlyFetches, WGET } from "./downloads.ts";
import { sshCommand } from "./elsewhere.ts";
import { byName, compile, guessPaths, readRow } from "./program.ts";
import { downloadRequests } from "./requests.ts";

const NODE = "install i in add ci update up upgrade publish unpublish view info outdated audit search login dlx create";

/** The subcommands that fetch or send. `*` is any, and a colon joins two words. */
const FETCHING = byName(
  {
    "npm pnpm yarn bun": NODE,
    "pip pip3 pipx pipenv": "install download wheel index sync upgrade",
    uv: "add sync lock publish pip:install pip:sync pip:compile tool:install python:install",
    "poetry pdm": "install add update lock publish",
    "conda mamba micromamba": "install create update search env:create",
    cargo: "install fetch update add publish search vendor login",
    rustup: "install update toolchain:install component:add target:add",
    go: "get install mod:download mod:tidy",
    "gem bundle composer deno": "install update add fetch push require publish",
    "apt apt-get dnf yum apk zypper brew snap": "install update upgrade dist-upgrade add download source reinstall",
    "docker podman": "pull push login",
    dotnet: "restore add:package",
    twine: "upload",
    "gh glab uvx ping dig nslookup": "*",
  },
  list,
);
const LEADING = {
  valued: list("-C -w -F -o --prefix --cwd --dir --filter --workspace --registry --directory --project"),
};

const DOWNLOADERS = byName(
  {
    curl: CURL,
    wget: WGET,
    "ssh sftp": { text: "-p -P -l -o -J -L -R -D -W -b -c -e -m", reads: "-i -F", writes: "-E" },
    "nc ncat netcat telnet ftp": { text: "-p -w -s -q -i -x" },
  },
  (row) => compile({ ...row, changes: "it uses the network", operands: "text" }),
);
const REDIRECTING = list("-x -K -J -i --proxy --config --resolve --connect-to --input-file");

export function downloaderUsage(name: string, args: readonly Word[]): Usage | undefined {
  const program = DOWNLOADERS.get(name);
  if (!program) return undefined;
  const { parsed, files, usage } = readRow(program, args);
  const takesUrls = name === "curl" || name === "wget";
  const urls = takesUrls ? [...files, ...parsed.values(["--url"])] : files.slice(0, 1);
  const sent = parsed.options.flatMap(({ name: option, value }) => {
    const file = option === "--data-raw" ? undefined : /^(?:@|[\w-]+=[@<])([^;]+)/.exec(known(value) ?? "")?.[1];
    return file ? [file] : [];
  });
  const saves =
    name === "wget"
      ? !parsed.has("-O", "--output-document", "--spider", "-P")
      : name === "curl" && parsed.has("-O", "--remote-name");
  const saved = saves
    ? urls.flatMap((url) => /\/\/[^/]+\/(?:[^?#]*\/)?([^/?#]+)(?:[?#]|$)/.exec(known(url) ?? "")?.[1] ?? [])
    : [];
  const local = guessPaths(urls.filter((url) => /^file:/i.test(startOf(url))));
  const redirected = parsed.find(REDIRECTING.filter((option) => option !== "-i" || name === "wget"));
  const requests = takesUrls ? downloadRequests(parsed, urls) : undefined;
  return {
    ...usage,
    ...(requests &&
      onlyFetches(name, parsed, urls, requests) && { changes: undefined, reaches: "it reads from a server" }),
    paths: [...usage.paths, ...uses("read", sent), ...local, ...uses("write", saved)],
    urls: [...urls, ...parsed.values(["-x", "--proxy"])],
    network: redirected ? "always" : "named",
    requests,
    inner:
      name === "ssh" ? sshCommand(new Arguments(args, { ...program.grammar, ordered: true }).operands.slice(1)) : [],
  };
}

export function fetching(name: string, args: readonly Word[]): Pick<Usage, "network" | "urls"> {
  if (/^python[\d.]*$/.test(name) && args[0] === "-m") return fetching(textOf(args[1] ?? ""), args.slice(2));
  const subcommands = FETCHING.get(name);
  if (!subcommands) return {};
  const parsed = new Arguments(args, LEADING);
  const [first, second] = parsed.operands.map(textOf).filter((word) => !word.startsWith("+") && word !== "global");
  const fetches =
    first === undefined ? name === "yarn" : ["*", first, `${first}:${second}`].some((key) => subcommands.includes(key));
  if (!fetches || args.includes("--offline") || args.includes("--no-index")) return {};
  const urls = args.flatMap((word) => /^(?:--[\w-]+=)?([a-z+]+:\/\/\S+)$/.exec(known(word) ?? "")?.[1] ?? []);
  const ownRegistry = args.some((word) => /^(--registry|--index-url|-i)(=|$)/.test(textOf(word)));
  return { network: ownRegistry ? "named" : "always", urls };
}

export function hasSubcommands(name: string): boolean {
  return FETCHING.has(name);
}
