import type { CallFailure } from "../program.ts";
import type { Answer, LimitName } from "../protocol.ts";
import type { Settings } from "./port.ts";
import type { Rejections } from "./rejections.ts";

const { stringify } = JSON;
const NativePromise = Promise;
const NativeError = Error;

export class ToolError extends Error {
  tool: string;
  code: CallFailure["code"];
  declare rule?: string;

  constructor(message: string, { tool = "", code = "failed", rule }: Partial<ToolError> = {}) {
    super(message);
    this.tool = tool;
    this.code = code;
    if (rule !== undefined) this.rule = rule;
  }
}
Object.defineProperty(ToolError, "name", { value: "ToolError" });
ToolError.prototype.name = "ToolError";

interface OpenCall {
  tool: string;
  /** Made where the program made the call, for its stack. */
  site: Error;
  promise: Promise<unknown>;
  resolve(value: unknown): void;
  reject(reason: unknown): void;
}

/** The program's calls, from issue to answer. */
export function createCalls(settings: Settings, rejections: Rejections, stop: (limit: LimitName) => never) {
  const open: Record<number, OpenCall> = Object.create(null);
  let issued = 0;
  let answered = 0;
  let unsent = "";
  let lastResolve: OpenCall["resolve"];
  let lastReject: OpenCall["reject"];

  /** One for all calls, which spares each a closure. */
  function keepSettlers(resolve: OpenCall["resolve"], reject: OpenCall["reject"]): void {
    lastResolve = resolve;
    lastReject = reject;
  }

  function fail({ tool, site, promise, reject }: OpenCall, { message, code, rule }: CallFailure): void {
    const error = new ToolError(message, { tool, code, rule });
    error.stack = site.stack;
    reject(error);
    rejections.rejected(promise, error);
  }

  /** All in one function, since each frame of a call's stack costs as much as a step of its work. */
  function callerOf(tool: string): (args?: unknown) => Promise<unknown> {
    const middle = `,"tool":${stringify(tool)},"args":`;
    return (args) => {
      const site = new NativeError();
      const promise = new NativePromise(keepSettlers);
      const call: OpenCall = { tool, site, promise, resolve: lastResolve, reject: lastReject };
      let json = "{}";
      try {
        if (args !== undefined) json = stringify(args) ?? "null";
      } catch (error) {
        fail(call, { code: "invalid", message: `The arguments of ${tool} must be plain JSON data (${error}).` });
        return promise;
      }
      if (issued >= settings.maxCalls) stop("calls");
      if (json.length > settings.maxBytes) stop("arguments");
      unsent += `{"type":"call","id":${issued}${middle}${json}}\n`;
      open[issued++] = call;
      return promise;
    };
  }

  function settle(answer: Answer): void {
    const call = open[answer.id];
    if (!call) return;
    delete open[answer.id];
    answered++;
    if (answer.ok) call.resolve(answer.value);
    else fail(call, answer.failure);
  }

  function takeUnsent(): string {
    const lines = unsent;
    unsent = "";
    return lines;
  }

  return { callerOf, settle, takeUnsent, anyOpen: () => answered < issued };
}
