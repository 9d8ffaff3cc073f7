// Runs the embedded ast-grep.
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { AST_GREP } from "#generated/ast-grep.ts";
import { MEGABYTE } from "#system/files/limits.ts";
import { EmbeddedProgram } from "#system/process/embedded-program.ts";
import { isEmbedded } from "#system/process/self.ts";

const EMBEDDED = new EmbeddedProgram("ast-grep", AST_GREP.packed, AST_GREP.size);
const MOST_OUTPUT = 400 * MEGABYTE;
const BAD_PATTERN = 8;

/** An sgconfig.yml can name native libraries to load, so none is ever read. */
const NO_CONFIG = [`--config=${process.platform === "win32" ? "NUL" : "/dev/null"}`, "--custom-languages=ignore"];

export interface Range {
  byteOffset: { start: number; end: number };
  start: { line: number; column: number };
  end: { line: number; column: number };
}

export interface Output {
  stdout: string;
  stderr: string;
  /** The pattern is not one node of the language. */
  badPattern: boolean;
}

export function astGrepProgram(): string {
  return isEmbedded(AST_GREP.packed) ? EMBEDDED.path() : fileURLToPath(import.meta.resolve(AST_GREP.installed));
}

/** With `source`, it reads that text in place of files. */
export async function astGrep(
  [command = "", ...args]: readonly string[],
  signal: AbortSignal,
  source?: string,
): Promise<Output> {
  signal.throwIfAborted();
  const program = astGrepProgram();
  const child = Bun.spawn([program, command, ...NO_CONFIG, ...(source === undefined ? [] : ["--stdin"]), ...args], {
    cwd: dirname(program),
    env: {},
    windowsHide: true,
    signal,
    maxBuffer: MOST_OUTPUT,
    stdin: source ? Buffer.from(source) : "ignore",
    stdout: "pipe",
    stderr: "pipe",
  });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  signal.throwIfAborted();
  if (code === 0 || code === 1 || code === BAD_PATTERN) {
    if (!/version `GLIBC/.test(stderr)) return { stdout, stderr, badPattern: code === BAD_PATTERN };
    throw new Error("ast-grep needs glibc 2.34 or later, and this system's is older. Use grep and edit_file.");
  }
  if (stdout.length > MOST_OUTPUT / 4) throw new Error("Too many matches to return. Narrow the pattern or the path.");
  throw new Error(`ast-grep failed: ${stderr.trim().slice(-500) || "it was killed"}. Use grep and edit_file.`);
}
