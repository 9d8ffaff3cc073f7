import { messageOf } from "#guards/errors.ts";
import { type Connection, ProviderError } from "#model/providers/provider.ts";
import { proxyUrl, userProxy } from "#system/network/proxy/user-proxy.ts";
import type { Environment } from "#system/process/environment.ts";

/** The provider's own setting, else the usual variables. Undefined means a direct connection. */
export async function proxyFor(
  { base, proxy }: Pick<Connection, "base" | "proxy">,
  env: Environment,
): Promise<URL | undefined> {
  try {
    if (proxy === undefined) return await userProxy(new URL(base), env);
    return proxy ? proxyUrl(proxy, "the provider's settings") : undefined;
  } catch (error) {
    throw new ProviderError(messageOf(error));
  }
}
