/** The net change of one file, for a person to review. Paths are as the tools report them. */
export interface FileDiff {
  path: string;
  kind: "create" | "modify" | "delete" | "move";
  /** Where a moved file was. */
  from?: string;
  /** What hunks cannot show, in words, then unified hunks with no file header. Empty for a plain move. */
  patch: string;
  added: number;
  removed: number;
}
