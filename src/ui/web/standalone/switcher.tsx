import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "#guards/errors.ts";
import { SCRATCH } from "#platform/browser/engine.ts";
import { Dialog } from "./messages.tsx";
import { NameForm } from "./name-form.tsx";
import type { Workspaces } from "./workspaces.ts";

interface Props {
  workspaces: Workspaces;
}

export function SwitcherButton({ workspaces, open }: Props & { open(): void }) {
  const id = workspaces.current.value?.id ?? SCRATCH;
  const name = workspaces.nameOf(id);
  return (
    <button
      type="button"
      class="button switcher"
      aria-haspopup="dialog"
      aria-label={`Workspace: ${name}`}
      onClick={open}
    >
      <span class={id === SCRATCH ? "clipped warn" : "clipped"}>{name}</span>
    </button>
  );
}

export function SwitcherDialog({ workspaces, close }: Props & { close(): void }) {
  const problem = useSignal("");
  const renaming = useSignal("");
  const busy = useRef(false);
  /** An action that gives true has opened a workspace. */
  const act = async (action: () => Promise<unknown>): Promise<void> => {
    if (busy.current) return;
    busy.current = true;
    problem.value = "";
    try {
      if ((await action()) === true) close();
      renaming.value = "";
    } catch (error) {
      problem.value = messageOf(error);
    } finally {
      busy.current = false;
    }
  };
  const rename = (id: string) => () => {
    renaming.value = id;
  };
  // Another tab may have changed the list.
  useLayoutEffect(() => void workspaces.refresh().catch(() => {}), [workspaces]);

  const opener = (id: string, note: string) => (
    <button
      type="button"
      class="workspace-name grow"
      aria-current={id === workspaces.current.value?.id}
      onClick={() => act(() => workspaces.open(id))}
    >
      <span class="clipped">{workspaces.nameOf(id)}</span>
      <small class="muted">{note}</small>
    </button>
  );
  return (
    <Dialog title="Workspaces" close={close}>
      <ul class="workspace-list">
        {workspaces.listed.value.map(({ id, name, created }) => (
          <li key={id}>
            {renaming.value === id ? (
              <NameForm
                label="New name"
                initial={name}
                verb="Rename"
                submit={(given) => act(() => workspaces.rename(id, given))}
                cancel={rename("")}
              />
            ) : (
              <>
                {opener(id, `Created ${new Date(created).toLocaleDateString()}`)}
                <button type="button" class="button quiet" aria-label={`Rename ${name}`} onClick={rename(id)}>
                  Rename
                </button>
                <button
                  type="button"
                  class="button quiet"
                  aria-label={`Delete ${name}`}
                  onClick={() => act(() => workspaces.remove(id))}
                >
                  Delete
                </button>
              </>
            )}
          </li>
        ))}
        <li>{opener(SCRATCH, "In memory, and gone after a reload")}</li>
      </ul>
      <NameForm label="Name of a new workspace" verb="Create" submit={(name) => act(() => workspaces.create(name))} />
      {problem.value && (
        <p class="notice bad" role="alert">
          {problem.value}
        </p>
      )}
      <div class="row dialog-buttons">
        <button type="button" class="button" onClick={close}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
