import { dirname } from "node:path";
import type { WriteLimits } from "../writes.ts";
import type { Directive } from "./directives.ts";
import { isWithin } from "./paths.ts";

/**
 * Which writes Landlock will refuse under these directives, so that the write monitor can name them. Landlock has no
 * say over modes and owners, so the monitor itself refuses those.
 */
export function landlockLimits(directives: Directive[]): WriteLimits {
  const named = (wanted: Directive[0]): string[] => directives.flatMap(([verb, path]) => (verb === wanted ? path : []));
  const [writable, scratch, barred] = [named("write"), [...named("scratch"), "/dev/shm"], named("bar")];
  return {
    refuses(path, write) {
      const under = (folders: string[]): boolean => folders.some((folder) => isWithin(path, folder));
      if (!write || under(writable)) return false;
      if (write.kind === "attributes") return under(barred);
      // A folder above a barred path is not granted itself, only the other things in it.
      const folderShut = write.kind !== "overwrite" && barred.some((inner) => isWithin(inner, dirname(path)));
      return folderShut || under(barred) || !under(scratch);
    },
  };
}
