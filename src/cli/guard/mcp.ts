import { spawn } from "node:child_process";
import { once } from "node:events";
import { endWithParent } from "#extensions/mcp/end-with-parent.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { messageOf } from "#guards/errors.ts";
import { eachLine } from "#integrations/mcp-server/messages.ts";
import { Relay } from "#integrations/mcp-server/relay.ts";
import { ServerGuard } from "#integrations/mcp-server/server-guard.ts";
import { defined } from "#system/process/environment.ts";
import { apart } from "#system/process/platform.ts";
import { programLaunch } from "#system/process/windows/launch.ts";
import { type Invocation, loadGuardSetup } from "../invocation.ts";
import { complain, EXIT, interruption, stdout } from "../process.ts";

/** How long a server has to finish, once the client has closed its side. */
const GRACE_MS = 5000;
/** After the server exits, for the last of its output: a child of its own may hold the pipe open. */
const DRAIN_MS = 200;

/** Relays a stdio MCP server, and blocks the requests that the policy refuses. */
export async function guardMcp(invocation: Invocation): Promise<number> {
  const { words, env } = invocation;
  const [program, ...args] = words;
  if (!program) throw new ConfigError("guard mcp needs the server's command: cst-ptc guard mcp -- SERVER…");
  const { scopes, folders } = await loadGuardSetup(invocation, "basic");
  const name = env.CST_MCP_NAME || undefined;
  const guard = new ServerGuard({
    scopes,
    environment: environmentOf(folders),
    cwd: process.cwd(),
    name,
    warn: complain,
  });

  const interrupted = once(interruption(), "abort").then(() => EXIT.interrupted);
  const server = await startServer(program, args);
  const relay = new Relay(
    guard,
    (line) => stdout(`${line}\n`),
    (line) => server.stdin.write(`${line}\n`),
  );
  const output = eachLine(server.stdout, (line) => relay.fromServer(line));

  async function serverEnded(): Promise<number> {
    const [code] = await once(server, "exit");
    await Promise.race([output, Bun.sleep(DRAIN_MS)]);
    return code ?? EXIT.error;
  }
  async function clientEnded(): Promise<number> {
    await eachLine(Bun.stdin.stream(), (line) => relay.fromClient(line));
    void relay.drained().then(() => server.stdin.end());
    await Bun.sleep(GRACE_MS);
    return EXIT.ok;
  }
  return Promise.race([serverEnded(), clientEnded(), interrupted]);
}

/** Starts it in a process group of its own, which is ended when this process exits. */
async function startServer(program: string, args: string[]) {
  try {
    const { argv, env, verbatim } = programLaunch([program, ...args], process.cwd(), defined(process.env));
    const options = { env, ...apart(), windowsVerbatimArguments: verbatim };
    const server = spawn(argv[0] ?? "", argv.slice(1), { ...options, stdio: ["pipe", "pipe", "inherit"] });
    const exited = new Promise((resolve) => server.once("exit", resolve));
    if (server.pid !== undefined) process.on("exit", endWithParent(server.pid, exited));
    await once(server, "spawn");
    // A broken pipe is followed by the exit, which says more.
    server.stdin.on("error", () => {});
    return server;
  } catch (error) {
    throw new ConfigError(`The server ${program} did not start (${messageOf(error)}). Check the command after --.`);
  }
}
