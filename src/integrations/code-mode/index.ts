// `cst-ptc/code-mode`: a guarded `run_code` over a host's own tools.
export { createCodeMode } from "./code-mode.ts";
export type { CodeMode, CodeModeOptions, HostTool, RunOptions, RunResult } from "./types.ts";
