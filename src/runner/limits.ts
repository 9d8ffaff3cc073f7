// The errors for a program's limits, and the clock for its time limit.
import type { Limits, ProgramError } from "./program.ts";
import type { LimitName } from "./protocol.ts";

export function limitError(limit: LimitName, limits: Limits): ProgramError {
  const tooLarge = (what: string, cure: string): ProgramError => ({
    kind: "memory",
    code: "program-value-size",
    message: `${what} the size limit of ${limits.valueMb} MB. ${cure}`,
  });
  switch (limit) {
    case "time":
      return {
        kind: "timeout",
        code: "program-timeout",
        message: `The program ran past its time limit of ${limits.seconds} s. Look for an endless loop, or split the work.`,
      };
    case "memory":
      return {
        kind: "memory",
        code: "program-memory",
        message: `The program ran past its memory limit of ${limits.memoryMb} MB. Hold less data at once.`,
      };
    case "calls":
      return {
        kind: "runtime",
        code: "program-calls",
        message: `The program ran past its limit of ${limits.calls} calls. Look for an endless loop, or split the work.`,
      };
    case "arguments":
      return tooLarge("A call's arguments are over", "Send the data in parts.");
    case "result":
      return tooLarge("A call's result is over", "Ask for it in parts.");
    case "return":
      return tooLarge("The returned value is over", "Return less.");
    case "output":
      return tooLarge("The printed output is over", "Print less.");
  }
}

/** The longest delay that a timer takes. */
const MAX_DELAY_MS = 2 ** 31 - 1;
const GRACE_MS = 10;

/** Counts a program's own running time, and calls `onExpiry` when that is used up. */
export function createClock(seconds: number, onExpiry: () => void) {
  let remainingMs = seconds * 1000;
  let timer: ReturnType<typeof setTimeout> | undefined;

  // If this process was busy, the runner's message that it paused long ago may still be waiting to be read.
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
