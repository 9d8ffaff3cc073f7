// Sessions as a whole: making, reading, changing and deleting them, and taking their changes back.

import { createRoute, type OpenAPIHono, z } from "@hono/zod-openapi";
import type { SessionChange } from "#conversation/remote/backend.ts";
import type { RemoteConversation } from "#conversation/remote/remote-conversation.ts";
import { titleEntry } from "#log/tally.ts";
import { FAILURES, json, jsonBody } from "./api.ts";
import { failingAs, failure } from "./failure.ts";
import { Change, Event, events, Listing, OneSession, Reversal, Status, Undone } from "./schemas.ts";
import type { Sessions } from "./sessions.ts";

const list = createRoute({
  method: "get",
  path: "/api/sessions",
  summary: "List the workspace's sessions",
  responses: { 200: json("Newest first.", z.array(Listing)), ...FAILURES },
});

const create = createRoute({
  method: "post",
  path: "/api/sessions",
  summary: "Start a session",
  request: { body: jsonBody(Change, false) },
  responses: { 200: json("Its id.", OneSession), ...FAILURES },
});

const read = createRoute({
  method: "get",
  path: "/api/sessions/{id}",
  summary: "Read a session",
  request: { params: OneSession },
  responses: {
    200: json(
      "Its status, its history, and the approvals and questions that wait.",
      OneSession.extend({ status: Status, past: z.array(Event), prompts: z.array(Event) }),
    ),
    ...FAILURES,
  },
});

const change = createRoute({
  method: "patch",
  path: "/api/sessions/{id}",
  summary: "Name a session, or change its mode or its goal's check",
  request: { params: OneSession, body: jsonBody(Change) },
  responses: { 200: json("Its status.", Status), ...FAILURES },
});

const remove = createRoute({
  method: "delete",
  path: "/api/sessions/{id}",
  summary: "Cancel a session's work, and delete it",
  request: { params: OneSession },
  responses: { 204: { description: "It is gone." }, ...FAILURES },
});

const follow = createRoute({
  method: "get",
  path: "/api/sessions/{id}/events",
  summary: "Follow a session",
  request: { params: OneSession, headers: z.object({ "last-event-id": z.string().optional() }) },
  responses: { 200: events("What came after Last-Event-ID, or else opened, status and the prompts."), ...FAILURES },
});

function reversal(way: "undo" | "redo", summary: string) {
  return createRoute({
    method: "post",
    path: `/api/sessions/{id}/${way}`,
    summary,
    request: { params: OneSession, body: jsonBody(Reversal, false) },
    responses: { 200: json("Only the status done has changed anything.", Undone), ...FAILURES },
  });
}

const REVERSALS = { undo: "Take back this session's last file changes", redo: "Take back its last undo" };

export function addSessionRoutes(app: OpenAPIHono, sessions: Sessions): void {
  app.openapi(list, (context) => context.json(sessions.list(), 200));
  app.openapi(create, async (context) => {
    const { conversation, remote } = await sessions.create();
    const { id } = conversation.status;
    await apply(context.req.valid("json"), remote).catch(async (error) => {
      await sessions.delete(id);
      throw error;
    });
    return context.json({ id }, 200);
  });
  app.openapi(read, async (context) => {
    const { id } = context.req.valid("param");
    const { remote } = await sessions.get(id);
    return context.json(
      { id, past: remote.past(), status: remote.conversation.status, prompts: remote.prompts.waiting },
      200,
    );
  });
  app.openapi(change, async (context) => {
    const { conversation, remote } = await sessions.get(context.req.valid("param").id);
    await apply(context.req.valid("json"), remote);
    return context.json(conversation.status, 200);
  });
  app.openapi(remove, async (context) => {
    await sessions.delete(context.req.valid("param").id);
    return context.body(null, 204);
  });
  app.openapi(follow, async (context) =>
    (await sessions.get(context.req.valid("param").id)).follow(context.req.valid("header")["last-event-id"]),
  );
  for (const way of ["undo", "redo"] as const) {
    app.openapi(reversal(way, REVERSALS[way]), async (context) => {
      const { conversation, remote } = await sessions.get(context.req.valid("param").id);
      if (conversation.status.busy)
        throw failure(409, `This session is working. Wait for it, or cancel it, and then ${way}.`);
      const { force, turn } = context.req.valid("json");
      return context.json(await failingAs(409, () => remote.reverse(way, force, turn)), 200);
    });
  }
}

async function apply(change: SessionChange, remote: RemoteConversation): Promise<void> {
  const { title } = change;
  if (title !== undefined) await failingAs(400, () => titleEntry(title));
  await failingAs(409, () => remote.change(change));
}
