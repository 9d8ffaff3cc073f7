// What settings and plugins can choose about compaction and budgets.
import type { Message } from "#log/entry.ts";

/** The window is nearly full, the provider refused the history, or the user asked. */
export type CompactionCause = "full" | "overflow" | "user";

/** Writes the summary of a history's older part, instead of the model. When it rejects, the turn fails. */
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

/** Replaces the token budget, and is asked before each request. It rejects, saying why, to end the turn. */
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
