import { codeOf } from "#guards/errors.ts";

const DENIED = "permission denied by the system. Check the mode and owner of the file and its folder";

const CAUSES: Record<string, string> = {
  EACCES: DENIED,
  EPERM: DENIED,
  ENOSPC: "the disk is full. Free some space and try again",
  EDQUOT: "the disk quota is used up. Free some space and try again",
  EFBIG: "the file would be larger than the system allows",
  EROFS: "the file system is read-only",
  ENOENT: "it does not exist",
  ENOTDIR: "part of the path is a file, not a folder. Choose another path",
  ELOOP: "its links go round in a circle. Delete one of them",
  ENAMETOOLONG: "the name is too long. Choose a shorter one",
};

/** A system error in plain words, such as "Cannot write a.txt: the disk is full". Other errors already are. */
export function explained(error: unknown, attempt: string): Error {
  if (!(error instanceof Error)) return new Error(`Cannot ${attempt}: ${String(error)}`);
  const code = codeOf(error);
  if (!code) return error;
  return new Error(`Cannot ${attempt}: ${CAUSES[code] ?? error.message}.`, { cause: error });
}
