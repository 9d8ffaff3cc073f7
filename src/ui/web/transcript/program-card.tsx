import { useSignal } from "@preact/signals";
import { createContext, h } from "preact";
import { useContext } from "preact/hooks";
import type { ResultEvent, SubagentEvent } from "#agent/events.ts";
import type { CallRow, Calls } from "#conversation/transcript/calls.ts";
import {
  ATTEMPT_STATES,
  type CardItem,
  leadsWithCode,
  type Subagent,
  type Tone,
} from "#conversation/transcript/items.ts";
import { type OutputTail, withDataDescribed } from "#conversation/transcript/output.ts";
import { cardOutcome } from "#conversation/transcript/wording.ts";
import { subjectOf } from "#text/call-summary.ts";
import { duration, spending } from "#text/figures.ts";
import { plainOutput, printable, shown } from "#text/printable.ts";
import { Counts, Diffs } from "../chat/diffs.tsx";
import { Code } from "../parts/code.tsx";
import { counted } from "../parts/counted.ts";
import { Excerpt } from "../parts/excerpt.tsx";
import { Icon } from "../parts/icon.tsx";

const FOLDED_CALLS = 6;
const FOLDED_LINES = 5;
const CALL_TONES = { ok: "good", failed: "bad", refused: "warn" } satisfies Record<CallRow["outcome"], Tone>;
const SUBAGENT_STATES = {
  running: ["Running", "plain"],
  ok: ["Done", "good"],
  error: ["Failed", "bad"],
  interrupted: ["Stopped", "warn"],
} satisfies Record<SubagentEvent["status"], [string, Tone]>;

/** `card` changes in place, so `revision` is what draws it again. */
export function ProgramCard({ card, revision }: { card: CardItem; revision: number }) {
  const { ending, code, calls, changes } = card;
  const outcome = cardOutcome(card);
  const title = shown(card.title.en.slice(0, 300));
  return (
    <article class="card" aria-label={`Program: ${title}`}>
      <header>
        {ending ? <Icon name="prompt" /> : <span class="spinner" />}
        <h3 class="grow">{title}</h3>
        {changes && !changes.unlisted && <Counts diffs={changes.diffs} />}
        {ending?.type === "result" && <span class="time">{duration(ending.ms)}</span>}
        <span class={`badge ${toneClass(outcome.tone)}`}>{shown(outcome.title.en)}</span>
      </header>
      {changes && (
        <div class="changes">
          <Diffs diffs={changes.diffs} folded />
          {changes.unlisted > 0 && <p class="muted">And {counted(changes.unlisted, "more file")}.</p>}
        </div>
      )}
      <CallList calls={calls} revision={revision} />
      {[...card.subagents.values()].map((subagent) => (
        <SubagentRow key={subagent.id} subagent={subagent} revision={revision} />
      ))}
      {card.notices.map((text) => h("p", { class: "notice warn" }, printable(text.en)))}
      {ending?.type === "result" && <Result result={ending} card={card} />}
      {card.kind === "program" && code.trim() && <Source code={code} opened={leadsWithCode(card)} />}
    </article>
  );
}

/** Stops one of the shown session's subagents. */
export const StopSubagent = createContext<((id: number) => void) | undefined>(undefined);

function SubagentRow({ subagent, revision }: { subagent: Subagent; revision: number }) {
  const { id, agent, description, status, error, calls, attempt, usage } = subagent;
  const stop = useContext(StopSubagent);
  const [words, tone] =
    attempt && (status === "ok" || status === "running" || attempt.state === "merged")
      ? ATTEMPT_STATES[attempt.state]
      : [];
  const [state, stateTone] = words && tone ? [words.en, tone] : SUBAGENT_STATES[status];
  return (
    <details class="subagent">
      <summary>
        <span class={`badge ${toneClass(stateTone)}`}>{state}</span>
        <code class="tool">{attempt ? `#${id}` : shown(agent)}</code>
        <span class="grow clipped">{shown(description)}</span>
        {calls.refused > 0 && <span class="time warn">{calls.refused} refused</span>}
        {!!attempt?.diffs?.length && <Counts diffs={attempt.diffs} />}
        <span class="time">{attempt && usage ? spending(usage) : counted(calls.count, "call")}</span>
        {status === "running" && stop && (
          <button type="button" class="link" aria-label={`Stop subagent ${id}`} onClick={() => stop(id)}>
            Stop
          </button>
        )}
      </summary>
      {error && <p class="notice bad">{printable(error)}</p>}
      {!!attempt?.diffs?.length && (
        <div class="changes">
          <Diffs diffs={attempt.diffs} folded />
          {!!attempt.unlisted && <p class="muted">And {counted(attempt.unlisted, "more file")}.</p>}
        </div>
      )}
      <CallList calls={calls} revision={revision} />
    </details>
  );
}

