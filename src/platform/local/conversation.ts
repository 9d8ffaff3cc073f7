import type { Conversation, ConversationOptions } from "#conversation/conversation.ts";
import { openConversation } from "#conversation/open-conversation.ts";
import { extensionActions } from "#extensions/actions.ts";
import type { Connection } from "#model/providers/provider.ts";
import { type LocalOptions, localPlatform } from "./platform.ts";
import type { Setup } from "./setup.ts";

export interface LocalStart extends ConversationOptions, LocalOptions {
  setup: Setup;
  connection: Connection;
}

/** A conversation on this machine that has a model, and so has every group. */
export async function openLocalConversation(start: LocalStart): Promise<Required<Conversation>> {
  const conversation = (await openConversation(localPlatform(start.setup, start), start)) as Required<Conversation>;
  const { config } = conversation;
  const extensions = extensionActions(start.setup, {
    id: () => conversation.status.id,
    tuning: () => config.setup.tuning,
    reloadPolicies: () => config.setPresets(config.setup.presets),
  });
  return Object.assign(conversation, { extensions });
}
