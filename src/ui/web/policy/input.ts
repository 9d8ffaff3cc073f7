// What the user has typed into the playground, and the request that tests it against the policy.

import type { TrialRequest } from "#conversation/remote/backend.ts";
import { messageOf } from "#guards/errors.ts";
import { APPROVAL_MODES, type ApprovalMode } from "#guards/mode.ts";
import { type TabSlot, tabSlot, textOr } from "../state/storage.ts";

const STARTING_POLICY = `extends: [standard]
rules:
  - id: no-force-push
    decision: deny
    commands: [git push --force]
    reason: Others build on pushed history.
  - id: payroll
    decision: deny
    paths: ["private/**"]
    reason: Payroll data stays out of the model's context.
  - id: tests
    decision: allow
    commands: [npm test]
`;

interface Kind {
  label: string;
  field: string;
  examples: readonly [string, ...string[]];
  call(subject: string): TrialRequest["call"];
}

export const KINDS = {
  command: {
    label: "Command",
    field: "Command line",
    examples: ["git push --force origin main", "npm test", "cat private/pay.csv | head", "npm install left-pad"],
    call: (command) => ({ tool: "run_shell", args: { command } }),
  },
  read: {
    label: "Read",
    field: "Path",
    examples: [".env", "README.md", "private/pay.csv"],
    call: (path) => ({ tool: "read_file", args: { path } }),
  },
  write: {
    label: "Write",
    field: "Path",
    examples: ["src/main.ts", ".git/config", "../elsewhere.txt"],
    call: (path) => ({ tool: "write_file", args: { path, content: "" } }),
  },
  fetch: {
    label: "Fetch",
    field: "Address",
    examples: ["https://example.com/"],
    call: (url) => ({ tool: "web_fetch", args: { url } }),
  },
  other: {
    label: "Other",
    field: "Call, as JSON",
    examples: ['{"tool": "delete_file", "args": {"path": "README.md"}}'],
    call: parseCall,
  },
} satisfies Record<string, Kind>;

export type KindName = keyof typeof KINDS;
export const KIND_NAMES = Object.keys(KINDS) as KindName[];

export interface PlaygroundInput {
  policy: string;
  kind: KindName;
  /** What was typed for each kind. */
  subjects: Partial<Record<KindName, string>>;
  approval: ApprovalMode;
  /** A goal is active, and a todo is in progress. */
  working: boolean;
}

function sheetOf(stored: Record<string, unknown>): PlaygroundInput {
  const subjects = Object.entries(stored.subjects ?? {}).filter(([, subject]) => typeof subject === "string");
  return {
    policy: textOr(stored.policy, STARTING_POLICY),
    kind: KIND_NAMES.find((kind) => kind === stored.kind) ?? "command",
    subjects: Object.fromEntries(subjects),
    approval: APPROVAL_MODES.find((mode) => mode === stored.approval) ?? "auto",
    working: stored.working !== false,
  };
}

export function inputSlot(scope: string): TabSlot<PlaygroundInput> {
  return tabSlot(`${scope}:playground`, sheetOf);
}

export function typedSubject({ kind, subjects }: PlaygroundInput): string {
  return subjects[kind] ?? KINDS[kind].examples[0];
}

/** Throws when the call is not well formed. */
export function requestOf(sheet: PlaygroundInput): TrialRequest {
  const { policy, kind, approval, working } = sheet;
  const state = working
    ? { goal: { phase: "active" }, todos: [{ content: "The task at hand", status: "in_progress" }] }
    : { goal: null, todos: [] };
  return { policy, approval, call: { state, ...KINDS[kind].call(typedSubject(sheet).trim()) } };
}

function parseCall(text: string): TrialRequest["call"] {
  const shape = 'Write it as {"tool": "NAME", "args": {…}}.';
  let call: Partial<TrialRequest["call"]> | null;
  try {
    call = JSON.parse(text);
  } catch (error) {
    throw new Error(`The call is not JSON: ${messageOf(error)}. ${shape}`);
  }
  if (typeof call?.tool !== "string") throw new Error(`The call names no tool. ${shape}`);
  return { ...call, tool: call.tool };
}
