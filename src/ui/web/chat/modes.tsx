import type { SessionChange } from "#conversation/remote/backend.ts";
import type { ApprovalMode } from "#guards/mode.ts";
import { ApprovalOptions } from "../parts/approval-options.tsx";
import type { OpenSession } from "../state/open-session.ts";
import type { TabStore } from "../state/tab-store.ts";

/** Both controls show what the session says is in force, and never what was only asked for. */
export function Modes({ store, session }: { store: TabStore; session: OpenSession }) {
  const status = session.status.value;
  if (!status) return null;
  const { planning, approval } = status;
  const change = (change: SessionChange) => store.attempt(() => store.backend.changeSession(session.id, change));
  return (
    <>
      <button
        type="button"
        class="button quiet"
        title="In Plan mode the agent reads, and changes nothing"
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
          if (!(await change({ approval: currentTarget.value as ApprovalMode }))) currentTarget.value = approval;
        }}
      >
        <ApprovalOptions />
      </select>
    </>
  );
}
