import { statSync } from "node:fs";

/** Differs whenever the file that `path` leads to has changed. Empty when there is none to look at. */
export function changeStamp(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "";
  } catch {
    return "";
  }
}
