import { useSignal } from "@preact/signals";
import { h, type VNode } from "preact";
import type { DoneEvent } from "#agent/events.ts";
import type { Item, StreamItem } from "#conversation/transcript/items.ts";
import { outcomeLine, turnOutcome } from "#conversation/transcript/wording.ts";
import { printable, shown } from "#text/printable.ts";
import { counted } from "../parts/counted.ts";
import { Excerpt } from "../parts/excerpt.tsx";
import { Markdown } from "./markdown.tsx";
import { ProgramCard, toneClass } from "./program-card.tsx";
import type { SignalTranscript } from "./signal-transcript.ts";

const MOST_NAMES = 12;

export function ItemView({ item, transcript }: { item: Item; transcript: SignalTranscript }): VNode {
  const revision = transcript.watch(item);
  switch (item.kind) {
    case "message":
      return (
        <div class="message">
          <span class={item.steering ? "label" : "unseen"}>{item.steering ? "Steering" : "You said:"}</span>
          <Excerpt text={item.text} lines={14}>
            {(text) => (
              <p class="plain" dir="auto">
                {printable(text)}
              </p>
            )}
          </Excerpt>
          {item.images.map((name) => h("span", { class: "chip" }, `Image: ${shown(name)}`))}
        </div>
      );
    case "reply":
      return <Markdown text={item.text} isWhole={!item.running} />;
    case "thought":
      return <Thought text={item.text} running={item.running} />;
    case "program":
    case "check":
    case "command":
      return <ProgramCard card={item} revision={revision} />;
    case "note":
      return <p class={`notice ${toneClass(item.tone)}`}>{printable(item.text.en)}</p>;
    case "end":
      return <TurnEnd done={item.done} />;
    case "activity":
      return (
        <p class="row muted activity">
          <span class="spinner" /> {item.text.en}
        </p>
      );
  }
}

function Thought({ text, running }: Pick<StreamItem, "text" | "running">) {
  const open = useSignal(false);
  if (!running && !text.trim()) return null;
  return (
    <details class="thought" onToggle={({ currentTarget }) => (open.value = currentTarget.open)}>
      <summary>
        {running && <span class="spinner" />}
        <span>{running ? "Thinking" : "Thought"}</span>
        {!open.value && <i class="grow clipped">{printable(text.slice(0, 200))}</i>}
      </summary>
      {open.value && (
        <p class="plain" dir="auto">
          {printable(text.trim())}
        </p>
      )}
    </details>
  );
}

function TurnEnd({ done }: { done: DoneEvent }) {
  const { changed } = done;
  const outcome = turnOutcome(done);
  if (!outcome && changed.length === 0) return null;
  return (
    <div class="stack">
      {changed.length > 0 && (
        <p class="row changed">
          <span class="muted">Changed {counted(changed.length, "file")}</span>
          {changed.slice(0, MOST_NAMES).map((path) => h("code", { class: "chip" }, shown(path)))}
          {changed.length > MOST_NAMES && <span class="muted">and {changed.length - MOST_NAMES} more</span>}
        </p>
      )}
      {outcome && <p class={`notice ${outcome.tone}`}>{printable(outcomeLine(outcome))}</p>}
    </div>
  );
}
