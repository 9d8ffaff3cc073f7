import { useSignal } from "@preact/signals";
import { shown } from "#text/printable.ts";
import { IconButton } from "../parts/icon.tsx";
import { FormDialog } from "../parts/modal.tsx";
import type { OpenSession } from "../state/open-session.ts";
import type { TabStore } from "../state/tab-store.ts";

const MOST_LISTED = 20;
const WORDS = {
  undo: { label: "Undo the last turn's changes", action: "Undo", opposite: "Redo" },
  redo: { label: "Redo the changes", action: "Redo", opposite: "Undo" },
};

/** The turn is named, so that a request which arrives late takes back no other. */
interface Request {
  direction: keyof typeof WORDS;
  turn: number | undefined;
}

export function UndoButtons({ store, session }: { store: TabStore; session: OpenSession }) {
  const conflict = useSignal<(Request & { edited: string[]; git: string[] }) | undefined>(undefined);
  const working = useSignal(false);
  const status = session.status.value;

  /** One that succeeds is shown by its event. */
  async function reverse({ direction, turn }: Request, force: boolean): Promise<void> {
    const result = await store.backend[direction](session.id, force, turn);
    if (result.status === "edited") conflict.value = { direction, turn, edited: result.edited, git: result.git ?? [] };
    if (result.status === "nothing") session.transcript.note(`There is nothing to ${direction}.`);
    if (result.status === "running") session.transcript.note("That turn is still running. Wait for it or stop it.");
  }

  function button(direction: Request["direction"]) {
    async function onClick({ detail: clicks }: MouseEvent): Promise<void> {
      if (working.value || clicks > 1) return;
      working.value = true;
      await store.attempt(() => reverse({ direction, turn: status?.[`${direction}Turn`] }, false));
      working.value = false;
    }
    const { label } = WORDS[direction];
    return <IconButton icon={direction} label={label} disabled={status?.busy !== false} onClick={onClick} />;
  }

  const asked = conflict.value;
  return (
    <>
      {button("undo")}
      {button("redo")}
      {asked && (
        <FormDialog
          title={asked.edited.length > 0 ? "These files were edited since" : "The repository has changed since"}
          action={`${WORDS[asked.direction].action} anyway`}
          danger
          onSubmit={() => reverse(asked, true)}
          onClose={() => (conflict.value = undefined)}
        >
          <pre class="plain">{[...asked.edited.slice(0, MOST_LISTED), ...asked.git].map(shown).join("\n")}</pre>
          {asked.edited.length > MOST_LISTED && <p>and {asked.edited.length - MOST_LISTED} more</p>}
          <p>
            Going on replaces those edits. {WORDS[asked.direction].opposite} brings them back.
            {asked.git.length > 0 && " Your commits stay."}
          </p>
        </FormDialog>
      )}
    </>
  );
}
