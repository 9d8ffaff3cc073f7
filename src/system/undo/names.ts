// Bun's own `join` turns the lone surrogates that stand for bytes in a name that is not UTF-8 into U+FFFD.
import { win32 } from "node:path";
import { isWindowsPath } from "#guards/windows/paths.ts";

export { child as childOf } from "#guards/links.ts";

/** Takes an absolute path. */
export function folderOf(path: string): string {
  return isWindowsPath(path) ? win32.dirname(path) : path.slice(0, path.lastIndexOf("/")) || "/";
}
