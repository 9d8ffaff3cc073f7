import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Checker } from "#platform/local/checker.ts";
import type { Access } from "./access.ts";
import { createApi } from "./api.ts";
import { addCommandRoutes } from "./command-routes.ts";
import { addCheck, addTrial } from "./guard-routes.ts";
import { addPage } from "./page.ts";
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
