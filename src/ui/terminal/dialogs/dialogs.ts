import type { Approver } from "#agent/dispatch/approver.ts";

export interface Choice<Value> {
  value: Value;
  label: string;
  /** Shown beside the label, and searched with it. */
  detail?: string;
  current?: boolean;
}

/** Whatever takes the keyboard from the editor. One shows at a time; each gives undefined when it is dismissed. */
export interface Dialogs {
  readonly isOpen: boolean;
  /** How many rows at the foot of the screen the open dialog covers. */
  readonly rows: number;
  /** Approvals and `ask_user`. */
  readonly approver: Approver;
  /** `more` adds choices that arrive later, such as a provider's models. `other` lets typed text be the answer. */
  pick<Value>(
    title: string,
    choices: readonly Choice<Value>[],
    options?: { more?: Promise<readonly Choice<Value>[]>; other?(text: string): Value },
  ): Promise<Value | undefined>;
  /** `signal` dismisses it. */
  ask(
    title: string,
    options?: { initial?: string; secret?: boolean; signal?: AbortSignal },
  ): Promise<string | undefined>;
  confirm(question: string): Promise<boolean>;
  /** A text to scroll through. It is plain text, which the dialog makes safe and wraps. */
  page(title: string, text: string, kind?: "plain" | "diff"): Promise<void>;
}
