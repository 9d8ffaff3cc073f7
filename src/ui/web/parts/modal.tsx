import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "#guards/errors.ts";

interface Props {
  label: string;
  kind?: "dialog" | "drawer";
  onClose(): void;
  children: ComponentChildren;
}

/** Open for as long as it is mounted. The browser holds the focus inside, and gives it back. */
export function Modal({ label, kind = "dialog", onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the click is on the backdrop, and Escape does the same
    <dialog
      ref={dialog}
      class={`modal ${kind}`}
      aria-label={label}
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && onClose()}
    >
      {children}
    </dialog>
  );
}

interface FormProps {
  title: string;
  /** The words on its button. */
  action: string;
  danger?: boolean;
  /** The dialog stays, with the reason, if this rejects. */
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

export function FormDialog({ title, action, danger, onSubmit, onClose, children }: FormProps) {
  const failure = useSignal("");
  const working = useSignal(false);
  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    // It may stand inside another form.
    event.stopPropagation();
    if (working.value) return;
    working.value = true;
    try {
      await onSubmit();
      onClose();
    } catch (error) {
      failure.value = messageOf(error);
    }
    working.value = false;
  }
  return (
    <Modal label={title} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <h2>{title}</h2>
        {children}
        {failure.value && (
          <p class="notice bad" role="alert">
            {failure.value}
          </p>
        )}
        <div class="row end">
          <button type="button" class="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class={danger ? "button danger" : "button primary"} aria-disabled={working.value}>
            {action}
          </button>
        </div>
      </form>
    </Modal>
  );
}
