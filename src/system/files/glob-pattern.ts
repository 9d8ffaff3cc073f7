import picomatch from "picomatch/posix";

/** Whether a pattern reaches for something that is not under the folder it is matched in. */
export function leavesFolder(pattern: string): boolean {
  return /^!?(\/|~\/|[A-Za-z]:[\\/])|(^|[/{,!])\.\.([/},]|$)/.test(pattern);
}

/** Tests paths that are relative to the pattern's folder. */
export function globMatcher(pattern: string): (path: string) => boolean {
  // `posix` makes [!a] a negated class.
  const matches = picomatch(pattern, { dot: true, posix: true });
  return (path) => matches(path);
}

/** The folder that a pattern names before its first wildcard, with a slash after it. Empty if there is none. */
export function namedFolder(pattern: string): string {
  return /^(?:[^*?[\]{}()!\\/]+\/)*/.exec(pattern.replace(/^(\.\/)+/, ""))?.[0] ?? "";
}

/** Whether a folder could hold a match. When in doubt, it could. */
export function mayHoldMatch(pattern: string, folder: string): boolean {
  const parts = pattern.split("/").filter((part) => part !== ".");
  for (const [depth, name] of folder.split("/").entries()) {
    const part = parts[depth] ?? "";
    if (/\*\*|[{(!\\]/.test(part)) return true;
    if (depth >= parts.length - 1) return false;
    if (!/[*?[]/.test(part) && part !== name) return false;
  }
  return true;
}