function Source({ code, opened }: { code: string; opened: boolean }) {
  const toggled = useSignal<boolean | undefined>(undefined);
  const open = toggled.value ?? opened;
  const text = code.replace(/^\s*\n/, "").trimEnd();
  return (
    <details class="source" open={open} onToggle={({ currentTarget }) => (toggled.value = currentTarget.open)}>
      <summary>
        <span class="label grow">Code</span>
        <span class="time">{counted(text.split("\n").length, "line")}</span>
      </summary>
      {open && (
        <Excerpt text={text} lines={40}>
          {(text) => <Code text={printable(text)} language="typescript" />}
        </Excerpt>
      )}
    </details>
  );
}

export function toneClass(tone: Tone): string {
  return tone === "plain" ? "muted" : tone;
}

function CallList({ calls: { rows, count, output, running } }: { calls: Calls; revision: number }) {
  const open = useSignal(false);
  if (count === 0 && !output && running.length === 0) return null;
  const failures = rows.filter(({ outcome }) => outcome !== "ok").slice(0, FOLDED_CALLS);
  const folded = rows.filter((row, index) => index < FOLDED_CALLS || failures.includes(row));
  return (
    <div class="calls">
      <ul aria-label="Calls">
        {(open.value ? rows : folded).map((row) => (
          <Call key={row.number} row={row} />
        ))}
      </ul>
      {open.value && count > rows.length && (
        <p class="muted">{counted(count - rows.length, "more call")} are in the session's log.</p>
      )}
      {count > folded.length && (
        <button type="button" class="link" aria-expanded={open.value} onClick={() => (open.value = !open.value)}>
          {open.value ? "Show fewer calls" : `Show ${counted(count - folded.length, "more call")}`}
        </button>
      )}
      {running.map(({ args }) =>
        h("p", { class: "running" }, <span class="spinner" />, <code>$ {shown(subjectOf(args))}</code>),
      )}
      {output && <Output text={tailOf(output)} tail />}
    </div>
  );
}

function Call({ row }: { row: CallRow }) {
  const { outcome, tool, exitCode, rule, origin, reason, error, output } = row;
  // Nothing is written until the user has seen the diff.
  const staged = row.staged && outcome === "ok";
  const subject = shown(row.subject.trim());
  return (
    <li>
      <details open={outcome === "refused"}>
        <summary>
          <span class={`badge ${staged ? "muted" : CALL_TONES[outcome]}`}>
            {exitCode ? `exit ${exitCode}` : staged ? "staged" : outcome === "ok" ? "allowed" : outcome}
          </span>
          <code class="tool">{shown(tool)}</code>
          <code class="subject grow">{subject}</code>
          <span class="time">{duration(row.ms)}</span>
        </summary>
        <p class="ruling">
          {printable(reason)}{" "}
          <span class="muted">
            Rule <code>{shown(rule)}</code>
            {origin && `, from ${shown(origin)}`}
          </span>
        </p>
      </details>
      {outcome === "failed" && error && <Output text={error} tone="bad" />}
      {output && <Output text={tailOf(output)} tail />}
    </li>
  );
}

function tailOf(output: OutputTail): string {
  const { text, skippedLines } = output.read();
  return skippedLines === undefined ? text : `[… ${counted(skippedLines, "earlier line")} not kept]\n…${text}`;
}

function Output({ text, tail, tone = "" }: { text: string; tail?: boolean; tone?: string }) {
  return (
    <Excerpt text={text} lines={FOLDED_LINES} tail={tail}>
      {(text) => <pre class={`output ${tone}`}>{plainOutput(text)}</pre>}
    </Excerpt>
  );
}

function Result({ result: { output, value, error }, card }: { result: ResultEvent; card: CardItem }) {
  const returned = typeof value === "string" ? value : value == null ? "" : JSON.stringify(value, undefined, 2);
  const isExplained = error && card.calls.explains(error.message);
  const source = error?.line && card.code.split("\n")[error.line - 1];
  const failure =
    error?.kind === "aborted" || isExplained ? [] : [error?.message, source && `Line ${error.line}: ${source.trim()}`];
  const parts: [string, string][] = [
    ["Output", card.kind === "command" ? "" : output],
    ["Returned", returned],
    ["Error", failure.filter(Boolean).join("\n")],
  ];
  return parts.map(([label, text]) =>
    text.trim() && label === "Returned" && typeof value === "object" && text.split("\n").length > FOLDED_LINES + 1 ? (
      <details key={label} class="source">
        <summary>
          <span class="label">{label}</span>
          <span class="grow clipped muted">{shown(withDataDescribed(JSON.stringify(value), 0, ({ en }) => en))}</span>
        </summary>
        <Code text={printable(text)} language="json" />
      </details>
    ) : (
      text.trim() && (
        <div key={label} class="result">
          <span class="label">{label}</span>
          <Output text={text} tone={label === "Error" ? "bad" : ""} />
        </div>
      )
    ),
  );
}
