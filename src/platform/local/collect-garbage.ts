// Left alone, the collector lets the process grow to several times its live data, and the allocator keeps what is freed.
// A full collection takes some 10 ms and gives that memory back, so it is done while the model is thinking.
import type { Provider } from "#model/providers/provider.ts";

const MB = 2 ** 20;
/** Long enough for the request to have gone. */
const DELAY_MS = 50;
/** Growth since the last collection that makes another worth it, and growth at which the request waits for one, in case replies come quickly. */
const GROWTH = { some: 2 * MB, much: 6 * MB };

let collectedAt: number | undefined;

function collectAfter(growth: number): void {
  const size = process.memoryUsage.rss();
  collectedAt = Math.min(collectedAt ?? size, size);
  if (size - collectedAt < growth) return;
  Bun.gc(true);
  collectedAt = process.memoryUsage.rss();
}

export function collectingGarbage(provider: Provider): Provider {
  return {
    async reply(request, onPiece, signal) {
      collectAfter(GROWTH.much);
      const timer = setTimeout(collectAfter, DELAY_MS, GROWTH.some).unref();
      try {
        return await provider.reply(request, onPiece, signal);
      } finally {
        clearTimeout(timer);
      }
    },
  };
}
