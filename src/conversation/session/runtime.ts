// A platform's part in running one session's programs.
import type { Situation } from "../../../guards/hearing.ts";
import type { Territory } from "../../../guards/territory.ts";
import type { Person } from "../../dispatch/person.ts";
import type { Floor } from "../../dispatch/station.ts";
import type { FileEdit } from "../../history/file-edits.ts";
import type { Runner } from "../../sandbox/program.ts";
import type { TypeChecker } from "../../sandbox/type-checker.ts";
import type { Services } from "../../tools/tool.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { SessionSettings, StoredLog } from "../platform.ts";

export interface RuntimeRequest {
  stored: StoredLog;
  /** Those in force at the moment. */
  settings(): SessionSettings;
  notice(text: string): void;
}

export interface Runtime {
  territory: Territory;
  workspace: Workspace;
  services: Partial<Pick<Services, "shell" | "terminals" | "web">>;
  newRunner(): Runner;
  newChecker(sdk: string): TypeChecker;
  /** Absent where no command can run. */
  commands?: {
    /** What the OS sandbox can hide from them. */
    sandbox(): Situation["sandbox"];
    /** Differs whenever a file that is not ignored has changed, which ends the worth of a passed check. */
    fingerprint(signal: AbortSignal): Promise<string>;
    /** The digest of each such file that is `wanted`, by its absolute path. */
    digests(wanted: (path: string) => boolean, signal: AbortSignal): Promise<ReadonlyMap<string, string>>;
    digestOf(path: string): string;
  };
  /** Where other sessions of this process work in the same workspace. */
  floor?: Floor;
  /** Gives `person`, with those sessions going on while a question waits. */
  yielding?(person: Person): Person;
  /** The files that have changed since this was last called. Undefined when there are none. */
  takeEdits?(): Promise<FileEdit[]> | undefined;
  /** The settings have changed, or there is a new secret. */
  revise?(): void;
  close(): void;
}
