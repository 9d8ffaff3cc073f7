// The slash commands that work otherwise in a browser, which has no subagents and keeps its choices in Settings.
import { reviewCommand } from "#conversation/commands/changes.ts";
import type { Command } from "#conversation/commands/command.ts";
import type { FrontEnd } from "#conversation/commands/table.ts";
import type { Conversation, Status } from "#conversation/conversation.ts";
import { asWords } from "#conversation/transcript/wording.ts";

export function browserCommands(newSession: () => Promise<Conversation>): FrontEnd["own"] {
  const review = reviewCommand(async (text) => {
    const reviewer = await newSession();
    reviewer.history.rename("Review");
    reviewer.guards.setPlanning(true);
    reviewer.send({ text });
    return { type: "text", text: "The review has a session of its own.", session: reviewer.status.id };
  });
  return {
    files: [review],
    model: [inSettings("model", ({ model }) => model)],
    guards: [inSettings("preset", ({ presets }) => presets.join("+"))],
  };
}

function inSettings(name: string, current: (status: Status) => string): Command {
  return {
    name,
    help: asWords(`Show the ${name}, which Settings changes`),
    whileBusy: true,
    run: (_rest, { conversation }) =>
      asWords(`The ${name} is ${current(conversation.status) || "not chosen"}. Choose one in Settings.`),
  };
}
