// The web page's files. They hold no secret and need no token: the page gets that from its address.
import type { Env, Hono } from "hono";

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  // `data:` shows the images that the user attaches.
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const HEADERS = {
  "content-security-policy": CONTENT_SECURITY_POLICY,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/** Their names hold a hash of their content. */
const UNCHANGING = /^(page|part)-/;

/** Serves `/`, and the files beside it. Any other path goes on to the app's later routes. */
export function addPage<E extends Env>(app: Hono<E>): void {
  app.on("GET", ["/", "/:name"], async (context, next) => {
    const { PAGE_FILES } = await import("./generated/page.ts");
    const name = context.req.param("name") ?? "index.html";
    const file = PAGE_FILES.find((file) => file.name === name);
    if (!file) return next();
    const caching = UNCHANGING.test(name) ? "max-age=31536000, immutable" : "no-cache";
    return context.body(file.text, 200, { ...HEADERS, "content-type": file.type, "cache-control": caching });
  });
}
