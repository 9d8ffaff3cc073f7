import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { messageOf } from "#guards/errors.ts";

interface Props {
  title: string;
  /** Shown until the first change. */
  problem?: string;
  /** Throws what is wrong. */
  save(): void;
  children: ComponentChildren;
}

export function SettingsForm({ title, problem, save, children }: Props) {
  const outcome = useSignal<{ saved: boolean; text: string } | undefined>(
    problem ? { saved: false, text: problem } : undefined,
  );
  const submit = (event: Event): void => {
    event.preventDefault();
    try {
      save();
      outcome.value = { saved: true, text: "Saved. It applies from the next turn." };
    } catch (error) {
      outcome.value = { saved: false, text: messageOf(error) };
    }
  };
  const clear = (): void => {
    outcome.value = undefined;
  };
  return (
    <form class="box stack settings-form" aria-label={title} onSubmit={submit} onInput={clear}>
      <h2>{title}</h2>
      {children}
      {outcome.value?.saved === false && (
        <p class="notice bad" role="alert">
          {outcome.value.text}
        </p>
      )}
      <div class="row">
        <button type="submit" class="button primary">
          Save
        </button>
        <span class="good" role="status">
          {outcome.value?.saved && outcome.value.text}
        </span>
      </div>
    </form>
  );
}

interface CheckboxProps {
  label: string;
  hint?: string;
  checked: boolean;
  change(checked: boolean): void;
}

export function Checkbox({ label, hint, checked, change }: CheckboxProps) {
  return (
    <label class="tick">
      <input type="checkbox" checked={checked} onInput={(event) => change(event.currentTarget.checked)} />
      <span>
        {label}
        <small class="muted">{hint}</small>
      </span>
    </label>
  );
}
