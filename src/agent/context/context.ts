import type { Message } from "#log/entry.ts";
import type { Model, ProviderError } from "#model/providers/provider.ts";

/** The window is nearly full, the provider refused the history, or the user asked. */
export type CompactionCause = "full" | "overflow" | "user";

/** Keeps a session's history within its model's window, and up to date with the project's notes. */
export interface Context {
  /** Before the user's words are logged, so that notes come ahead of them. */
  beginTurn(model: Model): Promise<void>;
  /** Before each request. It may add to the log, or compact it. Throws when the token budget is spent. */
  prepare(model: Model, signal: AbortSignal): Promise<void>;
  /** Summarises the older part of the history. False when it cannot be made shorter. */
  compact(model: Model, cause: CompactionCause, signal: AbortSignal): Promise<boolean>;
  /** Makes room after the provider refused a request as too long, or throws with the cure. */
  recover(model: Model, overflow: ProviderError, signal: AbortSignal): Promise<void>;
  /** The bytes that a report may have, given those wanted and the calls that still await theirs. */
  reportBytes(model: Model, wanted: number, waiting: number): number;
  /** The tokens that the next request would hold. */
  used(): number;
}

/** Writes the summary of a history's older part, in the model's place. When it rejects, the turn fails. */
export type Compactor = (
  job: { cause: CompactionCause; messages: readonly Message[]; window?: number },
  signal: AbortSignal,
) => Promise<string>;

export interface Spending {
  spent: number;
  /** The user's token budget, if they set one. */
  limit?: number;
  /** About what the next request holds. */
  next: number;
  provider: string;
  model: string;
}

/** Decides on each request, in the token budget's place. It rejects, saying why, to end the turn. */
export type Budget = (spending: Spending, signal: AbortSignal) => Promise<void>;

export const IMAGE_POLICIES = ["keep", "describe", "omit"] as const;
/** What becomes of the images in the part of a history that is summarised. */
export type ImagePolicy = (typeof IMAGE_POLICIES)[number];

/** Shares of the context window, unless the user sets others. */
export const RATIOS = { compact: 0.8, safety: 0.1, keep: 0.25 };

export interface CompactionSettings {
  auto: boolean;
  images: ImagePolicy;
  /** In place of the built-in instructions for a summary. */
  prompt?: string;
  /** A history that fills this share of the window is compacted. */
  compactRatio?: number;
  /** This share is left free for the model's reply. */
  safetyRatio?: number;
  /** The recent steps that a compaction keeps word for word may fill this share. */
  keepRatio?: number;
  /** The reports of one step may fill this share. */
  toolOutputRatio?: number;
}
