// OpenRouter's sign-in for other people's programs: OAuth with PKCE and no client id, which ends in an ordinary key.
import { createHash, randomBytes } from "node:crypto";
import { messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";
import { send } from "#model/providers/http.ts";
import type { Connection } from "#model/providers/provider.ts";
import { type Callback, listenForCallback } from "#system/network/sign-in-callback.ts";
import { openBrowser } from "#system/process/open-browser.ts";
import type { Wizard } from "./questions.ts";

export const SIGN_IN_PROVIDER = "openrouter";
const EXCHANGE_MS = 30_000;

/** Resolves to a new key, or to undefined with the reason said. */
export async function signIn(keyless: Connection, wizard: Wizard): Promise<string | undefined> {
  const { ask } = wizard;
  const verifier = randomBytes(32).toString("base64url");
  const callback = listenForCallback();
  try {
    const page = new URL("/auth", keyless.base);
    page.searchParams.set("callback_url", callback.urlWithState);
    page.searchParams.set("code_challenge", createHash("sha256").update(verifier).digest("base64url"));
    page.searchParams.set("code_challenge_method", "S256");
    const answer = await answerFrom(page, callback, wizard);
    try {
      return await exchange(answer, verifier, keyless, wizard);
    } catch (error) {
      wizard.signal?.throwIfAborted();
      ask.say(`The sign-in failed. ${messageOf(error)}`);
      return undefined;
    }
  } finally {
    void callback.stop();
  }
}

/** Opens the page. A browser on another machine cannot reach the callback, so the user may paste where it ends. */
export async function answerFrom(page: URL, callback: Callback, { ask, env }: Wizard): Promise<URLSearchParams> {
  if (env.BROWSER || process.stdout.isTTY) openBrowser(page, env);
  const answered = new AbortController();
  const question = `Approve the sign-in at\n${page.href}\nOn another machine, paste the address that the browser ends at`;
  const pasted = ask.text(question, "", answered.signal).then((text) => {
    return URL.parse(text)?.searchParams ?? new URLSearchParams({ code: text });
  });
  try {
    return await Promise.race([callback.answer, pasted]);
  } finally {
    answered.abort();
    await pasted.catch(() => {});
  }
}

async function exchange(
  answer: URLSearchParams,
  verifier: string,
  keyless: Connection,
  wizard: Wizard,
): Promise<string> {
  const code = answer.get("code");
  if (!code) throw new Error(answer.get("error_description") ?? answer.get("error") ?? "No code came back.");
  const limit = AbortSignal.timeout(EXCHANGE_MS);
  const response = await send(keyless, wizard.modelFetch(keyless, wizard.env), {
    method: "POST",
    path: "/auth/keys",
    headers: { "content-type": "application/json" },
    body: new TextEncoder().encode(JSON.stringify({ code, code_verifier: verifier, code_challenge_method: "S256" })),
    signal: wizard.signal ? AbortSignal.any([wizard.signal, limit]) : limit,
  });
  const body: unknown = await response.json();
  if (isFields(body) && typeof body.key === "string" && body.key) return body.key;
  throw new Error("No key came back.");
}
