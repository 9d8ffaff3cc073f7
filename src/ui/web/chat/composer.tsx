import { useSignal } from "@preact/signals";
import { h, type RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { YOLO_QUESTION } from "#conversation/approval-words.ts";
import type { CommandResult } from "#conversation/commands/result.ts";
import type { Draft } from "#conversation/conversation.ts";
import type { SessionChange } from "#conversation/remote/backend.ts";
import type { ApprovalMode } from "#guards/mode.ts";
import { type Image, MOST_IMAGES } from "#log/entry.ts";
import { shown } from "#text/printable.ts";
import { useCommandMenu } from "../commands/menu.tsx";
import { ResultPanel } from "../commands/result-panel.tsx";
import { runTabCommand, TAB_COMMANDS } from "../commands/tab-commands.ts";
import { ApprovalOptions } from "../parts/approval-options.tsx";
import { IconButton } from "../parts/icon.tsx";
import { FormDialog } from "../parts/modal.tsx";
import { imageOfFile } from "../state/images.ts";
import type { OpenSession } from "../state/open-session.ts";
import type { TabStore } from "../state/tab-store.ts";
import { foldPaste, Pastes } from "./pastes.tsx";

const TOO_MANY_IMAGES = `A message takes ${MOST_IMAGES} images. Send the rest in the next one.`;

/** On a touch screen, the focus raises a keyboard over the page, and that keyboard has no Shift+Enter. */
export function isTouchScreen(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}

interface Props {
  store: TabStore;
  session: OpenSession;
  field: RefObject<HTMLTextAreaElement | null>;
}

export function Composer({ store, session, field }: Props) {
  const { id, draft } = session;
  const { text, check } = draft.typed.value;
  const images = draft.images.value;
  const busy = session.status.value?.busy === true;
  const sending = useSignal(false);
  const last = useSignal<{ line: string; result: CommandResult } | undefined>(undefined);
  const picker = useRef<HTMLInputElement>(null);

  useLayoutEffect(() => {
    const style = field.current?.style;
    style?.setProperty("height", "auto");
    if (field.current?.scrollHeight) style?.setProperty("height", `${field.current.scrollHeight}px`);
  }, [text]);

  async function deliver(message: Draft, steering = false): Promise<void> {
    if ((message.images?.length ?? 0) > MOST_IMAGES) throw new Error(TOO_MANY_IMAGES);
    // A check makes the text a goal.
    if (!message.text.trim() && check?.trim()) throw new Error("Say what to do with the image, and send it again.");
    await (steering ? store.backend.steer(id, message.text) : store.backend.send(id, message));
  }

  /** Sends the draft or, in its place, a command that was picked. What was not used stays in the draft. */
  async function submit(steering: boolean, picked?: string): Promise<void> {
    const typed = draft.value;
    const line = picked ?? typed.text;
    if (sending.value || !(line.trim() || typed.images)) return;
    sending.value = true;
    await store.attempt(async () => {
      const result: CommandResult = line.startsWith("/")
        ? (yoloQuestion(line, session.status.value?.approval) ??
          (await runTabCommand(line, store)) ??
          (await store.backend.runCommand(id, draft.unfolded(line))))
        : { type: "send", draft: { text: draft.unfolded(line) } };
      const used: Draft = { text: picked ? "" : line };
      if (result.type === "send") {
        const steers = steering || result.steering;
        if (!steers) Object.assign(used, typed, { text: used.text });
        await deliver({ ...used, ...result.draft }, steers);
      }
      if (result.type !== "error") draft.remove(used);
      if (result.type === "text" && result.typed) draft.takeBack([{ text: result.typed }]);
      if (result.type === "text" && result.session) store.open(result.session);
      const isSilent = result.type === "none" || (result.type === "send" && !result.text);
      last.value = isSilent ? undefined : { line, result };
      void store.refresh();
    });
    sending.value = false;
  }

  function closeResult(): void {
    last.value = undefined;
    if (!isTouchScreen()) field.current?.focus();
  }

  function run(line: string): void {
    closeResult();
    void submit(false, line);
  }

  const menu = useCommandMenu({
    text,
    list: async () => [...(await store.backend.listCommands(id)), ...TAB_COMMANDS],
    complete: (text) => draft.type({ text }),
    run(line) {
      draft.type({ text: "" });
      run(line);
    },
  });

  const stop = () => store.attempt(async () => draft.takeBack(await store.backend.cancel(id)));

  function attach(files: readonly File[]): Promise<boolean> {
    return store.attempt(async () => {
      const errors: unknown[] = [];
      for (const file of files) {
        if (draft.images.value.length >= MOST_IMAGES) throw new Error(TOO_MANY_IMAGES);
        const image = await imageOfFile(file).catch((error) => void errors.push(error));
        if (image) draft.setImages([...draft.images.value, image]);
      }
      if (errors.length > 0) throw errors[0];
    });
  }

  function takeFiles(event: Event, data: DataTransfer | null): void {
    if (!data?.files.length) return;
    // Office programs put a picture of the copied text beside the text itself.
    if (event.type === "paste" && data.types.includes("text/rtf") && data.getData("text/plain")) return;
    event.preventDefault();
    void attach([...data.files]);
  }

  function onKeyDown(event: KeyboardEvent): void {
    // Safari ends a composition before its Enter arrives, and marks that key with 229.
    if (event.isComposing || event.keyCode === 229) return;
    if (menu.takeKey(event)) {
      event.preventDefault();
      return;
    }
    if (event.key === "Escape" && last.value) closeResult();
    else if (event.key === "Escape" && busy) void stop();
    const command = event.ctrlKey || event.metaKey;
    if (event.key !== "Enter" || event.shiftKey || (isTouchScreen() && !command)) return;
    event.preventDefault();
    void submit(busy && command);
  }

  function thumbnail(image: Image) {
    const name = shown(image.name);
    const remove = () => draft.setImages(draft.images.value.filter((other) => other !== image));
    return (
      <li>
        <img src={`data:${image.mediaType};base64,${image.data}`} alt={name} />
        <IconButton icon="close" label={`Remove ${name}`} onClick={remove} />
      </li>
    );
  }

  const form = (
    <form
      class="composer"
      onSubmit={(event) => {
        event.preventDefault();
        void submit(false);
      }}
      onDragOver={(event) => event.dataTransfer?.types.includes("Files") && event.preventDefault()}
      onDrop={(event) => takeFiles(event, event.dataTransfer)}
    >
      {images.length > 0 && h("ul", { class: "thumbnails", "aria-label": "Attached images" }, images.map(thumbnail))}
      <Pastes draft={draft} />
      <textarea
        ref={field}
        aria-label="Message"
        {...menu.attributes}
        placeholder={busy ? "Queue a message, or steer this turn" : "Describe a task, or type / for commands"}
        dir="auto"
        rows={1}
        value={text}
        onInput={({ currentTarget }) => draft.type({ text: currentTarget.value })}
        onKeyDown={onKeyDown}
        onPaste={(event) => {
          takeFiles(event, event.clipboardData);
          foldPaste(event, event.currentTarget, draft);
        }}
      />
      {check !== undefined && (
        <label class="check">
          <span class="label">Done when this passes</span>
          <input
            class="field mono grow"
            placeholder="npm test"
            autocapitalize="off"
            spellcheck={false}
            value={check}
            onInput={({ currentTarget }) => draft.type({ check: currentTarget.value })}
          />
        </label>
      )}
      {draft.unsaved.value && <p class="notice warn">The browser would not store this draft, so a reload loses it.</p>}
      <div class="tools">
        <input
          ref={picker}
          type="file"
          accept="image/png,image/jpeg,image/gif,image/webp"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            void attach([...(currentTarget.files ?? [])]);
            currentTarget.value = "";
          }}
        />
        <IconButton icon="attach" label="Attach images" onClick={() => picker.current?.click()} />
        {session.status.value?.sandbox && (
          <IconButton
            icon="goal"
            label="Add a check that proves the task done"
            pressed={check !== undefined}
            onClick={() => draft.type({ check: check === undefined ? "" : undefined })}
          />
        )}
        <Modes store={store} session={session} />
        <span class="actions">
          {busy && text.trim() && (
            <button
              type="button"
              class="button"
              title="Reaches the model at its next step"
              onClick={() => submit(true)}
            >
              Steer
            </button>
          )}
          {(!busy || !draft.isEmpty) && (
            <button type="submit" class="button primary" aria-disabled={draft.isEmpty || sending.value}>
              {busy ? "Queue" : "Send"}
            </button>
          )}
          {/* It takes the place of Send, so the second half of a double click is not meant for it. */}
          {busy && (
            <button type="button" class="button danger" onClick={({ detail }) => detail < 2 && stop()}>
              Stop
            </button>
          )}
        </span>
      </div>
    </form>
  );
  return (
    <>
      {last.value && !menu.view && <ResultPanel {...last.value} run={run} close={closeResult} />}
      {menu.view}
      {form}
    </>
  );
}

