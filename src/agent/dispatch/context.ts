import type { CallProgress, CallRecord, CallTrace, Image, StartEntry } from "#log/entry.ts";
import type { CallFailure } from "#runner/program.ts";
import type { SecretMask } from "#text/secret-mask.ts";
import type { Services, Tool } from "../tools/tool.ts";
import type { ApprovalContext } from "./approvals.ts";
import type { Hooks } from "./hooks.ts";
import type { Prover } from "./proof.ts";

/** What all the programs of a session share. */
export interface DispatchContext extends ApprovalContext {
  tools: ReadonlyMap<string, Tool>;
  prover: Prover;
  hooks?: Hooks;
  services: Services;
  /** Applied to all that a call gives back. */
  secrets: SecretMask;
  /** The values in a file that are to be masked. Absent where no command can run. */
  secretsIn?(path: string): [name: string, value: string][];
  /** Set when other sessions work in the same workspace. */
  workspaceLock?: WorkspaceLock;
}

/** The right to change the workspace, which one session has at a time. */
export interface WorkspaceLock {
  readonly held: boolean;
  /** Requests the lock, and returns the function that releases it. It is also given up while the user is being asked. */
  claim(): () => void;
  /** After a claim. Rejects when `signal` aborts first. */
  wait(signal: AbortSignal): Promise<void>;
}

/** Is told what one program's calls do. */
export interface CallObserver {
  /** Before anything is changed, or asked about. By rejecting, it keeps the change from happening. */
  beforeChange(): Promise<void>;
  /** A change is approved, and begins once this returns. By throwing, it keeps the change from happening. */
  starting(entry: StartEntry): void;
  /** A call that runs a command begins, whether or not it changes anything. */
  running?(call: Pick<CallRecord, "tool" | "args">): void;
  called(record: CallRecord, details: CallProgress & { trace?: CallTrace }): void;
  /** Staged changes were not written. The program has been told that they were, so it cannot go on. */
  unwritten(failure: CallFailure): void;
  progress(text: string): void;
  /** `advice` follows the text for the model, and is not shown to the user. */
  notice(text: string, advice?: string): void;
  show(image: Image): void;
}
