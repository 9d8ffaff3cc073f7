import type { DoneEvent } from "./events.ts";

const MOST_NAMES = 8;

export type Standing = "proven" | "claimed" | "unproven" | "blocked";

/** Undefined for a turn that neither changed anything nor put a goal to the test. */
export function standingOf({ status, goal, check, changed }: DoneEvent): Standing | undefined {
  if (status === "blocked" || status === "unproven") return status;
  if (status !== "ok") return undefined;
  if (check?.outcome === "passed" && goal?.proven) return "proven";
  return changed.length > 0 ? "claimed" : undefined;
}

/** How a turn ended, in a few lines for a person. */
export function summaryOf(done: DoneEvent): string[] {
  const { changed, status } = done;
  const more = changed.length > MOST_NAMES ? `, and ${changed.length - MOST_NAMES} more` : "";
  const lines = [
    status === "interrupted" && "Interrupted.",
    changed.length > 0 && `Changed: ${changed.slice(0, MOST_NAMES).join(", ")}${more}`,
    standingLine(done),
  ];
  return lines.filter((line) => typeof line === "string");
}

export function standingLine(done: DoneEvent): string | undefined {
  const { goal, check } = done;
  const named = `${check?.by === "user" ? "your" : "the model's"} check, \`${check?.command}\`,`;
  switch (standingOf(done)) {
    case "proven":
      return `Proven: ${named} passed.`;
    case "unproven":
      return `Unproven: ${named} did not pass. ${check?.detail?.split("\n", 1)[0] ?? ""}`.trimEnd();
    case "blocked":
      return `Blocked: ${goal?.reason ?? "the model gave no reason."}`;
    case "claimed":
      return `Claimed, not proven: ${check ? `${named} did not pass` : "no check was run"}.`;
    case undefined:
      return undefined;
  }
}
