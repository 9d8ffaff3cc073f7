import { useSignal } from "@preact/signals";
import { h } from "preact";
import { restsUnchecked, todosShown } from "#conversation/transcript/todos.ts";
import { printable, shortened, shown } from "#text/printable.ts";
import { Icon } from "../parts/icon.tsx";
import { FormDialog } from "../parts/modal.tsx";
import type { OpenSession } from "../state/open-session.ts";
import type { TabStore } from "../state/tab-store.ts";

const PHASES = {
  active: ["active", "accent"],
  paused: ["paused", "muted"],
  blocked: ["blocked", "warn"],
  complete: ["claimed", "warn"],
  proven: ["proven", "good"],
  unchecked: ["no check", "muted"],
};
const TODO_STATES = { pending: "To do: ", in_progress: "In progress: ", completed: "Done: " };

export function GoalBar({ store, session }: { store: TabStore; session: OpenSession }) {
  const { goal = null, busy = false } = session.status.value ?? {};
  const { todos, count } = todosShown(session.status.value ?? { todos: [], busy: false });
  if (!goal && todos.length === 0) return null;
  session.transcript.watch();
  const last = session.transcript.items.flatMap((item) => (item.kind === "end" && item.done.check) || []).at(-1);
  const failed = last && last.command === goal?.check && last.outcome !== "passed" && !goal.proven ? last : undefined;
  const [phase, tone] = goal
    ? PHASES[goal.proven ? "proven" : restsUnchecked({ goal, busy, todos }) ? "unchecked" : goal.phase]
    : [];
  const setCheck = (check: string | null) => store.backend.changeSession(session.id, { check });
  const current = todos.find(({ status }) => status === "in_progress");
  return (
    <details class="plan" aria-label="Goal and todos">
      <summary class="column">
        <Icon name="goal" />
        <span class="grow clipped">
          <b>{printable(goal?.objective ?? "Todos")}</b>
          {current && <span class="muted current"> · {printable(current.content)}</span>}
        </span>
        {count && count.all > 0 && (
          <span class="time">
            {count.done} of {count.all} done
          </span>
        )}
        {failed && <span class="badge bad">check failed</span>}
        {phase && !(failed && phase === "active") && <span class={`badge ${tone}`}>{phase}</span>}
      </summary>
      <div class="column stack">
        {goal?.check && (
          <div class="row">
            {goal.checkBy === "user" ? "Your" : "The model's"} check: <code class="chip">{shown(goal.check)}</code>
            <EditCheck check={goal.check} setCheck={setCheck} />
            <button type="button" class="link" onClick={() => store.attempt(() => setCheck(null))}>
              Remove the check
            </button>
          </div>
        )}
        {failed?.detail && <p class="notice bad">{shortened(failed.detail, 400)}</p>}
        {goal?.reason && <p class="notice warn">{printable(goal.reason)}</p>}
        <ul class="todos">
          {todos.map(({ content, status }) =>
            h(
              "li",
              { class: status },
              <span class="todo-mark">{status === "completed" && <Icon name="check" />}</span>,
              <span class="unseen">{TODO_STATES[status]}</span>,
              printable(content),
            ),
          )}
        </ul>
      </div>
    </details>
  );
}

function EditCheck({ check, setCheck }: { check: string; setCheck(check: string | null): Promise<void> }) {
  /** Undefined while the dialog is closed. */
  const typed = useSignal<string | undefined>(undefined);
  return (
    <>
      <button type="button" class="link" onClick={() => (typed.value = check)}>
        Edit the check
      </button>
      {typed.value !== undefined && (
        <FormDialog
          title="The goal's check"
          action="Save"
          onSubmit={() => setCheck(typed.value?.trim() || null)}
          onClose={() => (typed.value = undefined)}
        >
          <input
            class="field mono"
            aria-label="Check"
            autocapitalize="off"
            spellcheck={false}
            value={typed.value}
            onInput={({ currentTarget }) => (typed.value = currentTarget.value)}
          />
          <p class="muted">It runs after the next turn that changes files.</p>
        </FormDialog>
      )}
    </>
  );
}
