// The slash commands of a remote client. They change no tools or trust, and read and write no file past the guards.
import { STOP_AGENT } from "../commands/agents.ts";
import type { Command } from "../commands/command.ts";
import { CommandTable, type FrontEnd } from "../commands/table.ts";
import type { ConfigActions, Conversation } from "../conversation.ts";

export interface CommandHost {
  /** Commands that take the place of shared ones. */
  own?: FrontEnd["own"];
  /** Gives the new session's id. */
  createSession(): Promise<string>;
}

/** `presets` are those that the server was started with. */
export function remoteCommands(
  conversation: Conversation,
  presets: readonly string[],
  { own, createSession }: CommandHost,
): CommandTable {
  const config = conversation.config && keepingPresets(conversation.config, presets);
  // Other clients may be following this session, so it stays open, and the client moves to the new one.
  const create: Command = {
    name: "new",
    help: { en: "Start a new session", zh: "新建会话" },
    whileBusy: true,
    run: async () => ({ type: "text", text: "A new session has begun.", tone: "good", session: await createSession() }),
  };
  return new CommandTable(Object.create(conversation, { config: { value: config } }), {
    groups: [],
    alsoOffered: ["model", "effort", "preset"],
    own: { ...own, sessions: [create], extensions: conversation.extensions ? [STOP_AGENT] : [] },
  });
}

function keepingPresets(config: ConfigActions, given: readonly string[]): ConfigActions {
  const kept = given.flatMap((list) => list.split(","));
  const setPresets: ConfigActions["setPresets"] = (names) => {
    if (kept.every((name) => names.includes(name))) return config.setPresets(names);
    const line = ["/preset", ...new Set([...kept, ...names])].join(" ");
    throw new Error(`The server was started with --preset ${kept.join(",")}, which stays. To add to it, send ${line}`);
  };
  return Object.create(config, { setPresets: { value: setPresets } });
}
