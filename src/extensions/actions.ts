// The user's actions on extensions: listing them, and trusting or untrusting a workspace's.

import { isMinimal } from "#config/tools.ts";
import { digest, updateTrust } from "#config/trust.ts";
import type { Tuning } from "#config/tuning.ts";
import type { Folders } from "#guards/config/folders.ts";
import type { Transcript } from "#log/transcripts.ts";
import type { Extensions } from "./extensions.ts";

export interface ExtensionActions {
  /** Undefined under the minimal tool set, which has none. */
  readonly current: Extensions | undefined;
  /** What this session's subagents did, in the order in which they started. */
  subagents(): Promise<Transcript[]>;
  /** What trusting the workspace would allow. `accept` trusts the files as they were when `digest` was made. */
  reviewTrust(): Promise<{ lines: string[]; digest: string; accept(): Promise<void> }>;
  /** Between turns. */
  untrust(): Promise<void>;
}

interface Session {
  id(): string;
  tuning(): Tuning;
  reloadPolicies(): Promise<void>;
}

export function extensionActions(
  { extensions, folders }: { extensions: Extensions; folders: Folders },
  session: Session,
): ExtensionActions {
  async function applyTrust(): Promise<void> {
    if (!isMinimal(session.tuning())) await extensions.reload();
    await session.reloadPolicies();
  }
  return {
    get current() {
      return isMinimal(session.tuning()) ? undefined : extensions;
    },
    subagents: async () => (await import("#log/transcripts.ts")).readTranscripts(folders.workspace, session.id()),
    async reviewTrust() {
      const { reviewTrust } = await import("#config/trust-review.ts");
      const reviews = extensions.place.holders
        .map((holder) => ({ holder, ...reviewTrust(folders, holder) }))
        .filter(({ lines }) => lines.length > 0);
      return {
        lines: reviews.flatMap(({ holder, lines }) => ["", holder, ...lines.map((line) => `  ${line}`)]),
        digest: digest(JSON.stringify(reviews)).slice(-24),
        accept() {
          for (const { holder, trusted } of reviews) updateTrust(folders.config, holder, () => trusted);
          return applyTrust();
        },
      };
    },
    untrust() {
      const holders = new Set([folders.workspace, ...extensions.place.holders]);
      for (const holder of holders) updateTrust(folders.config, holder, () => undefined);
      return applyTrust();
    },
  };
}
