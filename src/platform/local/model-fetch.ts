import { setting } from "#config/settings.ts";
import type { Connection, Fetch } from "#model/providers/provider.ts";
import { withSafeRedirects } from "#model/providers/redirects.ts";
import { STALL_SECONDS, withStallLimit } from "#model/providers/stall.ts";
import type { Environment } from "#system/process/environment.ts";
import { proxyFor } from "./model-network/proxy-choice.ts";

/** How this machine reaches a provider: directly, through a proxy, or from a recording. */
export function modelFetch(connection: Connection, env: Environment): Fetch {
  const { CST_RECORD_SSE: recordTo, CST_REPLAY_SSE: replayFrom } = env;
  const recordings = () => import("./model-network/recording.ts");
  if (replayFrom) return onFirstUse(async () => (await recordings()).replaying(replayFrom, connection));
  const live = withSafeRedirects(withStallLimit(transport(connection, env), stallSeconds(env) * 1000));
  return recordTo ? onFirstUse(async () => (await recordings()).recording(live, recordTo, connection)) : live;
}

/** Directly or through a proxy, and nothing more. */
export function transport(connection: Pick<Connection, "base" | "proxy">, env: Environment): Fetch {
  return onFirstUse(async () => {
    const proxy = await proxyFor(connection, env);
    return proxy ? (await import("./model-network/proxy-fetch.ts")).proxyFetch(proxy) : directFetch;
  });
}

/** Left alone, Bun would heed the proxy variables and NODE_TLS_REJECT_UNAUTHORIZED, and cut a silence of five minutes. */
function directFetch(url: string, init: RequestInit): Promise<Response> {
  return fetch(url, { ...init, proxy: false, timeout: false, tls: { rejectUnauthorized: true } });
}

function onFirstUse(make: () => Promise<Fetch>): Fetch {
  let made: Promise<Fetch> | undefined;
  return async (url, init) => {
    made ??= make();
    return (await made)(url, init);
  };
}

export function stallSeconds(env: Environment, usual = STALL_SECONDS): number {
  return setting("stall_timeout", { env }) ?? usual;
}
