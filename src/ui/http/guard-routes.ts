// Decisions on calls. Nothing here runs one, or remembers it.
import { createRoute, type OpenAPIHono, z } from "@hono/zod-openapi";
import { tryPolicy } from "#conversation/remote/try-policy.ts";
import { APPROVAL_MODES } from "#guards/mode.ts";
import type { Checker } from "#platform/local/checker.ts";
import { FAILURES, json, jsonBody } from "./api.ts";

const Call = z
  .object({
    tool: z.string(),
    args: z.unknown().optional(),
    cwd: z.string().optional(),
    state: z.unknown().optional().describe("The goal, the todos and the evidence, as guard check takes them."),
  })
  .openapi("Call");

const Verdict = z
  .object({
    decision: z.enum(["allow", "ask", "deny"]),
    rule: z.string(),
    reason: z.string(),
    origin: z.string().optional(),
  })
  .openapi("Verdict");

const Finding = z.object({
  ...Verdict.shape,
  decision: z.enum(["allow", "ask", "deny", "warn"]),
  action: z.string(),
  subject: z.string(),
});

const check = createRoute({
  method: "post",
  path: "/api/check",
  summary: "Judge a call under the server's policy",
  request: { body: jsonBody(Call) },
  responses: {
    200: json("The verdict.", Verdict),
    400: json("A refusal, since the body is no call.", Verdict.extend({ error: z.string() })),
    ...FAILURES,
  },
});

const trial = createRoute({
  method: "post",
  path: "/api/trial",
  summary: "Judge a call under a policy that is not in force",
  request: {
    body: jsonBody(z.strictObject({ policy: z.string(), call: Call, approval: z.enum(APPROVAL_MODES).optional() })),
  },
  responses: {
    200: json(
      "The verdict and what led to it, or what is wrong with the policy or the call.",
      z.union([
        z.object({ verdict: Verdict, findings: z.array(Finding) }),
        z.object({ error: z.string(), line: z.int().optional() }),
      ]),
    ),
    ...FAILURES,
  },
});

/** The checker reads the body itself, so that a client that looks only at `decision` is refused on a mistake too. */
export function addCheck(app: OpenAPIHono, checker: Checker): void {
  app.openAPIRegistry.registerPath(check);
  app.post(check.path, async (context) => {
    const verdict = checker.check(await context.req.text());
    const unread = verdict.rule === "arguments" && verdict.origin === undefined;
    return unread ? context.json({ ...verdict, error: verdict.reason }, 400) : context.json(verdict);
  });
}

export function addTrial(app: OpenAPIHono, { chain, sandbox }: Checker): void {
  app.openapi(trial, (context) => context.json(tryPolicy(context.req.valid("json"), chain.layout, sandbox.reach), 200));
}
