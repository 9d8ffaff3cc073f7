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
