// What the shell has to tell or ask the user, over whatever view is shown.
import { signal } from "@preact/signals";
import { messageOf } from "#guards/errors.ts";

const GOOD_NEWS_MS = 8000;

export interface Notice {
  text: string;
  tone: "good" | "warn" | "bad";
  action?: { label: string; run(): void };
}

export interface Question<Choice extends string = string> {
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
    if (notice.tone === "good" && !notice.action) setTimeout(() => this.dismiss(notice), GOOD_NEWS_MS);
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
