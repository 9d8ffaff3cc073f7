export interface Search {
  pattern: string;
  /** A file or a folder: absolute, with no link in it. */
  start: string;
  ignoreCase?: boolean;
  literal?: boolean;
  /** Lines wanted around each match. */
  context?: number;
  /** A hint: no more matches than this are wanted from one file. */
  perFile?: number;
  /** A hint: only file names that fit this glob are wanted. */
  names?: string;
  /** A .gitignore above `start`. Those in and below `start` always apply. */
  ignoreFile?: string;
  /** No ignore file applies. */
  unignored?: boolean;
  /** A hint: only these files and folders under `start` are wanted. One that is named here is never skipped. */
  only?: readonly string[];
  signal: AbortSignal;
  notice(text: string): void;
}

export interface FileMatches {
  /** Absolute. */
  path: string;
  /** The matching lines and their context, in order, without line ends. */
  lines: { line: number; text: string; matches: boolean }[];
  /** Each match in a very long line, with a little of the text after it. */
  longLineMatches?: string[];
}

/** Follows no link, and skips `SKIPPED_NAMES` and drafts. Results come in any order. */
export interface Searcher {
  /** Skips binary files. */
  matches(search: Search): AsyncIterable<FileMatches>;
  /** The absolute path of every file that the search looks at. */
  files(search: Search): Promise<string[]>;
  /** The absolute paths of the files that git tracks although an ignore rule matches them. Absent where there is no git. */
  trackedIgnored?(folder: string): Promise<readonly string[]>;
  /** In place of the usual one, whose time a pattern can blow up. */
  globMatcher?(pattern: string): (path: string) => boolean;
}

export const SKIPPED_NAMES: readonly string[] = [".git", ".agent", "node_modules"];
