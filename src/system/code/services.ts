// What the code tools ask of ast-grep and of language servers. Both load only when they are first used.
import type { WalkContext } from "#system/files/walk.ts";
import type { Confinement } from "#system/process/confinement.ts";
import type { CodeEdits } from "./edits.ts";

export interface CodeContext extends WalkContext {
  /** Reports a file whose content the call gives back. */
  didRead(path: string): void;
}

export interface ServerContext extends CodeContext {
  confineServer(argv: readonly string[]): Promise<Confinement | undefined>;
}

export interface CodeQuery {
  pattern: string;
  path?: string;
  language?: string;
}

/** A name as it stands on a line. Lines count from 1. */
export interface At {
  path: string;
  line: number;
  name: string;
}

export interface Place {
  path: string;
  line: number;
  text: string;
}

export interface CodeMatch extends Place {
  captures: Record<string, string>;
}

export interface OutlineItem {
  name: string;
  kind: string;
  line: number;
  endLine: number;
}

export interface Problem {
  path: string;
  line: number;
  severity: string;
  message: string;
}

export interface CodeSyntax {
  findCode(query: CodeQuery, context: CodeContext): Promise<CodeMatch[]>;
  planRewrite(query: CodeQuery, replacement: string, context: CodeContext): Promise<CodeEdits>;
  outline(path: string, context: CodeContext): Promise<OutlineItem[]>;
}

export interface CodeSymbols {
  readonly running: boolean;
  definition(at: At, context: ServerContext): Promise<Place[]>;
  references(at: At, context: ServerContext): Promise<Place[]>;
  planRename(at: At, to: string, context: ServerContext): Promise<CodeEdits>;
  diagnostics(paths: readonly string[] | undefined, context: ServerContext): Promise<Problem[]>;
  /** Notices of the errors that changes since the journal's `mark` have caused. Waits only a moment, and never rejects. */
  newErrors(mark: number, context: WalkContext): Promise<string[]>;
  /** Ends the servers. A later call starts them again. */
  close(): void;
}

export interface ServerSettings {
  /** By name. `false` turns a built-in one off. */
  servers: Record<string, false | { command?: string[]; extensions?: string[]; options?: object; settings?: object }>;
  seconds: number;
}

export interface LanguageServers extends Pick<CodeSymbols, "running" | "close"> {
  load(): Promise<CodeSymbols>;
}
