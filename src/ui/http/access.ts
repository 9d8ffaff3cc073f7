// Who may use the server: a client that reached it by its own name, from no other site, with the token.
import { createHash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { failure } from "./failure.ts";

export interface Access {
  token: string;
  /** Host names beside the loopback ones, as `hostName` gives them, or "*". */
  hosts: readonly string[];
}

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

/** Undefined for anything but a name or an address, with or without a port. */
export function hostName(host: string): string | undefined {
  return /^[\w.:[\]-]+$/.test(host) ? URL.parse(`http://${host}`)?.hostname : undefined;
}

/** The port is left out of the name, since a tunnel or a proxy changes it. An origin must have the very same one. */
export function requireOwnSite({ hosts }: Access): MiddlewareHandler {
  const known = new Set([...LOOPBACK, ...hosts]);
  return (context, next) => {
    const host = context.req.header("host") ?? "";
    const name = hostName(host);
    if (!name || !(known.has(name) || known.has("*"))) {
      throw failure(403, "This server does not go by that host name. To add the name, start it with --allow-host.");
    }
    const origin = context.req.header("origin");
    if (origin !== undefined && !isOriginOf(host, origin)) {
      throw failure(403, "A page of another origin may not use this server. Open the address that it printed.");
    }
    return next();
  };
}

function isOriginOf(host: string, origin: string): boolean {
  return ["http", "https"].some((scheme) => URL.parse(`${scheme}://${host}`)?.origin === origin);
}

export function requireToken({ token }: Access): MiddlewareHandler {
  const wanted = digest(token);
  return (context, next) => {
    const [, given = ""] = /^Bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "") ?? [];
    if (timingSafeEqual(digest(given), wanted)) return next();
    context.header("www-authenticate", "Bearer");
    throw failure(401, "The token is missing or wrong. Send the server's token as Authorization: Bearer TOKEN.");
  };
}

/** Digests have one length, so the comparison does not tell the token's. */
function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
