// How programs in the sandbox are pointed at its proxy.
import { join } from "node:path";
import { quoted } from "#guards/shell/quoting.ts";
import { internalCommand } from "#system/process/self.ts";
import { realPathOf, textOf } from "../paths.ts";

/** On the sandbox's own loopback. It is below the ports that the system hands out, and no common server uses it. */
export const PROXY_PORT = 31_287;

const LOCAL = ["localhost", "127.0.0.1", "::1"];

/** By `PATH`. */
const warningNodes = new Map<string, boolean>();

/** Node 22 prints a warning at every start once it is told to follow the proxy variables. */
function nodeWarns(path = ""): boolean {
  if (!warningNodes.has(path)) {
    const node = realPathOf(Bun.which("node", { PATH: path }) ?? "/");
    const header = node ? textOf(join(node, "../../include/node/node_version.h")) : "";
    warningNodes.set(path, /NODE_MAJOR_VERSION 22\b/.test(header));
  }
  return warningNodes.get(path) === true;
}

/**
 * `env` with the user's proxy settings replaced. The sandbox's proxy follows those on the command's behalf. `mayConnect`
 * says that there is some reason to expect a connection.
 */
export function withProxy(env: Record<string, string>, mayConnect: boolean): Record<string, string> {
  // Not a socks5h:// URL for ALL_PROXY, at which Python's httpx fails without an optional package.
  const url = `http://127.0.0.1:${PROXY_PORT}`;
  const usual = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: LOCAL.join(",") };
  const capitals = Object.entries(usual).map(([name, value]) => [name.toUpperCase(), value]);
  const overriding = Object.keys(env).filter((name) => /^(npm_config|yarn|pip|cargo)_(https?_)?proxy$/i.test(name));
  const java = ["http", "https"].map((kind) => `-D${kind}.proxyHost=127.0.0.1 -D${kind}.proxyPort=${PROXY_PORT}`);
  return {
    ...env,
    ...usual,
    ...Object.fromEntries([...capitals, ...overriding.map((name) => [name, url])]),
    ...((mayConnect || !nodeWarns(env.PATH)) && { NODE_USE_ENV_PROXY: "1" }),
    // Not JAVA_TOOL_OPTIONS, which every JVM announces on stderr.
    GRADLE_OPTS: [env.GRADLE_OPTS, ...java].join(" ").trim(),
    MAVEN_OPTS: [env.MAVEN_OPTS, ...java, "-Daether.connector.http.useSystemProperties=true"].join(" ").trim(),
  };
}

/** The machine's ssh_config with the proxy added last, so that the user's own ProxyJump or ProxyCommand comes first. */
export function sshConfig(original: string): string {
  const command = internalCommand("--internal-connect").map(quoted).join(" ").replaceAll("%", "%%");
  const hosts = ["*", ...LOCAL.map((host) => `!${host}`)].join(" ");
  return `${original}\nHost ${hosts}\n  ProxyCommand ${command} ${PROXY_PORT} %h %p\n`;
}
