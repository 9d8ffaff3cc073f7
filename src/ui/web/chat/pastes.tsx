// Long pasted texts. The message holds a marker for each, so that the field stays small enough to write in.
import { h } from "preact";
import { printable } from "#text/printable.ts";
import { IconButton } from "../parts/icon.tsx";
import type { StoredDraft } from "../state/draft.ts";

const MOST_LINES = 15;
const MOST_CHARACTERS = 1500;
const PREVIEW_CHARACTERS = 5000;

/** A short text is left to the browser. */
export function foldPaste(event: ClipboardEvent, field: HTMLTextAreaElement, draft: StoredDraft): void {
  const text = event.clipboardData?.getData("text/plain").replace(/\r\n?/g, "\n") ?? "";
  if (event.defaultPrevented || (text.length <= MOST_CHARACTERS && text.split("\n").length <= MOST_LINES)) return;
  event.preventDefault();
  const marker = draft.keepPaste(text);
  // The browser's own undo takes back only what was put in by this call.
  if (!document.execCommand("insertText", false, marker))
    field.setRangeText(marker, field.selectionStart, field.selectionEnd, "end");
  draft.type({ text: field.value });
}

export function Pastes({ draft }: { draft: StoredDraft }) {
  const { text } = draft.typed.value;
  const rows = draft.pastes.map(([marker, pasted]) => (
    <li>
      <details class="grow">
        <summary>{marker.slice(1, -1)}</summary>
        <pre>{printable(pasted.slice(0, PREVIEW_CHARACTERS)) + (pasted.length > PREVIEW_CHARACTERS ? "…" : "")}</pre>
      </details>
      <button
        type="button"
        class="button quiet"
        onClick={() => draft.type({ text: text.replace(marker, () => pasted) })}
      >
        Unfold
      </button>
      <IconButton
        icon="close"
        label={`Remove ${marker}`}
        onClick={() => draft.type({ text: text.replace(marker, "") })}
      />
    </li>
  ));
  return rows.length > 0 ? h("ul", { class: "pastes", "aria-label": "Pasted texts" }, rows) : null;
}