/** Both controls show what the session says is in force, and never what was only asked for. */
function Modes({ store, session }: { store: TabStore; session: OpenSession }) {
  const confirming = useSignal(false);
  const status = session.status.value;
  if (!status) return null;
  const { planning, approval } = status;
  const change = (change: SessionChange) => store.attempt(() => store.backend.changeSession(session.id, change));
  return (
    <>
      <button
        type="button"
        class="button quiet"
        title="In Plan mode the agent reads and runs tests, and changes nothing"
        aria-pressed={planning}
        onClick={() => change({ planning: !planning })}
      >
        Plan
      </button>
      <select
        class={`button quiet mode ${approval}`}
        aria-label="Approval mode"
        title="Approval mode"
        value={approval}
        onChange={async ({ currentTarget }) => {
          const mode = currentTarget.value as ApprovalMode;
          confirming.value = mode === "yolo";
          if (mode === "yolo" || !(await change({ approval: mode }))) currentTarget.value = approval;
        }}
      >
        <ApprovalOptions />
      </select>
      {confirming.value && (
        <FormDialog
          title="Approval mode"
          action="Turn on yolo"
          danger
          onSubmit={() => store.backend.changeSession(session.id, { approval: "yolo" })}
          onClose={() => (confirming.value = false)}
        >
          <p>{YOLO_QUESTION.en}</p>
        </FormDialog>
      )}
    </>
  );
}

/** The server turns yolo on unasked, since its callers may be programs. A person who types it is asked first. */
function yoloQuestion(line: string, approval: string | undefined): CommandResult | undefined {
  if (approval === "yolo" || !/^\/((approval|mode)\s+)?yolo$/i.test(line.trim())) return undefined;
  return { type: "confirm", question: YOLO_QUESTION.en, line: "/yolo --force", declined: "" };
}
