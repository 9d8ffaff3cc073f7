// Shared by `serve` and `guard serve`: reads the address and the token, prints the URL, and stops on a signal.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chooseNumber } from "#config/choice.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { type Access, hostName } from "#ui/http/access.ts";
import type { Invocation } from "./invocation.ts";
import { complain, stdout } from "./process.ts";

interface Address extends Access {
  bind: string;
  port: number;
  /** The token is the user's own, so it is not printed. */
  fixed: boolean;
}

interface Service {
  fetch(request: Request): Response | Promise<Response>;
  /** Seconds of silence after which a connection is closed, or 0 for never. */
  idleTimeout: number;
  /** Ends the work that is going on, so that its answers can end. */
  stop?(): Promise<void>;
}

const TOKEN = /^[\w.~+/=-]{16,}$/;
/** For the last answers to reach their clients. */
const DRAIN_MS = 2000;

/** Also takes the token out of the environment, so that no process started from now on inherits it. */
export function takeAddress({ flags, words, env }: Invocation, defaultPort: number): Address {
  if (words.length > 0) throw new ConfigError(`serve takes only flags, and not "${words[0]}". For a port, use --port.`);
  const given = env.CST_SERVE_TOKEN?.trim();
  Reflect.deleteProperty(env, "CST_SERVE_TOKEN");
  if (given && !TOKEN.test(given)) {
    throw new ConfigError("CST_SERVE_TOKEN is too short or has odd characters. Use 16 or more letters and digits.");
  }
  const bind = flags.bind?.trim().replace(/^\[(.*)\]$/, "$1") || "127.0.0.1";
  const names = (flags["allow-host"] ?? []).flatMap((list) => list.split(",")).map((name) => name.trim());
  return {
    bind,
    port: chooseNumber({ "--port": flags.port }, { least: 0, most: 65_535 }) ?? defaultPort,
    token: given || randomBytes(32).toString("base64url"),
    fixed: Boolean(given),
    hosts: [
      requireHost("--bind", reachedAt(bind)),
      ...names.map((name) => (name === "*" ? name : requireHost("--allow-host", name))),
    ],
  };
}

/** Resolves once `stopping` has aborted, and the service has ended. */
export async function listen(address: Address, service: Service, stopping: AbortSignal): Promise<void> {
  const server = bind(address, service);
  const { fixed, token } = address;
  if (!/^(127\.[\d.]+|::1|localhost)$/.test(address.bind)) {
    complain(`Other machines can reach ${address.bind}, and nothing is encrypted. Put a TLS proxy in front.`);
  }
  stdout(`http://${reachedAt(address.bind)}:${server.port}/${fixed ? "" : `#token=${token}`}\n`);
  if (!stopping.aborted) await once(stopping, "abort");
  await service.stop?.();
  await Promise.race([server.stop(), Bun.sleep(DRAIN_MS)]);
}

function bind({ bind: hostname, port }: Address, { fetch, idleTimeout }: Service): Bun.Server<undefined> {
  try {
    return Bun.serve({ hostname, port, idleTimeout, fetch, development: false, reusePort: false });
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? "the port is in use" : messageOf(error);
    const cure = "Choose another --port (0 for any), or another --bind.";
    throw new ConfigError(`Cannot listen on ${hostname}, port ${port} (${cause}). ${cure}`);
  }
}

function reachedAt(bind: string): string {
  if (bind === "0.0.0.0") return "127.0.0.1";
  return bind.includes(":") ? `[${bind === "::" ? "::1" : bind}]` : bind;
}

function requireHost(flag: string, given: string): string {
  const name = hostName(given);
  if (name) return name;
  throw new ConfigError(`${flag} cannot be "${given}". Give a host name or an address, with no scheme or path.`);
}
