// Calls into QuickJS, which happen three times per tool call. The library's own methods build several typed arrays and
// handles each time, so this uses the C interface beneath them. That is not public API: check it when upgrading.
import type {
  JSContextPointerPointer,
  JSValueConstPointerPointer,
  JSValuePointer,
  QuickJSContext,
  QuickJSHandle,
} from "quickjs-emscripten-core";

const MOST_ARGUMENTS = 2;

export interface DirectCalls {
  /** Gives the function's result as a string. */
  ask(target: QuickJSHandle): string;
  /** Ignores the function's result. */
  tell(target: QuickJSHandle, args: QuickJSHandle[]): void;
  /** Runs promise jobs until none is left. */
  runJobs(): void;
}

/** It holds a little of QuickJS's memory, so make it before that memory's snapshot is taken. */
export function directCallsInto(context: QuickJSContext): DirectCalls {
  // biome-ignore lint/complexity/useLiteralKeys: brackets are how TypeScript lets protected members be read
  const [ffi, module, ctx, rt] = [context["ffi"], context["module"], context["ctx"].value, context["rt"].value];
  const pointers = module._malloc(MOST_ARGUMENTS * Int32Array.BYTES_PER_ELEMENT);
  const slots = new Int32Array(module.HEAPU8.buffer, pointers, MOST_ARGUMENTS);
  const nothing = context.undefined.value;

  function takeText(value: JSValuePointer): string {
    const bytes = ffi.QTS_GetString(ctx, value);
    const text = module.UTF8ToString(bytes);
    ffi.QTS_FreeCString(ctx, bytes);
    ffi.QTS_FreeValuePointer(ctx, value);
    return text;
  }

  function call(target: QuickJSHandle, args: QuickJSHandle[]): JSValuePointer {
    for (const [index, { value }] of args.entries()) slots[index] = value;
    const result = ffi.QTS_Call(ctx, target.value, nothing, args.length, pointers as JSValueConstPointerPointer);
    const error = ffi.QTS_ResolveException(ctx, result);
    if (error) throw new Error(takeText(error));
    return result;
  }

  return {
    ask: (target) => takeText(call(target, [])),
    tell: (target, args) => ffi.QTS_FreeValuePointer(ctx, call(target, args)),
    runJobs() {
      // The number of jobs that ran, or the error that stopped them.
      const result = ffi.QTS_ExecutePendingJob(rt, -1, pointers as JSContextPointerPointer);
      if (Number.isNaN(ffi.QTS_GetFloat64(ctx, result))) throw new Error(takeText(result));
      ffi.QTS_FreeValuePointer(ctx, result);
    },
  };
}
