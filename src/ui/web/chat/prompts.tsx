// What the agent asks of the user. A prompt never takes the focus, so that no key meant for the message answers it.
import { useSignal } from "@preact/signals";
import { h } from "preact";
import { useEffect } from "preact/hooks";
import type { Approval } from "#agent/dispatch/approver.ts";
import { offerOf, RERUN_WARNING, titleOf } from "#conversation/approval-words.ts";
import type { Prompt } from "#conversation/remote/backend.ts";
import { printable, shown } from "#text/printable.ts";
import { counted } from "../parts/counted.ts";
import { Exact } from "../parts/exact.tsx";
import { Icon } from "../parts/icon.tsx";
import type { StoredDraft } from "../state/draft.ts";
import { Counts, Diffs } from "./diffs.tsx";

/** A click this soon after a prompt appears was meant for what was there before. */
const IGNORE_CLICKS_MS = 400;

interface Props<Type, Reply> {
  prompt: Extract<Prompt, { type: Type }>;
  /** Keeps what is typed, since this component goes when another session is shown. */
  draft: StoredDraft;
  /** Resolves to whether it was taken. */
  reply(reply: Reply): Promise<boolean>;
}

/** `give` does nothing until the prompt has been up for a moment, or while an answer is on its way. */
function useReply<Reply>(reply: (reply: Reply) => Promise<boolean>) {
  const unready = useSignal(true);
  useEffect(() => {
    const timer = setTimeout(() => (unready.value = false), IGNORE_CLICKS_MS);
    return () => clearTimeout(timer);
  }, []);
  async function give(given: Reply): Promise<void> {
    if (unready.value) return;
    unready.value = true;
    unready.value = await reply(given);
  }
  const button = (words: string, given: Reply, kind = "") => (
    <button type="button" class={`button ${kind}`} aria-disabled={unready.value} onClick={() => give(given)}>
      {words}
    </button>
  );
  return { give, button, unready: unready.value };
}

/** The value and the handler of a prompt's text field. */
function fieldOf(draft: StoredDraft, id: string) {
  const { prompt, reply = "" } = draft.typed.value;
  return {
    value: prompt === id ? reply : "",
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      draft.type({ prompt: id, reply: currentTarget.value }),
  };
}

export function ApprovalPrompt({ prompt, draft, reply }: Props<"approval", Approval>) {
  const { kind, diffs, reasons, rule, origin, always } = prompt;
  const { give, button, unready } = useReply(reply);
  const note = fieldOf(draft, prompt.id);
  const title = shown(titleOf(prompt).en);
  function refuse(event: Event): void {
    event.preventDefault();
    void give({ answer: "no", note: note.value.trim() || undefined });
  }
  return (
    <section class={`prompt ${kind === "rerun" ? "risky" : ""}`} aria-label={title}>
      <header>
        <Icon name="shield" />
        <h3 class="grow">{title}</h3>
        {diffs && <span class="muted">{counted(diffs.length, "file")}</span>}
        {diffs && <Counts diffs={diffs} />}
      </header>
      <div class="prompt-body stack">
        {kind === "rerun" && <p class="notice bad">{RERUN_WARNING.en}</p>}
        {diffs ? <Diffs diffs={diffs} /> : <Arguments args={prompt.args} />}
        <div class="reasons muted">
          {reasons.map((reason) => h("p", null, shown(reason)))}
          {rule && rule !== "mode" && (
            <p>
              Rule <code>{shown(rule)}</code>
              {origin && `, from ${shown(origin)}`}
            </p>
          )}
        </div>
      </div>
      <footer>
        <div class="row">
          {button(diffs ? "Write changes" : "Allow once", { answer: "once" }, "primary")}
          {always.prefix && button(shown(offerOf(always.prefix).en), { answer: "prefix" })}
          {always.tool && button(shown(offerOf(always.tool).en), { answer: "tool" })}
        </div>
        <form class="row" onSubmit={refuse}>
          <input
            class="field grow"
            aria-label="Reason for refusing"
            placeholder="Or say what to do instead"
            {...note}
          />
          <button type="submit" class="button danger" aria-disabled={unready}>
            Refuse
          </button>
        </form>
      </footer>
    </section>
  );
}

/** A call's arguments in full, with the command first. */
function Arguments({ args }: { args: unknown }) {
  const fields = Object.entries(typeof args === "object" ? (args ?? {}) : { args })
    .filter(([, value]) => value !== undefined)
    .sort(([one], [other]) => Number(other === "command") - Number(one === "command"));
  if (fields.length === 0) return <p class="muted">No arguments</p>;
  return fields.map(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
    const lines = text.trimEnd().split("\n").length;
    return (
      <div key={name} class="argument">
        <span class="label">
          {shown(name)}
          {lines > 1 && ` (${counted(lines, "line")})`}
        </span>
        <pre>
          <Exact text={text} />
        </pre>
      </div>
    );
  });
}

export function QuestionPrompt({ prompt: { id, question, options }, draft, reply }: Props<"question", string>) {
  const { give, button, unready } = useReply(reply);
  const text = fieldOf(draft, id);
  function answer(event: Event): void {
    event.preventDefault();
    if (text.value.trim()) void give(text.value.trim());
  }
  return (
    <section class="prompt question" aria-label="A question for you">
      <header>
        <h3>A question for you</h3>
      </header>
      <div class="prompt-body stack">
        <p class="plain" dir="auto">
          {printable(question)}
        </p>
        {options.length > 0 && <div class="row">{options.map((option) => button(shown(option), option))}</div>}
      </div>
      <footer>
        <form class="row" onSubmit={answer}>
          <input
            class="field grow"
            aria-label="Your answer"
            placeholder={options.length > 0 ? "Or write your own answer" : "Your answer"}
            {...text}
          />
          <button type="submit" class="button primary" aria-disabled={unready || !text.value.trim()}>
            Answer
          </button>
        </form>
      </footer>
    </section>
  );
}
