/** The longest delay that a timer takes. */
const MAX_DELAY_MS = 2 ** 31 - 1;
const GRACE_MS = 10;

/** Counts a program's own running time, and calls `onExpiry` when that is used up. */
export function createClock(seconds: number, onExpiry: () => void) {
  let remainingMs = seconds * 1000;
  let timer: ReturnType<typeof setTimeout> | undefined;

  // If this process was busy, the runner's word that it paused long ago may still be waiting to be read.
  function expireSoon(): void {
    timer = setTimeout(onExpiry, GRACE_MS);
  }

  return {
    resume(): void {
      timer = setTimeout(expireSoon, Math.min(remainingMs, MAX_DELAY_MS));
    },
    /** `ms` is how long the program ran, as the runner measured it. */
    pause(ms = 0): void {
      clearTimeout(timer);
      remainingMs -= ms;
      if (ms > 0 && remainingMs <= 0) onExpiry();
    },
  };
}
