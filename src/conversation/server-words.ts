import type { SandboxServer } from "#system/process/connections.ts";
import type { Words } from "#text/words.ts";

/** How a status names one of the sandbox's servers. */
export function serverWords({ port, taken }: SandboxServer): Words {
  if (taken) return { en: `port ${port} is taken`, zh: `端口 ${port} 已被占用` };
  return { en: `localhost:${port}`, zh: `localhost:${port}` };
}
