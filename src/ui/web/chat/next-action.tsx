// Above the message field: what the last turn offers, or a slow command that can go to the background.
import type { Status } from "#conversation/conversation.ts";
import { OFFERS } from "#conversation/offers.ts";
import { shortened } from "#text/printable.ts";
import type { TabStore } from "../state/tab-store.ts";

export function NextAction({ store, status: { id, offer, slowCommand } }: { store: TabStore; status: Status }) {
  const run = (line: string) =>
    store.attempt(async () => {
      const result = await store.backend.runCommand(id, line);
      if (result.type === "error") throw new Error(result.text);
      if (result.type === "send") await store.backend.send(id, result.draft);
    });
  if (offer)
    return (
      <p class="row">
        <span class="grow">{OFFERS[offer].question.en}</span>
        <button type="button" class="button primary" onClick={() => run(OFFERS[offer].line)}>
          {OFFERS[offer].yes.en}
        </button>
      </p>
    );
  if (!slowCommand) return null;
  return (
    <p class="row muted">
      <code class="grow clipped">{shortened(slowCommand, 200)}</code>
      <button type="button" class="button" onClick={() => run("/jobs background")}>
        Send to background
      </button>
    </p>
  );
}
