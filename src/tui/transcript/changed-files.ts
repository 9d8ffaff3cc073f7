import type { Look } from "../look.ts";
import { hang, oneLine } from "./lines.ts";

export function changedFiles(look: Look, paths: readonly string[], width: number, most = 12): string[] {
  if (paths.length === 0) return [];
  const { paint, say } = look;
  const label = say({
    en: `Changed ${paths.length} ${paths.length === 1 ? "file" : "files"}: `,
    zh: `改动了 ${paths.length} 个文件：`,
  });
  const more = paths.length - most;
  const rest = more > 0 ? paint.muted(say({ en: ` and ${more} more`, zh: " 等" })) : "";
  return hang(paint.muted(label), paths.slice(0, most).map(oneLine).join(", ") + rest, width);
}
