import { withCode } from "#text/error-codes.ts";
import { type Fetch, ProviderError } from "./provider.ts";

/** A model may think for minutes without sending a word. */
export const STALL_SECONDS = 600;

export function stalled(url: string, what: "nothing" | "only keep-alives", ms: number): ProviderError {
  const cause = `The reply from ${new URL(url).origin} stalled: ${what} came for ${ms / 1000} s`;
  return withCode(new ProviderError(`${cause}. Try again.`, "transient"), "stall");
}

/** Gives up on a request once the server has sent no byte for `ms`. */
export function withStallLimit(fetch: Fetch, ms: number): Fetch {
  return async (url, init) => {
    const stop = new AbortController();
    const signal = init.signal ? AbortSignal.any([init.signal, stop.signal]) : stop.signal;

    // Does not count on `work` to heed the signal: a connection that is still being made may not.
    async function inTime<T>(work: Promise<T>): Promise<T> {
      const { promise, resolve, reject } = Promise.withResolvers<T>();
      const abort = (): void => reject(signal.reason);
      const timer = setTimeout(() => stop.abort(stalled(url, "nothing", ms)), ms);
      signal.addEventListener("abort", abort);
      if (signal.aborted) abort();
      work.then(resolve, reject);
      try {
        return await promise;
      } finally {
        clearTimeout(timer);
        signal.removeEventListener("abort", abort);
      }
    }

    const response = await inTime(fetch(url, { ...init, signal }));
    const reader = response.body?.getReader();
    if (!reader) return response;
    const body = new ReadableStream(
      {
        async pull(stream) {
          const { done, value } = await inTime(reader.read());
          if (done) stream.close();
          else stream.enqueue(value);
        },
        cancel: () => reader.cancel().catch(() => {}),
      },
      // Nothing is read ahead, so a failure cannot overtake the bytes before it.
      { highWaterMark: 0 },
    );
    return new Response(body, { status: response.status, headers: response.headers });
  };
}
