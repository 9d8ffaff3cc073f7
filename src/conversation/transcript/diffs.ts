// What every front end needs to draw a diff.
import type { FileDiff } from "#system/files/file-diff.ts";
import type { Words } from "#text/words.ts";

export const KIND_WORDS: Record<FileDiff["kind"], Words> = {
  create: { en: "create", zh: "新建" },
  modify: { en: "modify", zh: "修改" },
  delete: { en: "delete", zh: "删除" },
  move: { en: "move", zh: "移动" },
};

export function diffName({ from, path }: FileDiff, arrow = "->"): string {
  return from ? `${from} ${arrow} ${path}` : path;
}

export function totalCounts(diffs: readonly FileDiff[]): Pick<FileDiff, "added" | "removed"> {
  const sum = (side: "added" | "removed"): number => diffs.reduce((total, diff) => total + diff[side], 0);
  return { added: sum("added"), removed: sum("removed") };
}

/** Such as "modify a.js +1 -1". */
export function diffHeading(diff: FileDiff): string {
  const counts = diff.added + diff.removed > 0 ? ` +${diff.added} -${diff.removed}` : "";
  return `${diff.kind} ${diffName(diff).replaceAll("\n", "^J")}${counts}`;
}

/** For a front end that shows plain text, and for a model. */
export function diffsText(diffs: readonly FileDiff[]): string {
  return diffs.map((diff) => `${diffHeading(diff)}\n${diff.patch}`).join("\n");
}

/** The highlighter knows most languages by their files' extensions, and Makefiles by their name. */
export function languageOfPath(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("."), path.lastIndexOf("/")) + 1).toLowerCase();
}

export interface DiffRow {
  kind: "added" | "removed" | "same" | "remark";
  text: string;
  before?: number;
  after?: number;
}

/** A patch's lines, numbered. A changed line keeps its carriage return, which may be all that changed. */
export function diffRows(patch: string): DiffRow[] {
  let before: number | undefined;
  let after = 0;
  const lines = patch ? patch.replace(/\n$/, "").split("\n") : [];
  return lines.map((line) => {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    if (hunk || before === undefined) return { kind: "remark", text: line };
    const text = line.slice(1);
    if (line.startsWith("+")) return { kind: "added", text, after: after++ };
    if (line.startsWith("-")) return { kind: "removed", text, before: before++ };
    if (line.startsWith(" ")) return { kind: "same", text: text.replace(/\r$/, ""), before: before++, after: after++ };
    return { kind: "remark", text: line };
  });
}
