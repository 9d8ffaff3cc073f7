// The messages that the arrow keys bring back, kept for each workspace. Only their owner can read them.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { readStored, updateStored } from "#config/stored.ts";
import type { Folders } from "#guards/config/folders.ts";

const MOST_MESSAGES = 100;
const MOST_CHARACTERS = 20_000;

export class PromptHistory {
  readonly #path: string;

  constructor({ data, workspace }: Pick<Folders, "data" | "workspace">) {
    const name = createHash("sha256").update(workspace).digest("hex").slice(0, 16);
    this.#path = join(data, "prompts", `${name}.json`);
  }

  /** The oldest first. */
  read(): string[] {
    return textsIn(readStored(this.#path).messages);
  }

  /** The file is read afresh, since another session may have added to it. */
  add(text: string): void {
    if (text.length > MOST_CHARACTERS) return;
    updateStored(this.#path, ({ messages }) => ({
      messages: [...textsIn(messages).filter((earlier) => earlier !== text), text].slice(-MOST_MESSAGES),
    }));
  }
}

function textsIn(stored: unknown): string[] {
  return Array.isArray(stored) ? stored.filter((item) => typeof item === "string") : [];
}
