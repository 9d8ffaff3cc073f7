// Builds the error for each way that a request can fail.
import { codeOf, messageOf } from "#guards/errors.ts";
import { type Connection, ProviderError } from "./provider.ts";
import { type Diagnosis, diagnose, impliedStatus, TOO_LONG } from "./refusals.ts";
import { hideQuotedSecrets, shownAddress } from "./secrets.ts";

const LONGEST_DETAIL = 400;

const UNKNOWN_HOST = /ENOTFOUND|EAI_NONAME|EAI_NODATA/;
const BAD_TLS = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_SSL|ERR_TLS/;

interface Failure extends Diagnosis {
  cause: string;
  detail?: string;
  retryAfterMs?: number;
  status?: number;
}

/** Providers quote a rejected key back, so it is taken out. */
export function failure(connection: Connection, { cause, detail = "", cure, ...facts }: Failure): ProviderError {
  const { kind, retryAfterMs, status, reason, code } = facts;
  const line = hideQuotedSecrets(connection, detail)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  const shown = line.length > LONGEST_DETAIL ? `${line.slice(0, LONGEST_DETAIL)}…` : line.replace(/[.?]$/, "");
  const advice = reason === "key" && connection.keyHint ? `${connection.keyHint} ${cure}` : cure;
  const error = new ProviderError(`${cause}${shown && `: ${shown}`}. ${advice}`, kind, retryAfterMs, status);
  return Object.assign(error, { reason, code });
}

export function serverOf({ base }: Connection): string {
  return shownAddress(base);
}

/** An answer with a status other than success. */
export function refusal(connection: Connection, { status, headers }: Response, body: string): ProviderError {
  return failure(connection, {
    cause: `${serverOf(connection)} answered ${status}`,
    detail: detailOf(body),
    ...diagnose(status, body),
    retryAfterMs: retryAfter(headers, body),
    status,
  });
}

/** An error sent after a status of success. */
export function streamedError(connection: Connection, body: string): ProviderError {
  const cause = `${serverOf(connection)} failed in mid-reply`;
  return failure(connection, { cause, detail: detailOf(body), ...diagnose(impliedStatus(body), body) });
}

/** An answer of success that is neither a stream nor a reply: some gateways send an error so, or a login page. */
export function noReply(connection: Connection, body: string): ProviderError {
  if (detailOf(body) !== body) return streamedError(connection, body);
  return failure(connection, {
    cause: `${serverOf(connection)} sent no event stream`,
    detail: body.slice(0, 65_536),
    cure: `Check that this address, with its /v1, speaks the ${connection.wire} wire.`,
    kind: "final",
    code: "wire",
  });
}

/** The provider ended a reply for a reason of its own. */
export function stopped(connection: Connection, detail: string, kind: Diagnosis["kind"] = "final"): ProviderError {
  const cause = `${serverOf(connection)} stopped the reply`;
  const diagnosis = kind === "overflow" ? TOO_LONG : { kind, cure: "Try again, or reword the request." };
  return failure(connection, { cause, detail, ...diagnosis });
}

export function brokeOff(connection: Connection, error?: unknown): ProviderError {
  if (error instanceof ProviderError) return error;
  const detail = error === undefined ? "" : messageOf(rootOf(error));
  const cause = `The reply from ${serverOf(connection)} broke off`;
  return failure(connection, { cause, detail, cure: "Try again.", kind: "transient" });
}

export function unreachable(connection: Connection, error: unknown): ProviderError {
  if (error instanceof ProviderError) return error;
  const root = rootOf(error);
  const [code, detail] = [codeOf(root), messageOf(root)];
  const cause = `Cannot reach ${serverOf(connection)}`;
  if (BAD_TLS.test(code)) {
    return failure(connection, { cause, detail, cure: "TLS is always verified.", kind: "final", code: "tls" });
  }
  const kind = isLasting(root) ? "final" : "transient";
  return failure(connection, {
    cause,
    detail: detail || code,
    cure: "Check the address and your network.",
    kind,
    code: "address",
  });
}

/** Whether a failure to connect would only happen again. */
export function isLasting(error: unknown): boolean {
  return [UNKNOWN_HOST, BAD_TLS, /ERR_INVALID_URL/].some((pattern) => pattern.test(codeOf(error)));
}

/** `fetch` wraps the error that says what happened. */
export function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? rootOf(error.cause) : error;
}

/** From the headers or, as Gemini has it, from the body. */
function retryAfter(headers: Headers, body: string): number | undefined {
  const milliseconds = Number.parseFloat(headers.get("retry-after-ms") ?? "");
  if (milliseconds >= 0) return milliseconds;
  const given = headers.get("retry-after") ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? "";
  if (/^\d+(\.\d+)?$/.test(given)) return Number(given) * 1000;
  // A date is by the server's clock, which need not agree with ours.
  const wait = Date.parse(given) - (Date.parse(headers.get("date") ?? "") || Date.now());
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** The message in an error body, in any of the shapes that providers use; else the body. */
export function detailOf(body: string): string {
  try {
    const parsed = JSON.parse(body);
    const { error, message, detail, base_resp } = Array.isArray(parsed) ? parsed[0] : parsed;
    // OpenRouter keeps the words of the provider behind it apart from its own.
    const behind = error?.metadata?.raw;
    if (typeof behind === "string") return `${error.message}: ${detailOf(behind)}`;
    const texts = [error?.message, message, error, detail, base_resp?.status_msg];
    return texts.find((text) => typeof text === "string" && text) ?? body;
  } catch {
    return body;
  }
}
