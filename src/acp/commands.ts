// Slash commands. An editor sends one as the text of a prompt.
import type { AvailableCommand } from "@agentclientprotocol/sdk";
import type { Conversation, Draft } from "../conversation/conversation.ts";
import type { UndoResult } from "../history/undo.ts";
import { guardStatus } from "../host/guard-status.ts";
import { callSummary, shortened } from "../text/call-summary.ts";
import type { Places } from "./places.ts";

const MOST_NAMED = 20;

/** Lines for the user, or a message that starts a turn. */
type Reply = string[] | Draft;

interface Command {
  description: string;
  /** What may follow its name. */
  hint?: string;
  run(rest: string, conversation: Required<Conversation>, places: Places): Reply | Promise<Reply>;
}

const TABLE: Record<string, Command> = {
  undo: reversal("undo", "Take back this session's last file changes"),
  redo: reversal("redo", "Take back the last undo"),
  goal: {
    description: "Work until a goal is met, or show or clear it",
    hint: "TEXT [--check COMMAND], or clear",
    run: goal,
  },
  compact: {
    description: "Summarise the history to free context",
    // A compaction that took place is an event.
    run: async (_rest, conversation) => ((await conversation.history.compact()) ? [] : ["Nothing was compacted."]),
  },
  model: {
    description: "Show or change the model",
    hint: "NAME",
    run(name, conversation) {
      if (name) conversation.model.set(name);
      return [`The model is ${conversation.status.model}.`];
    },
  },
  why: {
    description: "Explain the last refusal or permission request",
    run(_rest, conversation) {
      const last = conversation.guards.lastObjection();
      if (!last) return ["Nothing has been refused or asked about in this session."];
      const by = `the rule "${last.rule}"${last.origin ? ` of ${last.origin}` : ""}`;
      const what = last.decision === "deny" ? "Refused" : "Asked about";
      return [`${what} by ${by}: ${callSummary(last.tool, last.args)}`, last.reason];
    },
  },
  status: {
    description: "Show the model, the guards and the tokens used",
    run(_rest, { status: { id, provider, model, usage, context }, config: { setup } }) {
      return [
        `Session ${id}, with ${model} of ${provider}.`,
        `Guards: ${guardStatus(setup)}.`,
        `Tokens: ${usage.input} in (${usage.cachedInput} cached), ${usage.output} out; about ${context.used} in context.`,
      ];
    },
  },
};

const COMMANDS = new Map(Object.entries(TABLE));

export const AVAILABLE_COMMANDS: AvailableCommand[] = [...COMMANDS].map(([name, { description, hint }]) => ({
  name,
  description,
  input: hint ? { hint } : undefined,
}));

/** Anything that names no command is a message, such as one that starts with a path. */
export async function interpret(draft: Draft, conversation: Required<Conversation>, places: Places): Promise<Reply> {
  const [start = "", name = ""] = /^\/(\w+)(?:\s|$)/.exec(draft.text) ?? [];
  const command = COMMANDS.get(name.toLowerCase());
  if (!command) return draft;
  const rest = draft.text.slice(start.length).trim();
  if (rest && !command.hint) return [`/${name} takes nothing after it. Send it alone.`];
  const reply = await command.run(rest, conversation, places);
  return Array.isArray(reply) ? reply : { ...reply, images: draft.images };
}

function reversal(way: "undo" | "redo", description: string): Command {
  return {
    description,
    hint: "force, to go over later edits",
    async run(rest, conversation, places) {
      if (!/^((--)?force)?$/i.test(rest)) return [`Send /${way} alone, or /${way} force to go over later edits.`];
      return reversalLines(way, await conversation.history[way](rest !== ""), places);
    },
  };
}

function reversalLines(way: "undo" | "redo", result: UndoResult, places: Places): string[] {
  const names = (paths: readonly string[]): string => {
    const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "";
    const named = paths.slice(0, MOST_NAMED).map((path) => places.name(path));
    return named.join(", ") + more;
  };
  switch (result.status) {
    case "nothing":
      return [`There is nothing to ${way}.`];
    case "running":
      return [`That turn is still running. Wait for it or stop it, then ${way}.`];
    case "edited":
      return [`Nothing was changed, since it would lose edits to ${names(result.edited)}. /${way} force goes ahead.`];
    case "done": {
      const { turn, restored, removed, skipped, uncovered } = result;
      return [
        `${way === "undo" ? "Undid" : "Redid"} "${shortened(turn.label, 60)}".`,
        restored.length > 0 && `Restored: ${names(restored)}`,
        removed.length > 0 && `Removed: ${names(removed)}`,
        skipped.length > 0 && `Skipped, as too large, unreadable or moved in: ${names(skipped)}`,
        uncovered && "A command in that turn ran with no snapshot, so what it changed stays.",
      ].filter((line) => line !== false);
    }
  }
}

function goal(rest: string, conversation: Required<Conversation>): Reply {
  if (rest.toLowerCase() === "clear") {
    conversation.goal.clear();
    return ["The goal is cleared."];
  }
  if (!rest) {
    const { goal } = conversation.status;
    if (!goal) return ["There is no goal. Set one with /goal TEXT [--check COMMAND]."];
    return [`The goal is ${goal.phase}: ${goal.objective}`, ...(goal.check ? [`Its check: ${goal.check}`] : [])];
  }
  // Only the first --check is ours: the command may have one of its own.
  const flag = /(?:^|\s)--check(?:=|\s|$)/.exec(rest);
  const text = rest.slice(0, flag?.index).trim();
  const check = flag ? unquoted(rest.slice(flag.index + flag[0].length).trim()) : undefined;
  if (!text || check === "") return ["Give a goal, and a command after --check: /goal TEXT [--check COMMAND]."];
  if (!check) conversation.goal.set(text);
  return { text, check };
}

function unquoted(text: string): string {
  return /^("[^"]*"|'[^']*')$/.test(text) ? text.slice(1, -1) : text;
}
