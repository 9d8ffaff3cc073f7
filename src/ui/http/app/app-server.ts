// Answers for the standalone app on loopback: its static files, and the relay.
import { extname } from "node:path";
import { type RelayOptions, refusal, relay } from "./relay.ts";

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
};

/** A page carries the rest of its policy itself, for the sake of static hosts. */
const PAGE_POLICY = "frame-ancestors 'self'";
/** A worker takes its policy from its own file's headers. */
const WORKER_POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'";
/** What a provider sends must never run as a page of this origin. */
const RELAY_POLICY = "default-src 'none'; sandbox";

export type AppFiles = ReadonlyMap<string, Uint8Array<ArrayBuffer>>;

export async function answer(request: Request, files: AppFiles, options: RelayOptions): Promise<Response> {
  const host = request.headers.get("host") ?? "";
  // Any other host name means DNS rebinding: a site has pointed its name at this machine.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(host)) return refusal(403, "Open the app at 127.0.0.1 or localhost.");
  const path = new URL(request.url).pathname.slice(1);
  if (!path.startsWith("relay/")) return staticFile(request, path || "index.html", files);
  if (!isFromOwnPage(request, host)) return refusal(403, "The relay serves only the app's own page.");
  return withSecurityHeaders(await relay(request, path.slice("relay/".length), options), RELAY_POLICY, "no-store");
}

function isFromOwnPage({ headers }: Request, host: string): boolean {
  const own = `http://${host.toLowerCase()}`;
  return (headers.get("origin") ?? own) === own && (headers.get("sec-fetch-site") ?? "same-origin") === "same-origin";
}

function staticFile({ method }: Request, name: string, files: AppFiles): Response {
  const content = files.get(name);
  if (!content) return refusal(404, "The app has no such file. Open / instead.");
  if (method !== "GET" && method !== "HEAD") return refusal(405, "The app's files take only GET and HEAD.");
  const response = new Response(content, {
    headers: { "content-type": TYPES[extname(name)] ?? "application/octet-stream" },
  });
  return withSecurityHeaders(response, name.endsWith(".html") ? PAGE_POLICY : WORKER_POLICY, "no-cache");
}

function withSecurityHeaders(response: Response, policy: string, caching: string): Response {
  response.headers.set("content-security-policy", policy);
  response.headers.set("cache-control", caching);
  response.headers.set("x-content-type-options", "nosniff");
  response.headers.set("cross-origin-resource-policy", "same-origin");
  return response;
}
