// What this program shows in place of text that it hides or cuts. Written back to a file, it would replace the real text.

/** What stands for a secret: `mask("key")` is "[key hidden]". `what` is up to four words of letters, digits, _ and -. */
export function mask(what: string): string {
  return `[${what} hidden]`;
}

const MASK = /\[[\w-]{1,60}(?: [\w-]{1,60}){0,3} hidden\]/g;
const CUT =
  /\[… (?:\d+ (?:characters of output dropped …|bytes cut …|more characters)|cut (?:here|at) [^\]\n]{1,300})\]/g;

export function masksIn(text: string): string[] {
  return text.includes(" hidden]") ? (text.match(MASK) ?? []) : [];
}

function cutsIn(text: string): string[] {
  return text.includes("[… ") ? (text.match(CUT) ?? []) : [];
}

/** Throws if `fresh` brings a placeholder into the file `name` while it drops lines of `old`. Only adding lines is fine. */
export function refusePlaceholders(name: string, old: string, fresh: string): void {
  const [secret, cut] = [masksIn, cutsIn].map((find) => firstAdded(find, old, fresh));
  if (!(secret ?? cut) || keepsEveryLine(old, fresh)) return;
  if (secret) throw maskError(name, secret);
  throw new Error(
    `The content holds "${cut}", so it is output that was cut, and writing it would lose the rest of ${name}. ` +
      "Nothing was written. Have the command write to a file itself, or use edit_file.",
  );
}

export function maskError(name: string, found: string): Error {
  return new Error(
    `${found} is only shown in place of a secret, and writing it would lose the real value in ${name}. ` +
      "Nothing was written. Use edit_file on the text around it, and leave the secret out of old_string and new_string.",
  );
}

function firstAdded(find: (text: string) => string[], old: string, fresh: string): string | undefined {
  const found = Map.groupBy(find(fresh), String);
  if (found.size === 0) return undefined;
  const before = Map.groupBy(find(old), String);
  return [...found].find(([text, each]) => each.length > (before.get(text)?.length ?? 0))?.[0];
}

function keepsEveryLine(old: string, fresh: string): boolean {
  const lines = new Set(fresh.split(/\r?\n/));
  return old.split(/\r?\n/).every((line) => line.trim() === "" || lines.has(line));
}
