import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Env, Hono } from "hono";
import type { Checker } from "#platform/local/checker.ts";
import type { Access } from "./access.ts";
import { createApi } from "./api.ts";
import { addCommandRoutes } from "./command-routes.ts";
import { addCheck, addTrial } from "./guard-routes.ts";
import { addSessionRoutes } from "./session-routes.ts";
import type { Sessions } from "./sessions.ts";
import { addTurnRoutes } from "./turn-routes.ts";

/** Every route of `cst-ptc serve`. */
export function sessionApp(sessions: Sessions, checker: Checker, access: Access, stopping: AbortSignal): OpenAPIHono {
  const app = createApi("cst-ptc", access, stopping);
  addSessionRoutes(app, sessions);
  addTurnRoutes(app, sessions);
  addCommandRoutes(app, sessions);
  addCheck(app, checker);
  addTrial(app, checker);
  addPage(app);
  return app;
}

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

/** Serves the web page's files, and passes other paths on. They hold no secret, so they need no token. */
function addPage<E extends Env>(app: Hono<E>): void {
  app.on("GET", ["/", "/:name"], async (context, next) => {
    const { PAGE_FILES } = await import("./generated/page.ts");
    const name = context.req.param("name") ?? "index.html";
    const file = PAGE_FILES.find((file) => file.name === name);
    if (!file) return next();
    const caching = UNCHANGING.test(name) ? "max-age=31536000, immutable" : "no-cache";
    return context.body(file.text, 200, { ...HEADERS, "content-type": file.type, "cache-control": caching });
  });
}
