// The first run's questions, in dialogs.
import type { ConnectionFlags, Endpoint } from "#config/connection.ts";
import { afterWelcome, DEMO, welcome } from "#config/wizard/first-run.ts";
import { type Asking, withWizard } from "./dialog-questions.ts";
import { translated } from "./wizard-words.ts";

/** Resolves to an endpoint with its key, to the wish to see the demo, or to undefined when the user leaves. */
export async function firstRunWizard(
  asking: Asking & { flags: ConnectionFlags },
): Promise<Endpoint | "demo" | undefined> {
  const { dialogs, look, flags } = asking;
  const { question, choices } = welcome(asking, flags);
  const shown = choices.map(({ value, label }) => ({ value, label: translated(label, look) }));
  // Dismissing a later question comes back to the welcome.
  for (;;) {
    const picked = await dialogs.pick(translated(question, look), shown);
    if (picked === undefined) return undefined;
    if (picked === DEMO) return "demo";
    const chosen = await withWizard(asking, (wizard) => afterWelcome(wizard, flags, picked));
    if (chosen) return chosen;
  }
}
