// The session log's format: one entry a line.
// A reader passes over types that it does not know. Where that would mislead it, the version goes up.

import type { Effect } from "#guards/effect.ts";
import type { ApprovalMode } from "#guards/mode.ts";
import type { GuardContext } from "#guards/rule-evaluation.ts";
import type { Decision } from "#guards/verdict.ts";
import type { Image } from "#system/files/image.ts";
import type { PlanChange } from "./plan.ts";

/** 2 added `state_delta`. */
export const LOG_VERSION = 2;

/** A call by the model, as opposed to a call by its program. */
export interface ModelCall {
  id: string;
  name: string;
  /** JSON text, exactly as it goes back to the provider. */
  arguments: string;
}

export type { Image };

/** In one message. */
export const MOST_IMAGES = 8;

export interface UserMessage {
  type: "user";
  text: string;
  images?: Image[];
  /** The host speaks in the user's place: a failed check, project notes, a summary. */
  from?: "host";
  /** The host passes on the user's own words, said in mid-turn. They begin no turn. */
  steering?: true;
  /** It tells of something that the user did, such as an undo. A retry keeps it. */
  note?: true;
  /** It tells of the user's own command, which was shown as this program. */
  program?: string;
}

export interface AssistantMessage {
  type: "assistant";
  text: string;
  reasoning?: string;
  /** Set when the reasoning came inside the text, between `<think>` tags. It goes back the way it came. */
  thinkTags?: boolean;
  calls: ModelCall[];
  /** What only the model that wrote this can take back, such as signatures. Any other is not sent it. */
  native?: {
    wire: string;
    provider: string;
    model: string;
    data: unknown;
    /** A digest of the request that a signed reply answered. Without one that still holds, no signature goes back. */
    prefix?: string;
    /** The provider had refused the signed reasoning before this reply, so none of that goes back again. */
    reset?: true;
  };
  /** The reply as it was written in a text protocol, so that it goes back byte for byte under the same one. */
  written?: { protocol: string; text: string };
}

/** What the model was told of the call with this id. */
export interface Report {
  type: "report";
  id: string;
  ok: boolean;
  text: string;
  images?: Image[];
}

export type Message = UserMessage | AssistantMessage | Report;

export interface Usage {
  /** Cached tokens included. */
  input: number;
  cachedInput: number;
  output: number;
  /** The provider did not say how much came from its cache, so `cachedInput` is 0 only for want of a figure. */
  cacheUnknown?: true;
  /** The part of `input` that was written to the cache, which some providers charge more for. */
  cacheWrite?: number;
  /** In US dollars. Absent when the price is unknown. */
  cost?: number;
}

/** One call by a program, once it is over. */
export interface CallRecord {
  type: "call";
  program: string;
  tool: string;
  args: unknown;
  /** After any approval. */
  decision: "allow" | "deny";
  rule: string;
  reason: string;
  /** Where the rule came from. */
  origin?: string;
  ok: boolean;
  /** Why a call that was allowed failed. */
  error?: string;
  /** Of a command that ran to its end. */
  exitCode?: number;
  /** Where its commands connected, or tried to, through the sandbox's proxy. */
  connections?: ConnectionRecord[];
  ms: number;
}

export interface ConnectionRecord {
  /** `host:port`, or the path of a Unix socket. */
  to: string;
  /** After any approval. */
  decision: "allow" | "deny";
  rule: string;
}

/** Kept with a call in the log, so that it can be judged again under another policy. */
export interface CallTrace extends Pick<GuardContext, "mode" | "confirm" | "sandbox" | "proxied"> {
  effects: readonly Effect[];
  /** Before any approval. */
  decision: Decision;
  rule: string;
  /** Paths that did not exist yet. */
  created?: string[];
  /** It was a goal's check, which passes the gate. */
  check?: true;
  /** Why undo could not have taken it back. */
  uncovered?: string;
}

/** What `unless.passed` and `after` go by, from here on. */
export interface EvidenceEntry {
  type: "evidence";
  passed: readonly string[];
  read: readonly string[];
  made: readonly string[];
  called?: readonly string[];
}

/** Written out before a call begins to change anything. Until its `call` follows, its outcome is unknown. */
export interface StartEntry {
  type: "start";
  program: string;
  /** Numbers the calls of one program. */
  step: number;
  tool: string;
  args: unknown;
}

/** How far a call got, beyond what its record says. */
export interface CallProgress {
  step?: number;
  /** It changed only what is held for the user's review. */
  staged?: true;
  /** It was cut short. */
  stopped?: true;
}

