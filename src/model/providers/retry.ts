import { withCode } from "#text/error-codes.ts";
import { type Piece, type Provider, ProviderError, type Reply } from "./provider.ts";

/** From the first failure. No attempt starts after it, but one that has started may finish. */
const BUDGET_MS = 180_000;
/** Five waits that double from here take under ten seconds in all. */
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 30_000;
const RETRIES = 5;
/** A rate limit or an overload lasts longer than a dropped connection. So many waits always fill the budget. */
const RETRIES_WHEN_BUSY = 13;

/**
 * Asks again after a transient failure or an empty reply, but never once a call has been passed on: it may have run.
 * `retries` is the user's own limit, for every kind of failure.
 */
export function withRetries(provider: Provider, retries?: number, clock: Clock = REAL_CLOCK): Provider {
  return {
    async reply(request, onPiece, signal) {
      let called = false;
      const watch = (piece: Piece): void => {
        called ||= piece.type === "call";
        onPiece(piece);
      };
      let most = retries ?? RETRIES;
      let deadline: number | undefined;
      for (let attempt = 1; ; attempt++) {
        try {
          return nonEmpty(await provider.reply(request, watch, signal));
        } catch (error) {
          signal.throwIfAborted();
          if (called || !(error instanceof ProviderError) || error.kind !== "transient") throw error;
          if (error.reason === "busy") most = retries ?? RETRIES_WHEN_BUSY;
          if (attempt > most) throw givenUp(error, most > 0 ? `Gave up after ${attempt} attempts.` : "");
          deadline ??= clock.now() + BUDGET_MS;
          const left = deadline - clock.now();
          const asked = error.retryAfterMs ?? 0;
          if (asked >= left) throw givenUp(error, overBudget(error));
          const waitMs = Math.ceil(Math.min(Math.max(asked, backoff(attempt, error, clock)), left));
          onPiece({ type: "retry", attempt, most, waitMs, reason: withoutCure(error) });
          await clock.sleep(waitMs, signal);
        }
      }
    },
  };
}

function nonEmpty(reply: Reply): Reply {
  if (reply.cut || reply.message.text.trim() || reply.message.calls.length > 0) return reply;
  const message = "The model sent an empty reply. Try again, or choose another model.";
  throw withCode(new ProviderError(message, "transient"), "model");
}

function backoff(attempt: number, { reason }: ProviderError, clock: Clock): number {
  const first = reason === "busy" ? 2 * FIRST_WAIT_MS : FIRST_WAIT_MS;
  return Math.min(first * 2 ** (attempt - 1), LONGEST_WAIT_MS) * (0.75 + clock.random() / 2);
}

function overBudget({ retryAfterMs }: ProviderError): string {
  const budget = `the retry budget of ${BUDGET_MS / 1000} s`;
  if (!retryAfterMs) return `Gave up at the end of ${budget}.`;
  return `The provider asks for a wait of ${Math.ceil(retryAfterMs / 1000)} s (Retry-After), which is beyond ${budget}.`;
}

function givenUp({ message, retryAfterMs, status, code }: ProviderError, why: string): ProviderError {
  return withCode(new ProviderError(`${message} ${why}`.trim(), "final", retryAfterMs, status), code);
}

/** The cure is a message's last sentence, and is no use while the retries go on. */
function withoutCure({ message }: ProviderError): string {
  const end = message.lastIndexOf(". ");
  return end < 0 ? message : message.slice(0, end);
}

export interface Clock {
  /** In milliseconds, from any start. */
  now(): number;
  /** Rejects as soon as `signal` aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
  /** From 0 up to 1. */
  random(): number;
}

const REAL_CLOCK: Clock = { now: () => performance.now(), sleep, random: Math.random };

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => {
      signal.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal.addEventListener("abort", abort, { once: true });
  });
}
