import type { FileDiff } from "#system/files/file-diff.ts";

/** Staged changes as plain text, in full. */
export function diffText(diffs: readonly FileDiff[]): string {
  const sections = diffs.map(({ kind, from, path, added, removed, patch }) => {
    const title = `${kind} ${from ? `${from} -> ` : ""}${path} (+${added} -${removed})`;
    return `    ${title}\n${patch.trimEnd().replace(/^/gm, "      ")}`.trimEnd();
  });
  return sections.join("\n");
}