/** What a listing shows, as of this line. */
export interface TallyEntry {
  type: "tally";
  title: string;
  messages: number;
  used: string;
}

export type TurnStatus = "ok" | "error" | "unproven" | "blocked" | "interrupted";

/** The first line of a subagent's transcript. */
export interface TranscriptHeader {
  type: "subagent";
  version: number;
  agent: string;
  description: string;
  created: string;
}

/** Before each request. Its `usage` follows if the provider reported any. */
export interface RequestEntry {
  type: "request";
  provider: string;
  model: string;
  purpose?: "compaction";
}

export type UsageEntry = { type: "usage" } & Usage;

export interface Modes {
  approval: ApprovalMode;
  planning: boolean;
}

/** The modes from here on. Only those that are stricter come back with the session. */
export type ModeEntry = { type: "mode" } & Modes;

/** The user took back a turn's changes, or an undo. Paths are relative to the workspace. */
export interface UndoEntry {
  type: "undo" | "redo";
  /** What the user said in that turn. */
  label: string;
  restored: string[];
  removed: string[];
  skipped: string[];
  /** The skipped paths, each with the reason. Absent in older logs. */
  left?: { path: string; why: string }[];
  /** What was done to git's state and what was left, in sentences. */
  git?: string[];
  /** The turn ran a command with no snapshot, whose changes stay. */
  uncovered: boolean;
  /** The files went back to before the message or program that `label` names. That can itself be undone. */
  rewind?: true;
  /** Set when it was done from outside the session, so that it is logged once. */
  id?: string;
}

/** Something that the user sent while a turn ran. It waits until a `dequeued` entry names it. */
export interface QueuedEntry {
  type: "queued";
  id: number;
  kind: "message" | "steer" | "program" | "command";
  text: string;
  images?: Image[];
  check?: string;
}

/** The programs' `state` from here on: whole, or as a Fossil delta from the one before, in Base64. */
export type StateEntry = { type: "state"; json: string } | { type: "state_delta"; delta: string };

/** An event that was shown and has no entry of its own, such as a command's output. The model is never told it. */
export interface EventEntry {
  type: "event";
  event: { type: string };
}

export type Entry =
  | {
      type: "session";
      version: number;
      id: string;
      kind: "chat" | "run";
      created: string;
      workspace: string;
      presets: readonly string[];
      /** The session that this one began as a copy of. */
      forkOf?: string;
    }
  /** Another process goes on from here. */
  | { type: "resumed"; time: string; workspace: string }
  | { type: "title"; text: string }
  | TallyEntry
  /** The last turn is taken back: only the first `kept` messages stay. With `step`, that many of its requests stand. */
  | { type: "rewind"; kept: number; step?: number }
  /** After damage in mid-file, or a rewind past a compaction: these take the place of all but the first `kept` messages. */
  | { type: "repair"; kept: number; messages: Message[] }
  | { type: "system"; text: string }
  | Message
  | RequestEntry
  /** The first `dropped` messages give way to these. The log keeps the originals. */
  | { type: "compaction"; dropped: number; messages: Message[] }
  /** `began` is a time of the undo history, to which a rewind puts the files back. Absent in older logs. */
  | { type: "program"; id: string; code: string; description: string; began?: number }
  | StartEntry
  | (CallRecord & CallProgress & { trace?: CallTrace })
  | EvidenceEntry
  /**
   * Files as the agent last read or left them, in place of what earlier entries say of the same files.
   * Each of `reads` has the digests of a file's text and of the part of it that the agent was given.
   */
  | { type: "seen"; files: [name: string, digest: string][]; reads?: [name: string, text: string, given: string][] }
  | { type: "result"; program: string; ok: boolean; changed: string[]; ms: number }
  | PlanChange
  | { type: "goal_cleared" }
  | ModeEntry
  | UndoEntry
  | EventEntry
  | QueuedEntry
  | { type: "dequeued"; id: number }
  | StateEntry
  | UsageEntry
  | TranscriptHeader
  /** In the session's own log, so that its costs can be read without the transcripts. */
  | { type: "subagent_cost"; id: number; entry: RequestEntry | UsageEntry }
  /** The attempt of this subagent has finished, and is stored. `key` is a digest of its task. */
  | { type: "attempt"; id: number; key: string }
  | { type: "done"; status: TurnStatus; error?: string };

/** For the `ms` fields. `began` is a reading of `performance.now()`. */
export function millisecondsSince(began: number): number {
  return Math.round((performance.now() - began) * 1000) / 1000;
}
