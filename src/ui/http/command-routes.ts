// Slash commands: listing those that a remote caller may use, and running one.
import { createRoute, type OpenAPIHono, z } from "@hono/zod-openapi";
import type { CommandResult } from "#conversation/commands/result.ts";
import { FAILURES, json, jsonBody } from "./api.ts";
import { OneSession } from "./schemas.ts";
import type { Sessions } from "./sessions.ts";

const path = "/api/sessions/{id}/commands";

const FIELDS: Record<CommandResult["type"], string> = {
  none: "no fields",
  text: "text, tone?, typed? (for the message field), session? (the id to move to)",
  error: "text, mayBeMessage?",
  table: "rows, each [label, text]",
  page: "title, parts, each a text or rows",
  diff: "title, text, files, each {path, kind, from?, patch, added, removed}",
  choices: "title, choices, each {label, detail?, current?, line}; run the line of one",
  confirm: "question, declined, line; run the line to go ahead",
  send: "draft, steering?, text?; post the draft to messages, or with steering its text to steer",
};

const Command = z
  .object({ name: z.string(), usage: z.string().optional(), help: z.string(), whileBusy: z.boolean() })
  .openapi("Command");

const Result = z.object({ type: z.enum(Object.keys(FIELDS)) }).openapi("CommandResult", {
  additionalProperties: true,
  description: Object.entries(FIELDS)
    .map(([type, fields]) => `- ${type}: ${fields}`)
    .join("\n"),
});

const list = createRoute({
  method: "get",
  path,
  summary: "List the slash commands that this session offers",
  request: { params: OneSession },
  responses: { 200: json("In the order of /help.", z.array(Command)), ...FAILURES },
});

const run = createRoute({
  method: "post",
  path,
  summary: "Run a slash command",
  request: { params: OneSession, body: jsonBody(z.strictObject({ line: z.string().startsWith("/") })) },
  responses: { 200: json("What it gave. One that was wrong or failed gives the type error.", Result), ...FAILURES },
});

export function addCommandRoutes(app: OpenAPIHono, sessions: Sessions): void {
  const createSession = async (): Promise<string> => (await sessions.create()).conversation.status.id;
  const commandsOf = async ({ id }: { id: string }) => (await sessions.get(id)).remote.commands({ createSession });
  app.openapi(list, async (context) => context.json((await commandsOf(context.req.valid("param"))).list(), 200));
  app.openapi(run, async (context) => {
    const commands = await commandsOf(context.req.valid("param"));
    return context.json(await commands.run(context.req.valid("json").line), 200);
  });
}
