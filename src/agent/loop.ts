// The agent loop: ask the model, run its programs, and repeat until it answers.
import { type Piece, ProviderError, type Reply } from "#model/providers/provider.ts";
import { withCode } from "#text/error-codes.ts";
import { Circles } from "./circles.ts";
import { tooLong } from "./context/session-context.ts";
import type { DoneEvent } from "./events.ts";
import { ReplyCalls, type StepContext } from "./reply-calls.ts";
import { RUN_CODE } from "./run-code.ts";

export interface Loop extends StepContext {
  /** Counted over the whole turn. */
  steps: { taken: number; most(): number };
  beforeStep?(): void | Promise<void>;
  /** Whether a background job runs, which the model may be waiting for. */
  hasJobs?(): boolean;
}

export class LimitReached extends Error {
  constructor(
    readonly limit: NonNullable<DoneEvent["limit"]>,
    message: string,
  ) {
    super(message);
  }
}

export class GoingInCircles extends Error {}

/** How often one request is sent again with a shorter history. */
const MOST_OVERFLOWS = 3;

/** Goes on from the log's last message, and resolves to the model's answer. */
export async function converse(loop: Loop, signal: AbortSignal): Promise<string> {
  const circles = new Circles();
  const stopListening = loop.log.listen((entry) => circles.take(entry));
  try {
    return await takeSteps(loop, circles, signal);
  } finally {
    stopListening();
  }
}

async function takeSteps(loop: Loop, circles: Circles, signal: AbortSignal): Promise<string> {
  while (loop.steps.taken++ < loop.steps.most()) {
    await loop.context.prepare(loop.model, signal);
    await loop.beforeStep?.();
    const { message, cut } = await step(loop, signal);
    signal.throwIfAborted();
    if (message.calls.length === 0) return finalAnswer(message.text, cut);
    const circle = circles.endStep(loop.hasJobs?.() ?? false);
    if (circle?.stop) throw new GoingInCircles(`Stopped, since the model went in circles: ${circle.what}.`);
    if (circle) advise(loop, circle.what);
  }
  const cause = `Stopped at the limit of ${loop.steps.most()} steps, before the model had finished.`;
  throw withCode(new LimitReached("steps", cause), "max-steps");
}

function advise({ log, emit }: Loop, what: string): void {
  const cure = "Read the last result and take another approach, or tell the user what stops you.";
  const text = `You are going in circles: ${what}. ${cure} If this goes on, the turn will be stopped.`;
  log.append({ type: "user", from: "host", text });
  emit({ type: "notice", text: `The model was told that it is going in circles: ${what}.` });
}

/** One reply, and its programs. Every call that is logged or has run gets its report, come what may. */
async function step(loop: Loop, signal: AbortSignal): Promise<Reply> {
  const { log, emit } = loop;
  const calls = new ReplyCalls(loop, signal);
  let reply: Reply;
  try {
    reply = await askModel(loop, calls, signal);
  } catch (error) {
    await calls.finish({ type: "assistant", text: "", calls: [] }, true);
    throw error;
  }
  await calls.finish(reply.message, reply.cut, () => {
    if (!reply.usage) return;
    log.append({ type: "usage", ...reply.usage });
    emit({ type: "usage", ...reply.usage });
  });
  return reply;
}

async function askModel(loop: Loop, calls: ReplyCalls, signal: AbortSignal): Promise<Reply> {
  const { model, log, context, emit } = loop;
  const onPiece = (piece: Piece): void => {
    if (piece.type === "arguments") calls.warm(piece.text);
    else if (piece.type === "call") calls.start(piece.call);
    else emit(piece);
  };
  for (let overflows = 0; ; overflows++) {
    const request = { type: "request", provider: model.provider, model: model.name } as const;
    log.append(request);
    log.store.flush();
    emit(request);
    try {
      return await model.reply({ system: log.system, messages: log.messages, tools: [RUN_CODE] }, onPiece, signal);
    } catch (error) {
      if (!(error instanceof ProviderError) || error.kind !== "overflow") throw error;
      if (overflows === MOST_OVERFLOWS) throw tooLong(error);
      await context.recover(model, error, signal);
    }
  }
}

function finalAnswer(text: string, cut: boolean): string {
  if (cut)
    throw new LimitReached(
      "output",
      "The model reached its output limit before it had finished. Ask it to go on, or for less.",
    );
  if (!text.trim())
    throw withCode(new Error("The model sent an empty reply. Try again, or choose another model."), "model");
  return text;
}
