import { useSignal } from "@preact/signals";
import { h } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Backend, Trial, TrialFinding } from "#conversation/remote/backend.ts";
import { messageOf } from "#guards/errors.ts";
import type { ApprovalMode } from "#guards/mode.ts";
import { printable, shown } from "#text/printable.ts";
import { ApprovalOptions } from "../parts/approval-options.tsx";
import { CopyButton } from "../parts/copy-button.tsx";
import { Exact } from "../parts/exact.tsx";
import { inputSlot, KIND_NAMES, KINDS, type PlaygroundInput, requestOf, typedSubject } from "./input.ts";

const PAUSE_MS = 80;
const TONES = { allow: "good", ask: "warn", warn: "warn", deny: "bad" };
const VERDICTS = { allow: "Allowed", ask: "Asks you first", deny: "Refused" };

export function Playground({ backend, scope }: { backend: Backend; scope: string }) {
  const slot = useMemo(() => inputSlot(scope), [scope]);
  const current = useSignal(useMemo(() => slot.read(), [slot]));
  const trial = useSignal<Trial | undefined>(undefined);
  const input = current.value;
  const subject = typedSubject(input);
  const kind = KINDS[input.kind];

  function change(change: Partial<PlaygroundInput>): void {
    current.value = { ...current.value, ...change };
    slot.write(current.value);
  }
  const setSubject = (text: string) => change({ subjects: { ...input.subjects, [input.kind]: text } });

  useEffect(() => {
    let isCurrent = true;
    const judge = async () => (subject.trim() ? backend.tryPolicy(requestOf(input)) : undefined);
    const timer = setTimeout(async () => {
      const result = await judge().catch((error) => ({ error: messageOf(error) }));
      if (isCurrent) trial.value = result;
    }, PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [input]);

  return (
    <div class="panel playground">
      <div class="intro">
        <h2>Policy playground</h2>
        <p class="muted">See what a policy says of a call. Nothing runs, and no session's policy changes.</p>
      </div>
      <section class="stack policy">
        <div class="row">
          <h3 class="grow">Policy</h3>
          <CopyButton text={input.policy} what="policy" />
        </div>
        <PolicyEditor
          text={input.policy}
          faultyLine={trial.value && "error" in trial.value ? trial.value.line : undefined}
          onInput={(policy) => change({ policy })}
        />
      </section>
      <section class="stack">
        <h3>Call</h3>
        <fieldset class="segments" aria-label="Kind of call">
          {KIND_NAMES.map((name) => (
            <button key={name} type="button" aria-pressed={name === input.kind} onClick={() => change({ kind: name })}>
              {KINDS[name].label}
            </button>
          ))}
        </fieldset>
        <textarea
          class="field mono"
          aria-label={kind.field}
          placeholder={kind.field}
          rows={2}
          autocapitalize="off"
          spellcheck={false}
          value={subject}
          onInput={({ currentTarget }) => setSubject(currentTarget.value)}
        />
        <div class="stack" role="status" aria-label="Verdict">
          <Outcome trial={trial.value} />
        </div>
        <div class="row">
          <label class="row">
            <span class="muted">Approval mode</span>
            <select
              class="field"
              value={input.approval}
              onChange={({ currentTarget }) => change({ approval: currentTarget.value as ApprovalMode })}
            >
              <ApprovalOptions />
            </select>
          </label>
          <label class="row muted">
            <input type="checkbox" checked={input.working} onChange={() => change({ working: !input.working })} />A todo
            is in progress
          </label>
        </div>
        <div class="row">
          <span class="muted">Try</span>
          {kind.examples.map((example) => (
            <button key={example} type="button" class="chip mono" onClick={() => setSubject(example)}>
              {example}
            </button>
          ))}
        </div>
      </section>
    </div>
  );
}

function Outcome({ trial }: { trial: Trial | undefined }) {
  if (!trial) return <p class="notice muted">Type a call to see its verdict.</p>;
  if ("error" in trial) {
    return <p class="notice bad">{printable(trial.line ? `Line ${trial.line}: ${trial.error}` : trial.error)}</p>;
  }
  const { decision, reason, rule, origin } = trial.verdict;
  const { findings } = trial;
  return (
    <>
      <div class={`verdict ${TONES[decision]}`}>
        <strong>{VERDICTS[decision]}</strong>
        <p>{printable(reason)}</p>
        <p class="time">
          Rule <code>{shown(rule)}</code>
          {origin && `, from ${shown(origin)}`}
        </p>
      </div>
      {findings.length > 0 &&
        h("ul", { class: "findings", "aria-label": "What it would do" }, findings.map(drawFinding))}
    </>
  );
}

function drawFinding({ decision, action, subject, rule, reason }: TrialFinding) {
  return (
    <li>
      <span class={`badge ${TONES[decision]}`}>{decision}</span>
      <div>
        <span class="muted">{shown(action)}</span>{" "}
        <code>
          <Exact text={subject} />
        </code>
        <p class="time">
          {shown(rule)}
          {reason && `: ${printable(reason)}`}
        </p>
      </div>
    </li>
  );
}

interface EditorProps {
  text: string;
  /** The line that an error names. */
  faultyLine?: number;
  onInput(text: string): void;
}

function PolicyEditor({ text, faultyLine, onInput }: EditorProps) {
  const gutter = useRef<HTMLDivElement>(null);
  const numbers = text
    .split("\n")
    .map((_, index) => h("div", { class: index + 1 === faultyLine ? "bad" : "" }, index + 1));
  return (
    <div class="editor mono">
      <div ref={gutter} class="gutter" aria-hidden="true">
        {numbers}
      </div>
      <textarea
        aria-label="Policy"
        aria-invalid={faultyLine !== undefined}
        wrap="off"
        autocapitalize="off"
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
        onScroll={({ currentTarget }) => gutter.current?.scrollTo(0, currentTarget.scrollTop)}
      />
    </div>
  );
}
