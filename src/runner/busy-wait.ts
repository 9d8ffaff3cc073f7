// Putting a process to sleep and waking it takes longer than a quick call does. So while a program makes one such call
// after another, the runner and its parent each poll for the other's next line, for a moment, before they sleep.
import { CALLS, READABLE, sharedLibc } from "#system/process/os-sandbox/libc.ts";

const LONGEST_MS = 0.15;
/** How many waits go without polling: at first, and at most after polls that found nothing. */
const SKIPPED = { first: 32, most: 512 };

/** The function gives true if `fd` can be read now. It polls less often the more that is in vain, as on a busy machine. */
export function busyWait(fd: number): () => boolean {
  let poll: (() => boolean) | undefined;
  let skips = SKIPPED.first;
  let skipsAfterMiss = 0;
  return () => {
    if (skips-- > 0) return false;
    poll ??= pollerOf(fd);
    const end = performance.now() + LONGEST_MS;
    let readable = poll();
    while (!readable && performance.now() < end) readable = poll();
    skips = readable ? 0 : skipsAfterMiss;
    skipsAfterMiss = readable ? skipsAfterMiss >> 1 : Math.min(skipsAfterMiss * 2 + 1, SKIPPED.most);
    return readable;
  };
}

function pollerOf(fd: number): () => boolean {
  const libc = sharedLibc();
  if (!libc) return () => false;
  const [request, noTime] = [libc.address(Int32Array.of(fd, READABLE)), libc.address(new BigInt64Array(2))];
  return () => libc.raw(CALLS.ppoll, request, 1, noTime) > 0;
}
