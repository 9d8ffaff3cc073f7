import type { ComponentChildren } from "preact";
import { printable } from "#text/printable.ts";
import { IconButton } from "../parts/icon.tsx";
import { Modal } from "../parts/modal.tsx";
import type { Messages } from "./messages.ts";

export function Dialog({ title, close, children }: { title: string; close(): void; children: ComponentChildren }) {
  return (
    <Modal label={title} onClose={close}>
      <div class="stack shell-dialog">
        <h2>{printable(title)}</h2>
        {children}
      </div>
    </Modal>
  );
}

export function Overlay({ messages }: { messages: Messages }) {
  const question = messages.question.value;
  return (
    <>
      <div class="shell-notices" aria-live="polite">
        {messages.notices.value.map((notice) => (
          <div key={notice.text} class={`notice ${notice.tone}`}>
            <span class="grow">{printable(notice.text)}</span>
            {notice.action && (
              <button type="button" class="button" onClick={notice.action.run}>
                {notice.action.label}
              </button>
            )}
            <IconButton icon="close" label="Dismiss" onClick={() => messages.dismiss(notice)} />
          </div>
        ))}
      </div>
      {question && (
        <Dialog key={question.title} title={question.title} close={() => question.settle()}>
          <p>{question.text}</p>
          {question.detail && <pre class="notice">{printable(question.detail)}</pre>}
          <div class="row dialog-buttons">
            <button type="button" class="button" autofocus onClick={() => question.settle()}>
              Cancel
            </button>
            {question.choices.map((choice, at, { length }) => (
              <button
                key={choice}
                type="button"
                class={at === length - 1 ? "button danger" : "button"}
                onClick={() => question.settle(choice)}
              >
                {choice}
              </button>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
