import { useSignal } from "@preact/signals";

const SHOWN_MS = 1500;

export function CopyButton({ text, what }: { text: string; what: string }) {
  const outcome = useSignal<string | undefined>(undefined);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      outcome.value = "Copied";
    } catch {
      outcome.value = "Not allowed: select it to copy";
    }
    setTimeout(() => {
      outcome.value = undefined;
    }, SHOWN_MS);
  }
  return (
    <button type="button" class="link" aria-label={outcome.value ?? `Copy the ${what}`} onClick={copy}>
      {outcome.value ?? "Copy"}
    </button>
  );
}
