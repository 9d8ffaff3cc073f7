// File changes as an editor shows them: an absolute path, the old text and the new.
import { readFileSync, statSync } from "node:fs";
import type { ToolCallContent } from "@agentclientprotocol/sdk";
import { applyPatch } from "diff";
import { isFields } from "#guards/fields.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import { MEGABYTE } from "#system/files/limits.ts";
import type { FileEdit } from "#system/undo/file-edits.ts";
import { decode } from "#text/decode.ts";
import { firstNames } from "#text/lists.ts";
import type { EditorPaths } from "./editor-paths.ts";
import { block, words } from "./markdown.ts";

const MOST_NAMED = 20;

/** What was written. */
export function madeDiffs(edits: readonly FileEdit[], editorPaths: EditorPaths): ToolCallContent[] {
  const diffs = edits.flatMap(({ path, texts }) =>
    texts ? diff(editorPaths.absolute(path), texts.before, texts.after ?? "") : [],
  );
  const unshown = edits.filter(({ texts }) => !texts).map(({ path }) => editorPaths.name(path));
  if (unshown.length === 0) return diffs;
  return [...diffs, words(`Changed, with no diff shown: ${firstNames(unshown, MOST_NAMED)}.`)];
}

/** What waits for review. The disk still has the old text, and the hunks lead from it to the new. */
export function stagedDiffs(diffs: readonly FileDiff[], editorPaths: EditorPaths): ToolCallContent[] {
  return diffs.flatMap(({ kind, path, from, patch }) => {
    const start = patch.search(/^@@ /m);
    const [remarks, hunks] = start < 0 ? [patch, ""] : [patch.slice(0, start), patch.slice(start)];
    const headings = { create: `Create ${path}.`, modify: `Change ${path}.`, delete: `Delete ${path}.` };
    const heading = words(`${kind === "move" ? `Move ${from} to ${path}.` : headings[kind]} ${remarks}`.trim());
    if (!hunks) return heading;
    const old = kind === "create" ? null : textOnDisk(editorPaths.absolute(from ?? path));
    const fresh = old !== undefined && applyPatch(old ?? "", hunks, { autoConvertLineEndings: false });
    return [heading, fresh === false ? block(hunks, "diff") : diff(editorPaths.absolute(path), old ?? null, fresh)];
  });
}

/** What a file tool's arguments say. With `beforeCall`, the disk has what a write would replace. */
export function askedDiffs(
  tool: string,
  args: unknown,
  editorPaths: EditorPaths,
  beforeCall = false,
): ToolCallContent[] {
  if (!isFields(args)) return [];
  if (tool === "apply_patch" && typeof args.patch === "string") return [block(args.patch, "diff")];
  if (typeof args.path !== "string") return [];
  const path = editorPaths.absolute(args.path);
  if (tool === "write_file" && typeof args.content === "string")
    return [diff(path, (beforeCall ? textOnDisk(path) : undefined) ?? null, args.content)];
  if (tool !== "edit_file") return [];
  return [args, ...(Array.isArray(args.edits) ? args.edits : [])].filter(isFields).flatMap((edit) => {
    const { old_string: old, new_string: fresh, replace_all: everywhere = args.replace_all } = edit;
    if (typeof old !== "string" || typeof fresh !== "string") return [];
    return [...(everywhere ? [words("Wherever it occurs:")] : []), diff(path, old, fresh)];
  });
}

function diff(path: string, oldText: string | null, newText: string): ToolCallContent {
  return { type: "diff", path, oldText, newText };
}

/** As a review compares it: with LF ends and no byte order mark. */
function textOnDisk(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MEGABYTE) return undefined;
    return decode(readFileSync(path))
      ?.text.replace(/^\ufeff/, "")
      .replaceAll("\r\n", "\n");
  } catch {
    return undefined;
  }
}
