// An error's message names its cause and its cure in words that hold everywhere: no flag, variable or key.
// Its code lets each front end add a hint that says where the user can do that.
import { codeOf, messageOf } from "#guards/errors.ts";

export type ErrorCode =
  | "api-key"
  | "provider"
  | "model"
  | "address"
  /** The model's name, the wire or the address may be wrong. */
  | "endpoint"
  | "wire"
  | "protocol"
  | "effort"
  | "tls"
  | "stall"
  | "max-steps"
  | "token-budget"
  | "cost-budget"
  | "compaction-off"
  | "program-timeout"
  | "program-memory"
  | "program-calls"
  | "program-value-size";

/** A sentence for each code, unless the user has no way to change that. */
export type Hints = Partial<Record<ErrorCode, string>>;

export function withCode<Failure extends Error>(error: Failure, code: ErrorCode | undefined): Failure {
  return code ? Object.assign(error, { code }) : error;
}

/** The message of whatever was thrown, followed by the hint for its code. */
export function hinted(error: unknown, hints: Hints | undefined): string {
  return withHint(messageOf(error), codeOf(error), hints);
}

export function withHint(message: string, code: string | undefined, hints: Hints | undefined): string {
  const hint = hints?.[code as ErrorCode];
  return hint ? `${message} ${hint}` : message;
}
