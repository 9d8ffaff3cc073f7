import { rmSync } from "node:fs";
import { answerDigest, permissionsFile } from "#guards/config/permissions.ts";
import type { Answer } from "#guards/policy/answers.ts";
import { updateStored } from "./stored.ts";
import { updateTrust } from "./trust.ts";

export { answerDigest, readAnswers } from "#guards/config/permissions.ts";

export function saveAnswers(config: string, holder: string, answers: readonly Answer[]): void {
  const digests = answers.map(answerDigest);
  updateTrust(config, holder, (trusted) => ({ ...trusted, answers: [...new Set([...trusted.answers, ...digests])] }));
  updateStored(permissionsFile(holder), ({ allow }) => {
    const others = (Array.isArray(allow) ? allow : []).filter((entry) => !digests.includes(answerDigest(entry)));
    return { allow: [...others, ...answers] };
  });
}

export function forgetAnswers(config: string, holder: string): void {
  updateTrust(config, holder, (trusted) => ({ ...trusted, answers: [] }));
  rmSync(permissionsFile(holder), { force: true });
}
