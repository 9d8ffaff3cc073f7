// What a transcript shows. Items change in place while their work goes on.

import type { AttemptEvent, ChangesEvent, DoneEvent, ResultEvent, SubagentEvent } from "#agent/events.ts";
import type { UsageSum } from "#log/usage.ts";
import type { Words } from "#text/words.ts";
import type { Calls } from "./calls.ts";

export type Tone = "plain" | "good" | "warn" | "bad";

/** `ms` is set at the end, unless the work was replayed: the log keeps no such times. */
export interface Clock {
  began: number;
  ms?: number;
}

export interface StreamItem {
  kind: "reply" | "thought";
  text: string;
  running: boolean;
  clock: Clock;
}

export interface Subagent extends SubagentEvent {
  calls: Calls;
  clock: Clock;
  usage?: UsageSum;
  /** Set when it works in a private copy. */
  attempt?: AttemptEvent;
}

export const ATTEMPT_STATES: Record<AttemptEvent["state"], [Words, Tone]> = {
  working: [{ en: "in a copy", zh: "在副本中" }, "plain"],
  checking: [{ en: "checking", zh: "检查中" }, "plain"],
  proven: [{ en: "proven", zh: "已证实" }, "good"],
  failed: [{ en: "check failed", zh: "检查未通过" }, "bad"],
  unchecked: [{ en: "not merged", zh: "未合并" }, "plain"],
  merged: [{ en: "merged", zh: "已合并" }, "good"],
};

export type Ending = ResultEvent | { type: "check"; passed: boolean } | { type: "unfinished" };

/** A program, the goal's check, or the user's own command. A command has only output, and no calls. */
export interface CardItem {
  kind: "program" | "check" | "command";
  title: Words;
  /** Neither a description nor a first comment says what it is for. */
  untitled?: boolean;
  code: string;
  calls: Calls;
  subagents: Map<number, Subagent>;
  notices: Words[];
  /** What it has changed so far. An older log has none, and its result names the files. */
  changes?: ChangesEvent;
  clock: Clock;
  /** Undefined while it runs. */
  ending?: Ending;
}

/** Whether a folded card shows its code, since nothing else tells what the program is about. */
export function leadsWithCode({ untitled, changes, calls, subagents, ending }: CardItem): boolean {
  return !changes && (untitled === true || (ending !== undefined && calls.count + subagents.size === 0));
}

export type Item =
  | { kind: "message"; text: string; images: readonly string[]; steering: boolean }
  | StreamItem
  | CardItem
  | { kind: "note"; text: Words; tone: Tone }
  | { kind: "end"; done: DoneEvent }
  /** What the model is doing while no other item shows it. It is always last. */
  | { kind: "activity"; text: Words; clock: Clock };

export type ItemOf<Kind extends Item["kind"]> = Item & { kind: Kind };
