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
