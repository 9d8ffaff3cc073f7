import { constants, readlinkSync } from "node:fs";
import { pathFromBytes } from "#system/files/path-bytes.ts";
import { entriesOf, statOf } from "../os-sandbox/paths.ts";
import { sessionProcesses } from "../terminal/processes.ts";

/** The files that the processes which `leader` began hold open for writing. Linux only. */
export function filesOpenForWriting(leader: number): string[] {
  const paths = sessionProcesses(leader).flatMap(({ pid }) =>
    entriesOf(`/proc/${pid}/fd`).flatMap(({ name }) => writtenThrough(`/proc/${pid}/fd/${name}`) ?? []),
  );
  return [...new Set(paths)];
}

/** The mode of a descriptor's link shows how it was opened. */
function writtenThrough(link: string): string | undefined {
  if (!((statOf(link)?.mode ?? 0) & constants.S_IWUSR)) return undefined;
  try {
    const path = pathFromBytes(readlinkSync(link, "buffer"));
    return /^\/(?!dev\/(?!shm\/))/.test(path) && !path.endsWith(" (deleted)") ? path : undefined;
  } catch {
    return undefined;
  }
}
