// Turns: starting, steering and cancelling them, and answering what they ask.
import { createRoute, type OpenAPIHono, z } from "@hono/zod-openapi";
import type { Draft } from "#conversation/conversation.ts";
import { PromptError } from "#conversation/remote/pending-prompts.ts";
import type { Image } from "#log/entry.ts";
import { imageFrom } from "#system/files/image.ts";
import { FAILURES, json, jsonBody } from "./api.ts";
import { eventStream } from "./event-stream.ts";
import { failingAs, failure } from "./failure.ts";
import type { LiveSession } from "./live-session.ts";
import { Answer, Approval, events, Message, OnePrompt, OneSession, Program, TurnQuery, Words } from "./schemas.ts";
import type { Sessions } from "./sessions.ts";

const TURN = {
  200: events("That turn's events. The last is done."),
  202: { description: "It is taken." },
  ...FAILURES,
};
const TAKEN = { 204: { description: "It is taken." }, ...FAILURES };

const send = createRoute({
  method: "post",
  path: "/api/sessions/{id}/messages",
  summary: "Send a message. It waits its turn when the session is busy",
  request: { params: OneSession, query: TurnQuery, body: jsonBody(Message) },
  responses: TURN,
});

const run = createRoute({
  method: "post",
  path: "/api/sessions/{id}/programs",
  summary: "Run a program with no model, through the session's guards",
  request: { params: OneSession, query: TurnQuery, body: jsonBody(Program) },
  responses: TURN,
});

const steer = createRoute({
  method: "post",
  path: "/api/sessions/{id}/steer",
  summary: "Tell the model something at its next step. With no turn running, this starts one",
  request: { params: OneSession, body: jsonBody(Words) },
  responses: TAKEN,
});

const cancel = createRoute({
  method: "post",
  path: "/api/sessions/{id}/cancel",
  summary: "Stop the running turn, and take back what waits",
  request: { params: OneSession },
  responses: { 200: json("The messages that were waiting.", z.object({ waiting: z.array(Message) })), ...FAILURES },
});

const approve = createRoute({
  method: "post",
  path: "/api/sessions/{id}/approvals/{prompt}",
  summary: "Answer an approval event",
  request: { params: OnePrompt, body: jsonBody(Approval) },
  responses: TAKEN,
});

const answer = createRoute({
  method: "post",
  path: "/api/sessions/{id}/questions/{prompt}",
  summary: "Answer a question event",
  request: { params: OnePrompt, body: jsonBody(Answer) },
  responses: TAKEN,
});

export function addTurnRoutes(app: OpenAPIHono, sessions: Sessions): void {
  app.openapi(send, async (context) => {
    const message = context.req.valid("json");
    const images = await failingAs(400, () => message.images?.map(imageOf));
    const live = await sessions.get(context.req.valid("param").id);
    return begin(live, "send", { ...message, images }, context.req.valid("query")) ?? context.body(null, 202);
  });
  app.openapi(run, async (context) => {
    const { code, check } = context.req.valid("json");
    const live = await sessions.get(context.req.valid("param").id);
    return begin(live, "runProgram", { text: code, check }, context.req.valid("query")) ?? context.body(null, 202);
  });
  app.openapi(steer, async (context) => {
    (await sessions.get(context.req.valid("param").id)).steer(context.req.valid("json").text);
    return context.body(null, 204);
  });
  app.openapi(cancel, async (context) =>
    context.json({ waiting: (await sessions.get(context.req.valid("param").id)).cancel() }, 200),
  );
  app.openapi(approve, async (context) => {
    const { id, prompt } = context.req.valid("param");
    const { prompts } = (await sessions.get(id)).remote;
    reply(() => prompts.giveApproval(prompt, context.req.valid("json")));
    return context.body(null, 204);
  });
  app.openapi(answer, async (context) => {
    const { id, prompt } = context.req.valid("param");
    const { prompts } = (await sessions.get(id)).remote;
    reply(() => prompts.giveAnswer(prompt, context.req.valid("json").text));
    return context.body(null, 204);
  });
}

/** Returns the turn's stream, if it is wanted. A streamed turn asks nothing by default, since its client may only read. */
function begin(
  live: LiveSession,
  kind: "send" | "runProgram",
  draft: Draft,
  { stream, prompts }: z.infer<typeof TurnQuery>,
): Response | undefined {
  const streamed = stream === "true";
  const span = live.enqueue(kind, draft, prompts ? prompts === "true" : !streamed);
  return streamed ? eventStream(live, span, "status") : undefined;
}

function imageOf({ name, data }: { name: string; data: string }): Image {
  let bytes: Uint8Array;
  try {
    bytes = Uint8Array.fromBase64(data);
  } catch {
    throw new Error(`The data of ${name} is not Base64. Encode the file's bytes, with no data: prefix.`);
  }
  return imageFrom(name, bytes);
}

function reply(give: () => void): void {
  try {
    give();
  } catch (error) {
    throw error instanceof PromptError ? failure(error.kind === "gone" ? 404 : 400, error.message) : error;
  }
}
