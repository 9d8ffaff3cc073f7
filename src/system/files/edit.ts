import { endOf, isAllCrlf, splitLines, usualEnd, withoutEnd } from "./lines.ts";
import { nearestMatch } from "./nearest-match.ts";

export interface Edit {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

const MAX_LINES_NAMED = 10;

/** Edits text whose line ends are as stored. LF in an edit stands for either end. `subject` begins any error. */
export function applyEdit(stored: string, edit: Edit, subject: string): { stored: string; replacements: number } {
  // A CR in an edit is matched literally only where line ends differ, so that they can be mended.
  const spellsOutEnds = edit.old_string.includes("\r") && !isAllCrlf(stored) && stored.includes(edit.old_string);
  const text = spellsOutEnds ? stored : stored.replaceAll("\r\n", "\n");
  const sought = spellsOutEnds ? edit.old_string : edit.old_string.replaceAll("\r\n", "\n");

  // Overlapping occurrences make a single replacement ambiguous too.
  const starts = occurrences(text, sought, edit.replace_all ? sought.length : 1);
  if (starts.length === 0) throw new Error(`${subject}: old_string was not found. ${nearestMatch(text, sought)}`);
  if (starts.length > 1 && !edit.replace_all) {
    throw new Error(
      `${subject}: old_string occurs ${starts.length} times (lines ${lineList(text, starts)}). ` +
        "Add text around it to pick one, or set replace_all.",
    );
  }

  const keepsEnds = !spellsOutEnds && text !== stored;
  const storedIndex = keepsEnds ? indexMapper(stored) : (index: number) => index;
  const usual = usualEnd(stored);
  let result = "";
  let done = 0;
  for (const start of starts) {
    const from = storedIndex(start);
    const to = storedIndex(start + sought.length);
    result += stored.slice(done, from);
    result += keepsEnds ? withLocalEnds(edit.new_string, stored, from, to, usual) : edit.new_string;
    done = to;
  }
  return { stored: result + stored.slice(done), replacements: starts.length };
}

function occurrences(text: string, sought: string, step: number): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(sought); at !== -1; at = text.indexOf(sought, at + step)) starts.push(at);
  return starts;
}

function lineList(text: string, starts: number[]): string {
  const lines = starts.slice(0, MAX_LINES_NAMED).map((start) => text.slice(0, start).split("\n").length);
  return [...new Set(lines)].join(", ") + (starts.length > MAX_LINES_NAMED ? ", …" : "");
}

/** Turns rising indexes into the text with LF ends into indexes into `stored`. */
function indexMapper(stored: string): (index: number) => number {
  let dropped = 0;
  let next = stored.indexOf("\r\n");
  return (index) => {
    while (next !== -1 && next < index + dropped) {
      dropped++;
      next = stored.indexOf("\r\n", next + 2);
    }
    return index + dropped;
  };
}

/** The replacement's lines end as the lines that they replace did, and further ones like the last of those. */
function withLocalEnds(replacement: string, stored: string, from: number, to: number, usual: string): string {
  if (!replacement.includes("\n")) return replacement;
  const lineEnd = stored.indexOf("\n", to - 1);
  const ends = splitLines(stored.slice(from, lineEnd === -1 ? to : lineEnd + 1)).map(endOf);
  const lines = splitLines(replacement).map((line, at) => {
    return endOf(line) ? withoutEnd(line) + (ends[at] || ends.at(-1) || usual) : line;
  });
  return lines.join("");
}
