// Asks the user through the editor: approvals are permission requests, and questions are forms.
import type {
  ElicitationSchema,
  PermissionOption,
  RequestPermissionRequest,
  ToolCallContent,
} from "@agentclientprotocol/sdk";
import type { ApprovalRequest, Approver } from "#agent/dispatch/approver.ts";
import { offerOf } from "#conversation/approval-words.ts";
import { isFields } from "#guards/fields.ts";
import { REVIEW } from "#log/account.ts";
import { printable } from "#text/printable.ts";
import type { Call, Cards } from "./cards.ts";
import { askedDiffs, stagedDiffs } from "./diffs.ts";
import type { EditorPaths } from "./editor-paths.ts";
import { block, prose, words } from "./markdown.ts";
import type { Outbox } from "./outbox.ts";

const NO_FORMS =
  "This editor cannot put a question in mid-turn. End your turn with the question, and the user replies.";
const UNANSWERED = "The user gave no answer. Decide for yourself, and state the assumption in your answer.";
const ONCE = {
  call: "Allow once",
  connection: "Allow once",
  grant: "Allow once, and run it again",
  load: "Allow in this workspace",
  rerun: "Run it again outside the sandbox",
  changes: "Write these changes",
};

export function editorApprover(outbox: Outbox, cards: Cards, editorPaths: EditorPaths): Approver {
  const { client, capabilities } = outbox.editor;
  return {
    async approve(request, signal) {
      const { sessionId } = outbox;
      const toolCall = cards.ask(callOf(request), [...subjectOf(request, editorPaths), ...request.reasons.map(words)]);
      const options = optionsOf(request);
      await outbox.flushed();
      signal.throwIfAborted();
      const asking: RequestPermissionRequest = { sessionId, toolCall, options };
      const { outcome } = await client.request("session/request_permission", asking, until(signal));
      signal.throwIfAborted();
      const chosen = outcome.outcome === "selected" && options.find(({ optionId }) => optionId === outcome.optionId);
      if (!chosen || chosen.optionId === "no") return { answer: "no" };
      const status = "in_progress";
      outbox.send({ sessionUpdate: "tool_call_update", toolCallId: toolCall.toolCallId, status });
      return { answer: chosen.optionId };
    },

    async answer(question, options, signal) {
      // Permission buttons would not do: an editor may press those by itself.
      if (!capabilities.elicitation?.form) throw new Error(NO_FORMS);
      await outbox.flushed();
      signal.throwIfAborted();
      const form = { sessionId: outbox.sessionId, message: prose(question), requestedSchema: formFor(options) };
      const reply = await client.request("elicitation/create", { mode: "form", ...form }, until(signal));
      const { choice, answer } = reply.action === "accept" && isFields(reply.content) ? reply.content : { choice: "" };
      const given = [choice, answer].filter((part) => typeof part === "string" && part.trim()).join("\n");
      if (!given) throw new Error(UNANSWERED);
      return given;
    },
  };
}

function until(signal: AbortSignal) {
  return { cancellationSignal: signal, stopWaitingOnCancel: true };
}

/** The call in the form that its later `call` event has, so that both update the same card. */
function callOf({ tool, args, agent, diffs }: ApprovalRequest): Call {
  return diffs ? { tool: REVIEW, args: { paths: diffs.map(({ path }) => path) }, agent } : { tool, args, agent };
}

/** In full: nobody can approve what they are not shown. */
function subjectOf({ tool, args, diffs }: ApprovalRequest, editorPaths: EditorPaths): ToolCallContent[] {
  if (diffs) return stagedDiffs(diffs, editorPaths);
  const changes = askedDiffs(tool, args, editorPaths, true);
  if (changes.length > 0) return changes;
  if (!isFields(args) || typeof args.command !== "string") return [block(JSON.stringify(args ?? {}, null, 2), "json")];
  const { command, ...others } = args;
  const rest = JSON.stringify(others, null, 2);
  return [block(command, "sh"), ...(rest === "{}" ? [] : [block(rest, "json")])];
}

type Option = PermissionOption & { optionId: "once" | "prefix" | "tool" | "no" };

/** The narrower "always" comes first, since some editors show one option of each kind. */
function optionsOf({ kind, always }: ApprovalRequest): Option[] {
  const lasting = (["prefix", "tool"] as const).flatMap((optionId): Option[] => {
    const saved = always[optionId];
    return saved?.length ? [{ optionId, kind: "allow_always", name: printable(offerOf(saved).en) }] : [];
  });
  return [
    { optionId: "once", kind: "allow_once", name: ONCE[kind] },
    ...lasting,
    { optionId: "no", kind: "reject_once", name: "Reject" },
  ];
}

function formFor(options: readonly string[]): ElicitationSchema {
  if (options.length === 0)
    return { type: "object", properties: { answer: { type: "string", title: "Answer" } }, required: ["answer"] };
  return {
    type: "object",
    properties: {
      choice: { type: "string", title: "Choose", enum: [...new Set(options)] },
      answer: { type: "string", title: "Or answer in your own words" },
    },
  };
}
