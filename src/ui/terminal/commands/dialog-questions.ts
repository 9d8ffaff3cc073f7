// The set-up questions, asked in dialogs.
import type { Choice, PickOptions, Questions, Wizard } from "#config/wizard/questions.ts";
import { modelFetch } from "#platform/local/model-fetch.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Dialogs } from "../dialogs/dialogs.ts";
import type { Look } from "../look.ts";
import { translated } from "./wizard-words.ts";

export interface Asking {
  dialogs: Dialogs;
  look: Look;
  env: Environment;
  /** The folder of settings.json and the credentials. */
  config: string;
  /** Hears how the steps are going, such as where a key was saved. */
  note?(text: string): void;
}

class Dismissed extends Error {}

/** Undefined when a dialog is dismissed, and then nothing has been saved. */
export async function withWizard<Result>(
  asking: Asking,
  steps: (wizard: Wizard) => Promise<Result>,
): Promise<Result | undefined> {
  const { env, config } = asking;
  try {
    return await steps({ ask: new DialogQuestions(asking), env, config, modelFetch });
  } catch (error) {
    if (error instanceof Dismissed) return undefined;
    throw error;
  }
}

class DialogQuestions implements Questions {
  /** What went wrong with the last answer. It comes with the next question, since a first run has no transcript. */
  private remark = "";

  constructor(private readonly asking: Asking) {}

  async pick(question: string, choices: readonly Choice[], { preferred, open }: PickOptions = {}): Promise<string> {
    const { dialogs, look, note } = this.asking;
    // A picker's title is one line, with no room for a remark.
    const remark = this.takeRemark();
    if (remark && !note) await dialogs.page(look.say({ en: "Set-up", zh: "设置" }), remark);
    const shown = choices.map(({ value, label }) => ({
      value,
      label: translated(label, look),
      current: value === preferred,
    }));
    return answered(await dialogs.pick(translated(question, look), shown, open ? { other: (text) => text } : {}));
  }

  async text(question: string, preferred = "", signal?: AbortSignal): Promise<string> {
    return answered(await this.asking.dialogs.ask(this.title(question), { initial: preferred, signal })) || preferred;
  }

  async secret(question: string): Promise<string> {
    return answered(await this.asking.dialogs.ask(this.title(question), { secret: true }));
  }

  say(line: string): void {
    const text = translated(line, this.asking.look);
    const isProgress = line.endsWith("…");
    this.remark = isProgress ? "" : text;
    this.asking.note?.(text);
  }

  private title(question: string): string {
    return [this.takeRemark(), translated(question, this.asking.look)].filter(Boolean).join("\n");
  }

  private takeRemark(): string {
    const { remark } = this;
    this.remark = "";
    return remark;
  }
}

function answered(answer: string | undefined): string {
  if (answer === undefined) throw new Dismissed();
  return answer.trim();
}
