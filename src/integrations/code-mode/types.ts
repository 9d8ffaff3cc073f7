// What `cst-ptc/code-mode` promises to its hosts. The build ships these declarations as they are.
import type { CallVerdict, ToolCall, ToolGuard } from "#guards/index.ts";

export interface HostTool {
  /** Its name under `tools`, and for the guard. */
  name: string;
  description: string;
  /** A JSON Schema of its one argument. */
  parameters: object;
  /** A JSON Schema of its result, for the declarations. */
  returns?: object;
  /** Calls of such tools overlap. Any other call runs alone, in the program's order. */
  readOnly?: boolean;
  /** Gives JSON data. What it throws, the program sees as a `ToolError`. */
  run(args: Record<string, unknown>, context: { signal: AbortSignal }): unknown;
}

export interface CodeModeOptions {
  tools: readonly HostTool[];
  guard: Pick<ToolGuard, "check" | "record">;
  /** Settles an `ask`. Without this, an `ask` is refused. */
  approve?(call: ToolCall, verdict: CallVerdict, signal: AbortSignal): boolean | Promise<boolean>;
  limits?: { seconds?: number; memoryMb?: number; calls?: number; valueMb?: number; reportBytes?: number };
}

export interface RunOptions {
  /** Raw text, which the program finds in `inputs`. */
  inputs?: Record<string, string>;
  signal?: AbortSignal;
}

export interface RunResult {
  ok: boolean;
  /** What to tell the model. */
  report: string;
  value?: unknown;
  error?: { kind: string; message: string; line?: number };
}

export interface CodeMode {
  /** TypeScript declarations of all that a program can use, for the prompt. */
  readonly declarations: string;
  /** `code` is the body of an async TypeScript function. Programs run one at a time. Never rejects. */
  run(code: string, options?: RunOptions): Promise<RunResult>;
  /** Cancels every program, and ends the child process. */
  close(): void;
}
