import type { ProgramError } from "../program.ts";
import { ToolError } from "./calls.ts";

const { stringify } = JSON;
const NativeError = Error;
const MAX_MESSAGE = 1_000_000;

/** Only primitives are given to `stringify`, so that no `toJSON` of the program's can change a report's shape. */
export function failedReport(kind: ProgramError["kind"], message: string, stack = ""): string {
  const shown = message.length > MAX_MESSAGE ? `${message.slice(0, MAX_MESSAGE)}… (the rest is cut)` : message;
  return `{"type":"failed","kind":"${kind}","message":${stringify(`${shown}`)},"stack":${stringify(stack)}}`;
}

/** The report for an uncaught value. `site` is where it was thrown, for a value with no stack of its own. */
export function thrownReport(
  thrown: unknown,
  site: Error | undefined,
  show: (value: unknown) => string,
  explainReference: (message: string) => string,
): string {
  try {
    if (!(thrown instanceof NativeError)) return failedReport("runtime", `Uncaught ${show(thrown)}`, site?.stack);
    const { name, message } = thrown;
    const stack = `${thrown.stack}`;
    if (thrown instanceof ToolError) {
      return failedReport(thrown.code === "denied" ? "denied" : "tool", `${message}`, stack);
    }
    if (name === "InternalError" && (message === "out of memory" || message === "string too long")) {
      return `{"type":"limit","limit":"memory","stack":${stringify(stack)}}`;
    }
    if (name === "ReferenceError") return failedReport("runtime", `${name}: ${explainReference(message)}`, stack);
    return failedReport("runtime", name === "Error" && message ? `${message}` : `${name}: ${message}`, stack);
  } catch {
    return failedReport("runtime", "The program threw a value that cannot be read.");
  }
}
