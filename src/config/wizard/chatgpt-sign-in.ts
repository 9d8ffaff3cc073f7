// "Sign in with ChatGPT" for open-source programs: OpenID Connect with PKCE, in which each user registers a client.
import { createHash, randomBytes } from "node:crypto";
import { messageOf } from "#guards/errors.ts";
import { listenForCallback } from "#system/network/sign-in-callback.ts";
import { completeSignIn, issuerOf, PLAN_SCOPE, type Service, signOut } from "../chatgpt-account.ts";
import { hostId, savedSignIn, saveSignIn } from "../credentials.ts";
import type { Wizard } from "./questions.ts";
import { answerFrom } from "./sign-in.ts";

/** OpenAI's documented stand-in for a client id, which asks it to issue one. */
const REGISTER = "dynamic_agent_client";
const SCOPE = `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`;

/** Resolves once there is a saved sign-in. `atOnce` when the user has asked for one already. */
export async function signInWithChatGpt(service: Service, wizard: Wizard, atOnce: boolean): Promise<void> {
  const { ask, config } = wizard;
  for (let asks = !atOnce; ; asks = true) {
    const saved = savedSignIn(config, service);
    const choices = [
      ...(saved?.tokens ? [{ value: "keep", label: "Stay signed in" }] : []),
      { value: "continue", label: "Continue with ChatGPT" },
      ...(saved ? [{ value: "another", label: "Use another account" }] : []),
      ...(saved?.tokens ? [{ value: "out", label: "Sign out" }] : []),
    ];
    const picked = asks ? await ask.pick("Your ChatGPT plan", choices, { preferred: choices[0]?.value }) : "continue";
    if (picked === "keep") return;
    if (picked === "out") {
      const revoked = await signOut(config, service);
      ask.say(revoked ? "Signed out." : "Signed out here, but OpenAI did not confirm. Disconnect cst-ptc in ChatGPT.");
    } else if (await attempt(service, wizard, picked === "another" ? undefined : saved?.clientId)) {
      return ask.say("Signed in. Requests count against your ChatGPT plan: https://chatgpt.com/settings/usage");
    }
  }
}

/** False, with the reason said, when it fails. */
async function attempt(service: Service, wizard: Wizard, registered: string | undefined): Promise<boolean> {
  const { ask, config } = wizard;
  const verifier = randomBytes(32).toString("base64url");
  const nonce = crypto.randomUUID();
  const callback = listenForCallback(0, "/auth/callback");
  try {
    const page = new URL("/api/accounts/authorize", issuerOf(service));
    page.search = new URLSearchParams({
      ...(registered ? { client_id: registered } : { client_id: REGISTER, agent_name_hint: "cst-ptc" }),
      ext_agent_host_id: hostId(config),
      response_type: "code",
      redirect_uri: callback.url,
      resource: service.base,
      scope: SCOPE,
      state: callback.state,
      nonce,
      code_challenge: createHash("sha256").update(verifier).digest("base64url"),
      code_challenge_method: "S256",
    }).toString();
    const answer = await answerFrom(page, callback, wizard);
    try {
      const { clientId, code } = grantIn(answer, callback.state, registered);
      // Kept even if the exchange fails, so that another attempt does not register another client.
      if (!savedSignIn(config, service)) saveSignIn(config, service, { clientId });
      await completeSignIn(config, service, { clientId, code, verifier, nonce, redirect: callback.url });
      return true;
    } catch (error) {
      wizard.signal?.throwIfAborted();
      ask.say(`The sign-in failed. ${messageOf(error)}`);
      return false;
    }
  } finally {
    void callback.stop();
  }
}

function grantIn(answer: URLSearchParams, state: string, registered?: string): { clientId: string; code: string } {
  if (answer.get("state") !== state) throw new Error("That is not the whole address that this sign-in ended at.");
  const code = answer.get("code");
  if (!code) throw new Error(answer.get("error_description") ?? answer.get("error") ?? "No code came back.");
  const clientId = answer.get("client_id") || registered;
  if (!clientId || clientId === REGISTER) throw new Error("No client id came back.");
  if (registered && clientId !== registered) throw new Error("The answer is for another client.");
  return { clientId, code };
}
