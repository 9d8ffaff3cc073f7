import { h } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { titleOf } from "#conversation/approval-words.ts";
import type { Status } from "#conversation/conversation.ts";
import { jobCountWords } from "#conversation/job-actions.ts";
import { serverWords } from "#conversation/server-words.ts";
import { outcomeLine, turnOutcome } from "#conversation/transcript/wording.ts";
import { costFigure, tokenCount } from "#text/figures.ts";
import { printable, shortened, shown } from "#text/printable.ts";
import { Icon } from "../parts/icon.tsx";
import type { OpenSession } from "../state/open-session.ts";
import type { TabStore } from "../state/tab-store.ts";
import { StopSubagent } from "../transcript/program-card.tsx";
import { TranscriptView } from "../transcript/transcript-view.tsx";
import { Composer, isTouchScreen } from "./composer.tsx";
import { GoalBar } from "./goal-bar.tsx";
import { NextAction } from "./next-action.tsx";
import { ApprovalPrompt, QuestionPrompt } from "./prompts.tsx";

const NEARLY_FULL = 0.8;
const LONGEST_ANNOUNCED = 600;

export function SessionView({ store, session }: { store: TabStore; session: OpenSession }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const { id, transcript } = session;
  const status = session.status.value;
  const [prompt] = session.prompts.value;
  const failure = !store.outage.value && session.failure.value;

  function focus(): void {
    if (!isTouchScreen()) field.current?.focus();
  }
  useEffect(focus, []);

  async function reply(send: () => Promise<void>): Promise<boolean> {
    focus();
    return store.attempt(send);
  }

  const stopSubagent = (number: number) =>
    store.attempt(async () => {
      const result = await store.backend.runCommand(id, `/agents stop ${number}`);
      if (result.type === "error") throw new Error(result.text);
    });
  const takeBack = () => store.attempt(async () => session.draft.takeBack(await store.backend.cancel(id)));

  return (
    <>
      <GoalBar store={store} session={session} />
      <StopSubagent.Provider value={stopSubagent}>
        <TranscriptView transcript={transcript}>
          {status ? <Welcome status={status} /> : !failure && <p class="muted welcome">Opening the session…</p>}
        </TranscriptView>
      </StopSubagent.Provider>
      <div class="column dock">
        {failure && (
          <div class="notice bad row" role="alert">
            <span class="grow">{printable(failure)}</span>
            <button type="button" class="button" onClick={() => store.retry()}>
              Try again
            </button>
          </div>
        )}
        {status && status.waiting.length > 0 && <Waiting status={status} takeBack={takeBack} />}
        {prompt?.type === "approval" && (
          <ApprovalPrompt
            key={prompt.id}
            prompt={prompt}
            draft={session.draft}
            reply={(approval) => reply(() => store.backend.approve(id, prompt.id, approval))}
          />
        )}
        {prompt?.type === "question" && (
          <QuestionPrompt
            key={prompt.id}
            prompt={prompt}
            draft={session.draft}
            reply={(text) => reply(() => store.backend.answer(id, prompt.id, text))}
          />
        )}
        {status && !prompt && <NextAction store={store} status={status} />}
        <Composer store={store} session={session} field={field} />
        <p class="facts">{status && <StatusLine status={status} />}</p>
      </div>
      <Announcer session={session} />
    </>
  );
}

/** After a restart or a failed turn, messages wait although nothing runs. */
function Waiting({ status: { waiting, busy }, takeBack }: { status: Status; takeBack(): void }) {
  return (
    <>
      <ul class="waiting" aria-label="Waiting messages">
        {waiting.map((text) =>
          h("li", null, <span class="badge">waiting</span>, <span class="clipped">{shortened(text, 200)}</span>),
        )}
      </ul>
      {!busy && (
        <p class="row muted">
          Sent after your next message.
          <button type="button" class="link" onClick={takeBack}>
            Move to the message field
          </button>
        </p>
      )}
    </>
  );
}

function Welcome({ status: { workspace, planning } }: { status: Status }) {
  return (
    <div class="welcome">
      <span class="logo">
        <Icon name="prompt" />
      </span>
      <h2>{planning ? "What shall we plan?" : "What shall we work on?"}</h2>
      <p class="muted">The agent writes small programs, and your policy judges every call that they make.</p>
      <code class="chip">{shown(workspace)}</code>
    </div>
  );
}

function StatusLine({ status: { model, presets, sandbox, servers = [], jobs, context, usage } }: { status: Status }) {
  const share = context.window ? context.used / context.window : undefined;
  return (
    <>
      <span class="clipped">{shown(model)}</span>
      {presets.length > 0 && <span class="clipped">{shown(presets.join(" + "))}</span>}
      {sandbox && (
        <span class={sandbox === "none" ? "warn" : ""}>{sandbox === "none" ? "no OS" : sandbox} sandbox</span>
      )}
      {jobs && (
        <span title={shown(jobs.map(({ command }) => command).join(", "))}>{jobCountWords(jobs.length).en}</span>
      )}
      {servers.map((server) =>
        server.taken ? (
          <span key={server.port} class="warn">
            {serverWords(server).en}
          </span>
        ) : (
          <a key={server.port} href={`http://localhost:${server.port}/`} target="_blank" rel="noreferrer">
            {serverWords(server).en}
          </a>
        ),
      )}
      <span class={`use ${share && share >= NEARLY_FULL ? "warn" : ""}`}>
        context {share === undefined ? tokenCount(context.used) : `${Math.round(100 * share)}%`}
      </span>
      {usage.input > 0 && (
        <span class="wide">
          {tokenCount(usage.input)} in, {tokenCount(usage.output)} out
        </span>
      )}
      {usage.input > 0 && (
        <span class={usage.cost === undefined ? "wide" : ""}>{costFigure(usage) ?? "cost unknown"}</span>
      )}
    </>
  );
}

/** Tells a screen reader of prompts and of a turn's end, but not of every piece that streams. */
function Announcer({ session: { prompts, status, ended } }: { session: OpenSession }) {
  const [prompt] = prompts.value;
  const done = ended.value;
  const outcome = done && turnOutcome(done);
  let words = "";
  if (prompt) words = `Waiting for you: ${prompt.type === "approval" ? titleOf(prompt).en : prompt.question}`;
  else if (status.value?.busy) words = "Working";
  else if (done) words = `The turn has ended. ${outcome ? outcomeLine(outcome) : ""} ${done.text}`;
  return (
    <p class="unseen" role="status">
      {shortened(words, LONGEST_ANNOUNCED)}
    </p>
  );
}
