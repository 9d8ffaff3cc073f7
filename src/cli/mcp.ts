import { once } from "node:events";
import type { Emit } from "#agent/events.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { eachLine } from "#integrations/mcp-server/messages.ts";
import { localService, ProgramServer } from "#integrations/mcp-server/program-server.ts";
import { localPlatform } from "#platform/local/platform.ts";
import { type Invocation, loadSetup } from "./invocation.ts";
import { complain, EXIT, interruption, stdout } from "./process.ts";

/** How long programs have to finish, once the client has closed its side. */
const GRACE_MS = 5000;

/** Serves the guarded `run_code` on standard input and output. */
export async function serveMcp(invocation: Invocation): Promise<number> {
  const { flags, words, env } = invocation;
  if (words.length > 0)
    throw new ConfigError("mcp takes no words. To guard a server, use cst-ptc guard mcp -- SERVER…");
  const setup = await loadSetup({ ...invocation, env: { ...env, CST_SERVING_MCP: "1" } }, "standard");
  // A client and cst-ptc may read one list of servers, and then this server would start itself without end.
  if (env.CST_SERVING_MCP)
    throw new ConfigError("cst-ptc mcp was started by another one. List it for your client only.");

  const emit: Emit = (event) => {
    if (event.type === "notice" && !event.program) complain(event.text);
  };
  const service = localService(localPlatform({ ...setup, env }, { flags }), emit);
  process.on("exit", () => service.close());
  const server = new ProgramServer(service, (line) => stdout(`${line}\n`));

  async function clientEnded(): Promise<number> {
    await eachLine(Bun.stdin.stream(), (line) => server.receive(line));
    await Promise.race([server.drained(), Bun.sleep(GRACE_MS)]);
    return EXIT.ok;
  }
  const code = await Promise.race([clientEnded(), once(interruption(), "abort").then(() => EXIT.interrupted)]);
  server.cancelAll();
  await server.drained();
  return code;
}
