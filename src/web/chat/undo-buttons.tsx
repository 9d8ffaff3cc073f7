import { useSignal } from "@preact/signals";
import type { UndoResult } from "../../history/undo.ts";
import { shortened } from "../../text/call-summary.ts";
import { shown } from "../../text/printable.ts";
import { FormDialog } from "../parts/form-dialog.tsx";
import { IconButton } from "../parts/icon.tsx";
import type { OpenSession } from "../state/open-session.ts";
import type { TabStore } from "../state/tab-store.ts";

const MOST_LISTED = 20;
const WORDS = {
  undo: { action: "Undo", past: "Undid", opposite: "Redo" },
  redo: { action: "Redo", past: "Redid", opposite: "Undo" },
};

type Direction = keyof typeof WORDS;

export function UndoButtons({ store, session }: { store: TabStore; session: OpenSession }) {
  const conflict = useSignal<{ direction: Direction; edited: string[] } | undefined>(undefined);
  const working = useSignal(false);
  const disabled = session.status.value?.busy !== false;

  async function reverse(direction: Direction, force: boolean): Promise<void> {
    const result = await store.backend[direction](session.id, force);
    if (result.status === "edited") conflict.value = { direction, edited: result.edited };
    else session.transcript.note(outcomeOf(result, direction), result.status === "done" ? "good" : "plain");
  }

  async function start(direction: Direction): Promise<void> {
    if (working.value) return;
    working.value = true;
    await store.attempt(() => reverse(direction, false));
    working.value = false;
  }

  const asked = conflict.value;
  return (
    <>
      <IconButton icon="undo" label="Undo the last turn's changes" disabled={disabled} onClick={() => start("undo")} />
      <IconButton icon="redo" label="Redo the changes" disabled={disabled} onClick={() => start("redo")} />
      {asked && (
        <FormDialog
          title="These files were edited since"
          action={`${WORDS[asked.direction].action} anyway`}
          danger
          onSubmit={() => reverse(asked.direction, true)}
          onClose={() => (conflict.value = undefined)}
        >
          <pre class="plain">{listed("", asked.edited).join("\n")}</pre>
          <p>Going on replaces those edits. {WORDS[asked.direction].opposite} brings them back.</p>
        </FormDialog>
      )}
    </>
  );
}

function outcomeOf(result: Exclude<UndoResult, { status: "edited" }>, direction: Direction): string {
  if (result.status === "nothing") return `There is nothing to ${direction}.`;
  const turn = result.turn.label.trim() ? `"${shortened(result.turn.label, 50)}"` : "a turn";
  if (result.status === "running") return `Nothing changed: ${turn} is still running. Wait for it or stop it.`;
  return [
    `${WORDS[direction].past} ${turn}.`,
    ...listed("Restored ", result.restored),
    ...listed("Removed ", result.removed),
    ...listed("Skipped (too large, unreadable or moved in) ", result.skipped),
    ...(result.uncovered ? ["A command in that turn ran with no snapshot, so what it changed stays."] : []),
  ].join("\n");
}

function listed(verb: string, paths: readonly string[]): string[] {
  const names = paths.slice(0, MOST_LISTED).map(shown);
  if (paths.length > MOST_LISTED) names.push(`${paths.length - MOST_LISTED} more`);
  return names.map((name) => verb + name);
}
