// For callers that are not yet given a platform.
import type { Emit } from "../agent/events.ts";
import type { SessionSettings, StoredLog } from "../conversation/platform.ts";
import { type OpenSession, openSession as open } from "../conversation/session/open-session.ts";
import type { Person } from "../dispatch/person.ts";
import type { Model } from "../providers/provider.ts";
import { chooseSession, type Resume } from "../session/stored-sessions.ts";
import { localPlatform } from "./platform.ts";
import type { Setup } from "./setup.ts";

export type Revision = Omit<SessionSettings, "untrusted"> & {
  planning?: boolean;
  away?: boolean;
  keys: readonly string[];
};
export interface SessionOptions extends Setup, Revision {
  kind: "chat" | "run";
  resume?: Resume;
  id?: string;
  person?: Person;
  connect?(): Promise<Model>;
  emit: Emit;
}
export type LocalSession = OpenSession & { revise(revision: Revision): void };

export function openSession(options: SessionOptions): LocalSession {
  const platform = localPlatform(options, { secrets: options.keys, shared: options.commons });
  if (options.connect) platform.models.connect = options.connect;
  const found = options.resume && chooseSession(platform.workspace, options.resume);
  const create = platform.sessions.create as (id: string, existing: boolean) => StoredLog;
  const stored = create(found ?? options.id ?? platform.sessions.newId(), found !== undefined);
  const session = open(platform, { ...options, stored, settings: options });
  if (options.resume && !found)
    options.emit({ type: "notice", text: "This workspace has no session to go on with, so this is a new one." });
  const { revise } = session;
  return Object.assign(session, {
    revise(revision: Revision) {
      (platform.secrets as string[]).push(...revision.keys.filter((key) => !platform.secrets.includes(key)));
      revise({ ...revision, settings: { ...revision, untrusted: [] } });
    },
  });
}
