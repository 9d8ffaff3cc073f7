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

/** The command for one of the `--internal-` modes. From source, Bun would run the folder's bunfig.toml preload and load its .env. */
export function internalCommand(mode: string): string[] {
  const [program = "", ...entry] = selfCommand();
  return [program, ...(entry.length > 0 ? ["--no-env-file", "--config=/dev/null"] : []), ...entry, mode];
}
