// The standalone app's notices and questions, shown over whatever view is open.

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { messageOf } from "#guards/errors.ts";
import { printable } from "#text/printable.ts";
import { IconButton } from "../parts/icon.tsx";
import { Modal } from "../parts/modal.tsx";

const SUCCESS_SHOWN_MS = 8000;

interface Notice {
  text: string;
  tone: "good" | "warn" | "bad";
  action?: { label: string; run(): void };
}

interface Question<Choice extends string = string> {
  title: string;
  text: string;
  /** Shown as it is, in a fixed font. */
  detail?: string;
  /** Beside Cancel. The last is the one that loses something. */
  choices: readonly Choice[];
}

export class Messages {
  readonly notices = signal<readonly Notice[]>([]);
  readonly question = signal<(Question & { settle(choice?: string): void }) | undefined>(undefined);

  tell(notice: Notice): void {
    this.notices.value = [...this.notices.value.filter(({ text }) => text !== notice.text), notice];
    if (notice.tone === "good" && !notice.action) setTimeout(() => this.dismiss(notice), SUCCESS_SHOWN_MS);
  }

  dismiss(notice: Notice): void {
    this.notices.value = this.notices.value.filter((other) => other !== notice);
  }

  /** Removes every notice but those that offer an action. */
  clear(): void {
    this.notices.value = this.notices.value.filter(({ action }) => action);
  }

  /** Runs what a click began, and shows its failure. */
  async attempt(action: () => Promise<unknown>): Promise<void> {
    // An earlier outcome would be read as this action's.
    this.clear();
    await action().catch((error) => this.tell({ tone: "bad", text: messageOf(error) }));
  }

  /** Undefined when the user cancels. */
  ask<const Choice extends string>(question: Question<Choice>): Promise<Choice | undefined> {
    this.question.value?.settle();
    return new Promise((resolve) => {
      const settle = (choice?: string): void => {
        // A dialog reports its closing late, when the next question may be up.
        if (this.question.value?.settle === settle) this.question.value = undefined;
        resolve(question.choices.find((offered) => offered === choice));
      };
      this.question.value = { ...question, settle };
    });
  }
}

export function Dialog({ title, close, children }: { title: string; close(): void; children: ComponentChildren }) {
  return (
    <Modal label={title} onClose={close}>
      <div class="stack shell-dialog">
        <h2>{printable(title)}</h2>
        {children}
      </div>
    </Modal>
  );
}

export function Overlay({ messages }: { messages: Messages }) {
  const question = messages.question.value;
  return (
    <>
      <div class="shell-notices" aria-live="polite">
        {messages.notices.value.map((notice) => (
          <div key={notice.text} class={`notice ${notice.tone}`}>
            <span class="grow">{printable(notice.text)}</span>
            {notice.action && (
              <button type="button" class="button" onClick={notice.action.run}>
                {notice.action.label}
              </button>
            )}
            <IconButton icon="close" label="Dismiss" onClick={() => messages.dismiss(notice)} />
          </div>
        ))}
      </div>
      {question && (
        <Dialog key={question.title} title={question.title} close={() => question.settle()}>
          <p>{question.text}</p>
          {question.detail && <pre class="notice">{printable(question.detail)}</pre>}
          <div class="row dialog-buttons">
            <button type="button" class="button" autofocus onClick={() => question.settle()}>
              Cancel
            </button>
            {question.choices.map((choice, at, { length }) => (
              <button
                key={choice}
                type="button"
                class={at === length - 1 ? "button danger" : "button"}
                onClick={() => question.settle(choice)}
              >
                {choice}
              </button>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
