// How a request fails: a status, and one sentence that names the cause and the cure.
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { messageOf } from "#guards/errors.ts";

export function failure(status: ContentfulStatusCode, message: string): HTTPException {
  return new HTTPException(status, { message });
}

/** Reports any error of `work` with this status, and not as a 500. */
export async function failingAs<Result>(
  status: ContentfulStatusCode,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof HTTPException ? error : failure(status, messageOf(error));
  }
}

export function answerFailure(error: Error, context: Context): Response {
  const status = error instanceof HTTPException ? error.status : 500;
  return context.json({ error: curedMessage(messageOf(error)) }, status);
}

/** Hono's own refusal names no cure. */
function curedMessage(message: string): string {
  return message.startsWith("Malformed JSON") ? "The body is not JSON. Send one JSON object." : message;
}
