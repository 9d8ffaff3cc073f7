import type { TuiAltScreen } from "@earendil-works/pi-tui";
import type { Approval, Approver } from "#agent/dispatch/approver.ts";
import { titleOf } from "#conversation/approval-words.ts";
import { messageOf } from "#guards/errors.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import { shortened } from "#text/printable.ts";
import type { Look } from "../look.ts";
import { Highlighter } from "../transcript/highlighter.ts";
import { ApprovalPrompt } from "./approval-prompt.ts";
import { DialogQueue } from "./dialog-queue.ts";
import { diffPager } from "./diff-pager.ts";
import { type Choice, Picker } from "./picker.ts";
import { Question } from "./question.ts";
import { confirmation, linePrompt, pageLines, pager } from "./text-dialogs.ts";
import type { Clock } from "./typing-guard.ts";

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
  page(title: string, text: string): Promise<void>;
  diffs(title: string, diffs: readonly FileDiff[]): Promise<void>;
}

const UNANSWERED = "The user chose not to answer. Decide for yourself, and state the assumption.";

const REAL_CLOCK: Clock = {
  now: () => performance.now(),
  after(ms, act) {
    const timer = setTimeout(act, ms);
    return () => clearTimeout(timer);
  },
};

interface DialogOptions {
  tui: TuiAltScreen;
  look: Look;
  /** Tells a user who is looking elsewhere that an answer is needed. */
  attention(text: string): void;
  clock?: Clock;
}

export function createDialogs(given: DialogOptions): Dialogs {
  const { tui, look, clock = REAL_CLOCK } = given;
  const queue = new DialogQueue(tui, clock);
  const highlighter = new Highlighter(look, () => tui.requestRender());
  return {
    get isOpen() {
      return queue.isOpen;
    },
    get rows() {
      return queue.render(tui.terminal.columns).length;
    },
    approver: approverOn(queue, given),
    pick: (title, choices, { more, other } = {}) =>
      queue.open((done) => {
        const picker = new Picker(look, { title, choices, other, done });
        if (more) void addLate(picker, more, given);
        return picker;
      }),
    ask: (title, options = {}) =>
      queue.open((done) => {
        options.signal?.addEventListener("abort", () => done(undefined));
        return linePrompt(look, title, options, done);
      }),
    confirm: (question) => queue.open((done) => confirmation(look, question, done)),
    page: (title, text) => queue.open<void>((done) => pager(look, title, pageLines(text), done)),
    diffs: (title, diffs) => queue.open<void>((done) => diffPager(look, title, diffs, highlighter, done)),
  };
}

function approverOn(queue: DialogQueue, { look, attention }: DialogOptions): Approver {
  return {
    async approve(request, signal) {
      signal.throwIfAborted();
      attention(shortened(look.say(titleOf(request)), 100));
      return queue.open<Approval>((done) => new ApprovalPrompt(look, request, done), signal);
    },
    async answer(question, options, signal) {
      signal.throwIfAborted();
      attention(shortened(question, 100));
      const answer = await queue.open<string | undefined>(
        (done) => new Question(look, question, options, done),
        signal,
      );
      if (answer === undefined) throw new Error(UNANSWERED);
      return answer;
    },
  };
}

async function addLate<Value>(
  picker: Picker<Value>,
  more: Promise<readonly Choice<Value>[]>,
  { tui, look }: DialogOptions,
): Promise<void> {
  picker.status = look.paint.muted(look.say({ en: "loading more", zh: "正在加载更多" }) + look.glyph.ellipsis);
  try {
    picker.add(await more);
    picker.status = "";
  } catch (error) {
    const cause = shortened(messageOf(error), 200);
    picker.status = look.paint.warn(look.say({ en: `No more came: ${cause}`, zh: `加载失败：${cause}` }));
  }
  tui.requestRender();
}
