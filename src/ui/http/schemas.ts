// What the session routes take and give.
import { z } from "@hono/zod-openapi";
import { APPROVAL_MODES } from "#guards/mode.ts";
import { MOST_IMAGES } from "#log/entry.ts";

const words = z.string().regex(/\S/, "it is blank, so give some text");

export const OneSession = z.object({ id: z.string() });
export const OnePrompt = OneSession.extend({ prompt: z.string() });

const flag = z.enum(["true", "false"]);

export const TurnQuery = z.object({
  stream: flag.default("true").describe("With false, the answer is 202 and no events."),
  prompts: flag
    .optional()
    .describe("With true, approvals and questions wait for an answer, as they do by default with stream=false."),
});

const Image = z.object({
  name: z.string().max(255).default("image"),
  mediaType: z.string().optional().describe("Ignored: the type is read from the data."),
  data: z.string().describe("A PNG, JPEG, GIF or WebP file in Base64."),
});

const check = words.optional().describe("A command. The turn is done only when it exits 0.");

export const Message = z
  .strictObject({ text: z.string(), images: z.array(Image).max(MOST_IMAGES).optional(), check })
  .refine(({ text, images }) => text.trim() || images?.length, { path: ["text"], error: "give some text, or an image" })
  .openapi("Message");

export const Program = z.strictObject({ code: words.describe("The body of an async TypeScript function."), check });
export const Words = z.strictObject({ text: words });
export const Answer = z.strictObject({ text: z.string() });
export const Reversal = z.strictObject({
  force: z.boolean().optional().describe("Go over files edited since."),
  turn: z.int().optional().describe("The status's undoTurn or redoTurn. If that has moved on, nothing is done."),
});

export const Change = z
  .strictObject({
    title: z.string().optional(),
    approval: z.enum(APPROVAL_MODES).optional(),
    planning: z.boolean().optional(),
    check: words.nullable().optional().describe("Another check for the goal, or null for none."),
  })
  .openapi("SessionChange");

export const Approval = z
  .discriminatedUnion("answer", [
    z.strictObject({ answer: z.enum(["once", "tool", "prefix"]) }),
    z.strictObject({ answer: z.literal("no"), note: z.string().optional() }),
  ])
  .openapi("Approval");

export const Listing = z
  .object({
    id: z.string(),
    time: z.string(),
    title: z.string(),
    messages: z.int(),
    busy: z.boolean(),
    asking: z.boolean(),
  })
  .openapi("SessionListing");

export const Event = z
  .object({ type: z.string() })
  .openapi("Event", { description: "As --json prints it. Its other fields depend on its type." });

export const Status = z
  .object({
    id: z.string(),
    title: z.string(),
    workspace: z.string(),
    busy: z.boolean(),
    provider: z.string(),
    model: z.string(),
    approval: z.enum(APPROVAL_MODES),
    planning: z.boolean(),
    undoTurn: z.int(),
    redoTurn: z.int(),
  })
  .openapi("Status", { description: "It also holds the waiting messages, presets, usage, goal and todos." });

const paths = z.array(z.string());
const git = z.array(z.string()).optional().describe("Sentences on git's state.");
const turn = z.object({ session: z.string(), label: z.string() });

export const Undone = z
  .discriminatedUnion("status", [
    z.object({ status: z.literal("nothing") }),
    z.object({ status: z.literal("running"), turn }),
    z.object({ status: z.literal("edited"), turn, edited: paths, git }),
    z.object({
      status: z.literal("done"),
      turn,
      restored: paths,
      removed: paths,
      skipped: paths,
      left: z.array(z.object({ path: z.string(), why: z.string() })).optional(),
      git,
      uncovered: z.boolean(),
    }),
  ])
  .openapi("UndoResult");

export function events(description: string) {
  return { description, content: { "text/event-stream": { schema: Event } } };
}
