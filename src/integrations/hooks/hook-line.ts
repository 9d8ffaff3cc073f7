// The line in a host's settings. Hosts hand it to a POSIX shell or to PowerShell, so it must mean the same in both.
import { literalWords } from "#guards/shell/quoting.ts";

/**
 * An executable that is gone or killed cannot exit 2 itself, and any other code lets the call pass. PowerShell has no
 * `|| exit`. There `$true` is 1 and `$?` is 1 on success; in a POSIX shell `$true` is empty and `$?` is 0.
 */
export const OR_BLOCK = "; exit $((2*!!($true-$?)))";
/** For a host that uses the user's own shell, which may be fish. */
export const POSIX_OR_BLOCK = " || exit 2";

const PLAIN = /^[\w/][\w+:./-]*$|^--?[a-z][\w-]*$/;

export function hookLine([program = "", ...args]: readonly string[]): string {
  const quoted = (word: string): string => (word.includes("'") ? quotedInside(word) : `'${word}'`);
  const name = process.platform === "win32" ? program.replaceAll("\\", "/") : program;
  return [
    PLAIN.test(name) ? name : quotedInside(name),
    ...args.map((arg) => (PLAIN.test(arg) ? arg : quoted(arg))),
  ].join(" ");
}

/** To PowerShell, a word that begins with a quote is a string, not a program, and it ends with that quote's pair. */
function quotedInside(word: string): string {
  const [start = ""] = /^[\w/.]/.exec(word) ?? [];
  return start + word.slice(start.length).replace(/'|[^']+/g, (part) => (part === "'" ? `"'"` : `'${part}'`));
}

/** The words from `guard hook` on, of a line that this version or an earlier one wrote for the host. */
export function hookWordsIn(line: string, host: string): string[] | undefined {
  const at = line.search(new RegExp(` guard hook ${host}([ ;]|$)`));
  if (at < 0) return undefined;
  return literalWords(line.slice(at).replace(OR_BLOCK, "").replace(POSIX_OR_BLOCK, "")) ?? [];
}
