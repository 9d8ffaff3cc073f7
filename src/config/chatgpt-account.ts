// A sign-in with ChatGPT: its tokens in the credentials file, and getting, renewing and revoking them.
import { join } from "node:path";
import { createRemoteJWKSet, customFetch, jwtVerify } from "jose";
import { messageOf } from "#guards/errors.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import { detailOf } from "#model/providers/failure.ts";
import { type Connection, ProviderError } from "#model/providers/provider.ts";
import { vendorAt } from "#model/providers/vendor.ts";
import { whileLocked } from "#system/process/lock.ts";
import { type SignIn, savedSignIn, saveSignIn } from "./credentials.ts";

export const PLAN_SCOPE = "chatgpt.tokens.use.direct";
/** Shorter than another process waits for the lock. */
const REQUEST_MS = 9000;
const SIGN_IN_AGAIN = "Sign in again with cst-ptc setup.";

export type Service = Pick<Connection, "provider" | "base" | "proxy">;
type Tokens = NonNullable<SignIn["tokens"]>;

/** Any base but OpenAI's is its own issuer, so that OpenAI's tokens never go to another host. */
export function issuerOf({ base }: Service): string {
  return vendorAt(base) === "openai" ? "https://auth.openai.com" : new URL(base).origin;
}

interface Grant {
  clientId: string;
  code: string;
  verifier: string;
  redirect: string;
  nonce: string;
}

/** Exchanges the code, checks the ID token and saves the result. */
export async function completeSignIn(config: string, service: Service, grant: Grant): Promise<void> {
  const { clientId, code, verifier, redirect, nonce } = grant;
  const form = { grant_type: "authorization_code", code, code_verifier: verifier, redirect_uri: redirect };
  const answer = await requestTokens(service, clientId, form);
  const issuer = issuerOf(service);
  const keys = createRemoteJWKSet(new URL("/.well-known/jwks.json", issuer), {
    [customFetch]: (url: string) => request(service, url),
  });
  const { payload } = await jwtVerify(String(answer.id_token), keys, {
    issuer,
    audience: clientId,
    algorithms: ["RS256"],
    requiredClaims: ["sub", "exp"],
    clockTolerance: 60,
  }).catch((error) => {
    throw new Error(`The ID token is not valid (${messageOf(error)}).`);
  });
  if (payload.nonce !== nonce) throw new Error("The ID token belongs to another sign-in.");
  if (!String(answer.scope).split(" ").includes(PLAN_SCOPE))
    throw new Error("The use of your ChatGPT plan was not allowed. Allow it on the page, or use an API key.");
  await locked(config, () => {
    const before = savedSignIn(config, service);
    if (before?.clientId === clientId && before.subject && before.subject !== payload.sub)
      throw new Error("That is not the account that signed in before. Choose to use another account.");
    saveSignIn(config, service, { clientId, subject: payload.sub, tokens: tokensIn(answer) });
  });
}

/** A refresh token works once, so processes take turns, and each first looks whether another has renewed already. */
export function renewAccess(config: string, service: Service, rejected: string): Promise<string> {
  return locked(config, async () => {
    const saved = savedSignIn(config, service);
    if (!saved?.tokens) throw new ProviderError(`You are signed out of ChatGPT. ${SIGN_IN_AGAIN}`);
    const { access, refresh, expires } = saved.tokens;
    if (access !== rejected && expires > Date.now()) return access;
    const form = { grant_type: "refresh_token", refresh_token: refresh };
    const answer = await requestTokens(service, saved.clientId, form).catch((error: ProviderError) => {
      const cure = error.kind === "transient" ? "Try again." : SIGN_IN_AGAIN;
      const why = error.message.replaceAll(refresh, "[key]");
      throw new ProviderError(`The sign-in with ChatGPT could not be renewed. ${why} ${cure}`, error.kind);
    });
    const tokens = tokensIn({ refresh_token: refresh, ...answer });
    saveSignIn(config, service, { ...saved, tokens });
    return tokens.access;
  });
}

/** Forgets the tokens, and keeps the registration for the next sign-in. False when the issuer did not confirm. */
export function signOut(config: string, service: Service): Promise<boolean> {
  return locked(config, async () => {
    const saved = savedSignIn(config, service);
    if (!saved?.tokens) return true;
    saveSignIn(config, service, { ...saved, tokens: undefined });
    const form = { token: saved.tokens.refresh, token_type_hint: "refresh_token", client_id: saved.clientId };
    return post(service, "revoke", form).then(
      () => true,
      () => false,
    );
  });
}

function locked<Result>(config: string, work: () => Result | Promise<Result>): Promise<Result> {
  return whileLocked(join(config, "sign-in.lock"), "the sign-in with ChatGPT", work);
}

function tokensIn({ access_token: access, refresh_token: refresh, expires_in: seconds }: Fields): Tokens {
  if (typeof access !== "string" || typeof refresh !== "string" || typeof seconds !== "number")
    throw new ProviderError(`The tokens that came back are incomplete. ${SIGN_IN_AGAIN}`);
  return { access, refresh, expires: Date.now() + seconds * 1000 };
}

async function requestTokens(service: Service, clientId: string, form: Record<string, string>): Promise<Fields> {
  const response = await post(service, "token", { ...form, client_id: clientId, resource: service.base });
  const answer: unknown = await response.json().catch(() => undefined);
  if (isFields(answer)) return answer;
  throw new ProviderError(`${issuerOf(service)} sent no tokens.`, "transient");
}

async function post(service: Service, route: string, form: Record<string, string>): Promise<Response> {
  const issuer = issuerOf(service);
  const init = { method: "POST", body: new URLSearchParams(form) };
  const response = await request(service, `${issuer}/api/accounts/oauth/${route}`, init).catch((error) => {
    throw new ProviderError(`Cannot reach ${issuer}: ${messageOf(error)}.`, "transient");
  });
  if (response.ok) return response;
  const { status } = response;
  const detail = detailOf(await response.text()).replace(/[\s\p{Cc}]+/gu, " ");
  const kind = status >= 500 || status === 429 ? "transient" : "final";
  throw new ProviderError(`${issuer} answered ${status}: ${detail.slice(0, 400)}.`, kind);
}

/** Not the model's `fetch`, whose answers may be recorded to a file. */
function request({ proxy }: Service, url: string, init?: RequestInit): Promise<Response> {
  return fetch(url, {
    ...init,
    ...(proxy !== undefined && { proxy: proxy || false }),
    redirect: "error",
    tls: { rejectUnauthorized: true },
    signal: AbortSignal.timeout(REQUEST_MS),
  });
}
