// `trust`, `untrust` and `permissions`: what of a workspace's `.agent` may loosen the guards.

import { projectFolders, trustHolders } from "#config/imported-files.ts";
import { forgetAnswers, readAnswers } from "#config/permissions.ts";
import { updateTrust } from "#config/trust.ts";
import { reviewTrust } from "#config/trust-review.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { agentHolders, findFolders } from "#guards/config/folders.ts";
import { describeAnswer } from "#guards/policy/answers.ts";
import { printable } from "#text/printable.ts";
import type { Invocation } from "./invocation.ts";
import { LineInput } from "./line-input.ts";
import { EXIT, stdout } from "./process.ts";

export async function trust({ flags, env }: Invocation): Promise<number> {
  const folders = findFolders(flags.workspace ?? ".", env);
  const reviews = trustHolders(folders)
    .map((holder) => ({ holder, ...reviewTrust(folders, holder) }))
    .filter(({ lines }) => lines.length > 0);
  if (reviews.length === 0) {
    stdout("There is nothing to trust: this workspace has no policy or extension.\n");
    return EXIT.ok;
  }
  for (const { holder, lines } of reviews)
    stdout(printable(`In ${holder}:\n${lines.map((line) => `  ${line}\n`).join("")}`));
  if (process.stdin.isTTY && !flags.yolo && !(await new LineInput().confirm("Trust these files?"))) {
    stdout("Nothing was trusted.\n");
    return EXIT.error;
  }
  for (const { holder, trusted } of reviews) updateTrust(folders.config, holder, () => trusted);
  stdout("Trusted as they stand. A file that changes must be trusted again.\n");
  return EXIT.ok;
}

export function untrust({ flags, env }: Invocation): number {
  const { workspace, config } = findFolders(flags.workspace ?? ".", env);
  for (const holder of projectFolders(workspace)) updateTrust(config, holder, () => undefined);
  stdout("This workspace is not trusted. Its deny, ask and warn rules still count.\n");
  return EXIT.ok;
}

export function permissions({ flags, words, env }: Invocation): number {
  const { workspace, config } = findFolders(flags.workspace ?? ".", env);
  const holders = agentHolders(workspace);
  if (words.join() === "reset") for (const holder of holders) forgetAnswers(config, holder);
  else if (words.length > 0)
    throw new ConfigError(
      "permissions lists the saved answers, and permissions reset forgets them. It takes nothing else.",
    );
  const saved = holders.flatMap((holder) => readAnswers(config, holder));
  const lines = saved.map(
    ({ answer, trusted }) => `Always allow ${describeAnswer(answer)}${trusted ? "" : " (not trusted, so ignored)"}\n`,
  );
  stdout(printable(lines.join("") || "No answers are saved.\n"));
  return EXIT.ok;
}
