import { join } from "node:path";

/** Whether a file lives inside the executable. */
export function isEmbedded(path: string): boolean {
  return /[/\\](\$bunfs|~BUN)[/\\]/.test(path);
}

/** The command that starts this product again: the executable itself or, from source, Bun on the entry point. */
export function selfCommand(): string[] {
  const compiled = isEmbedded(import.meta.path);
  // Once an update has replaced the file, Linux adds this to its name.
  const program = process.execPath.replace(/ \(deleted\)$/, "");
  return compiled ? [program] : [program, join(import.meta.dir, "..", "..", "cli", "main.ts")];
}
