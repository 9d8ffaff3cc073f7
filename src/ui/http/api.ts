// What both servers have: health, access, limits, errors and the OpenAPI document.
import { createRoute, OpenAPIHono, z } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { version } from "#package.json";
import { type Access, requireOwnSite, requireToken } from "./access.ts";
import { answerFailure, failure } from "./failure.ts";

const MOST_BODY_MB = 8;
/** Room for images. */
const MOST_MESSAGE_MB = 32;
const MOST_ISSUES = 4;

const Failure = z.object({ error: z.string().describe("The cause and the cure.") }).openapi("Failure");

export function json<Schema extends z.ZodType>(description: string, schema: Schema) {
  return { description, content: { "application/json": { schema } } };
}

export function jsonBody<Schema extends z.ZodType>(schema: Schema, required = true) {
  return { required, content: { "application/json": { schema } } };
}

export const FAILURES = { default: json("The request was refused, or failed.", Failure) };

const health = createRoute({
  method: "get",
  path: "/health",
  summary: "Say whether the server takes requests",
  security: [],
  responses: { 200: json("It does.", z.object({ status: z.literal("ok"), version: z.string() })), ...FAILURES },
});

export function createApi(title: string, access: Access, stopping: AbortSignal): OpenAPIHono {
  const app = new OpenAPIHono({
    defaultHook(result) {
      if (result.success) return;
      const issues = result.error.issues.slice(0, MOST_ISSUES);
      const faults = issues.map(({ path, message }) => `${path.join(".") || "body"}: ${message.slice(0, 200)}`);
      throw failure(400, `${faults.join("; ")}. See /api/openapi.json for what this route takes.`);
    },
  });
  app.onError(answerFailure);
  app.notFound((context) => answerFailure(failure(404, "There is no such route. See /api/openapi.json."), context));
  app.use((context, next) => {
    context.header("cache-control", "no-store");
    context.header("x-content-type-options", "nosniff");
    if (stopping.aborted) throw failure(503, "The server is stopping. Try again once it has started anew.");
    return next();
  });
  // Before the checks, since a load balancer asks by address and has no token.
  app.openapi(health, (context) => context.json({ status: "ok" as const, version }, 200));
  app.use(requireOwnSite(access));
  app.use("/api/*", requireToken(access), limitBody, takeAsJson);
  app.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  app.doc31("/api/openapi.json", { openapi: "3.1.0", info: { title, version }, security: [{ token: [] }] });
  return app;
}

const limitBody: MiddlewareHandler = (context, next) => {
  const megabytes = context.req.path.endsWith("/messages") ? MOST_MESSAGE_MB : MOST_BODY_MB;
  const onError = (): never => {
    throw failure(413, `The body is over ${megabytes} MB. Send less, or put it in a file of the workspace.`);
  };
  return bodyLimit({ maxSize: megabytes * 2 ** 20, onError })(context, next);
};

/** Clients mark JSON as text or as a form, and an empty body as JSON. Ignoring the type is safe: the token keeps other sites out. */
const takeAsJson: MiddlewareHandler = async (context, next) => {
  const { raw } = context.req;
  if (raw.method === "GET" || raw.method === "HEAD") return next();
  context.req.raw = new Request(raw, { body: (await raw.text()).trim() || "{}" });
  context.req.raw.headers.set("content-type", "application/json");
  return next();
};
