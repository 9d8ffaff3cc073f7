import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  label: string;
  initial?: string;
  verb: string;
  submit(name: string): void;
  /** For a form that was opened on demand, which then also takes the focus. */
  cancel?(): void;
}

export function NameForm({ label, initial = "", verb, submit, cancel }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const onDemand = cancel !== undefined;
  useLayoutEffect(() => {
    if (onDemand) input.current?.focus();
  }, [onDemand]);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    submit(input.current?.value.trim() ?? "");
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Escape" || !cancel) return;
    event.preventDefault();
    cancel();
  };
  return (
    <form class="name-form" onSubmit={onSubmit}>
      <input
        ref={input}
        class="field grow"
        aria-label={label}
        placeholder={label}
        defaultValue={initial}
        required
        autocapitalize="off"
        spellcheck={false}
        onKeyDown={onKeyDown}
      />
      <button type="submit" class="button primary">
        {verb}
      </button>
      {cancel && (
        <button type="button" class="button quiet" onClick={cancel}>
          Cancel
        </button>
      )}
    </form>
  );
}
