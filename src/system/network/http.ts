// One request, on a connection of its own.

import type { LookupAddress } from "node:dns";
import type { LookupFunction } from "node:net";
// Under its bare name, Bun supplies a stand-in that ignores dispatchers, and with them the choice of address.
import { Agent } from "undici/index.js";
import { codeOf, messageOf } from "#guards/errors.ts";
import { unlessAborted } from "#system/unless-aborted.ts";
import { type Body, readBody } from "./body.ts";

export interface Limits {
  /** Of a body, both as it is sent and once it is decompressed. */
  bytes: number;
  /** For a whole call, with its redirects. */
  milliseconds: number;
  redirects: number;
}

export interface Request {
  url: URL;
  method?: "GET" | "POST";
  headers: Record<string, string>;
  body?: string;
  /** The only addresses that are dialled. When left out, the system resolves the name. */
  addresses?: readonly string[];
  signal: AbortSignal;
}

export interface Response {
  status: number;
  /** Empty when there is no such header. */
  header(name: string): string;
  read(limit: number): Promise<Body>;
}

const HEADERS = { "user-agent": "cst-ptc", "accept-encoding": "gzip, deflate, br" };

/** Follows no redirect and uses no proxy. The connection ends when `use` does. */
export async function exchange<T>(request: Request, use: (response: Response) => Promise<T>): Promise<T> {
  const { url, addresses, signal } = request;
  // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot switch it off.
  const connect = { rejectUnauthorized: true, autoSelectFamily: true, lookup: addresses && pinned(addresses) };
  const agent = new Agent({ connect });
  try {
    const sent = agent.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: request.method ?? "GET",
      headers: { ...HEADERS, ...request.headers },
      body: request.body,
      signal,
    });
    const { statusCode, headers, body } = await unlessAborted(sent, signal).catch((error) => {
      signal.throwIfAborted();
      throw unreachable(url, error);
    });
    // A body that is left unread reports the end of its connection as an error.
    body.on("error", () => {});
    const header = (name: string) => [headers[name] ?? []].flat().at(-1) ?? "";
    const read = (limit: number) => readBody(body, [headers["content-encoding"] ?? []].flat().join(), limit);
    return await use({ status: statusCode, header, read });
  } finally {
    agent.destroy().catch(() => {});
  }
}

function pinned(addresses: readonly string[]): LookupFunction {
  const all = addresses.map((address): LookupAddress => ({ address, family: address.includes(":") ? 6 : 4 }));
  return (_name, options, answer) => {
    process.nextTick(() => (options.all ? answer(null, all) : answer(null, all[0]?.address ?? "", all[0]?.family)));
  };
}

function unreachable(url: URL, error: unknown): Error {
  const first = error instanceof AggregateError ? error.errors[0] : error;
  const cause = messageOf(first) || codeOf(first);
  if (/CERT|SIGNATURE|ISSUER/.test(codeOf(first))) {
    const cure = "If its issuer is the user's own, they can name it in NODE_EXTRA_CA_CERTS.";
    return new Error(`The certificate of ${url.host} is not trusted (${cause}). ${cure}`);
  }
  return new Error(`Cannot reach ${url.origin} (${cause}). Check the URL and the network; no proxy is used.`);
}

/** Time that is shared by several steps, and does not run between them. */
export class TimeLimit {
  private left: number;

  constructor(
    private readonly milliseconds: number,
    private readonly signal: AbortSignal,
  ) {
    this.left = milliseconds;
  }

  /** The step's signal fires when the time is up, and when the caller's does. */
  async spend<T>(subject: string, step: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const late = new AbortController();
    const message = `${subject} took longer than the limit of ${this.milliseconds / 1000} s. Try again later.`;
    const timer = setTimeout(() => late.abort(new Error(message)), Math.max(this.left, 0));
    const start = performance.now();
    try {
      const result = await step(AbortSignal.any([this.signal, late.signal]));
      this.signal.throwIfAborted();
      return result;
    } finally {
      clearTimeout(timer);
      this.left -= performance.now() - start;
    }
  }
}
