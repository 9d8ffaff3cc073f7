import { onTestFinished } from "bun:test";
import { join } from "node:path";
import { McpServers } from "#extensions/mcp/servers.ts";
import { commandEnvironment } from "#system/process/environment.ts";
import { product } from "#test/support/product.ts";

/** The script of one of the reference servers. */
export const reference = (name) =>
  join(import.meta.dir, `../../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

/** The product, with these servers in the user's `mcp.json`. `servers` is given the means to name the small one. */
export function withServers(servers, files = {}) {
  const p = product(files);
  const small = (more = {}) => ({
    command: process.execPath,
    args: [join(import.meta.dir, "small-server.mjs")],
    ...more,
    env: { LOG: join(p.outside, "log"), ...more.env },
  });
  const configure = (entries) => p.write({ "../config/mcp.json": JSON.stringify({ mcpServers: entries(small, p) }) });
  configure(servers);
  const log = () => (p.exists("../outside/log") ? p.read("../outside/log") : "");
  return { ...p, small, configure, log };
}

export function placeOf(p, env = {}) {
  const warnings = [];
  const place = {
    folders: { workspace: p.root, home: p.home, temp: p.tmp, config: p.config, data: p.data },
    holders: [p.root],
    workspaceConfig: true,
    env: { ...p.env, ...env },
    inheritable: () => commandEnvironment({ ...p.env, ...env }, []),
    warn: (text) => warnings.push(text),
  };
  return { place, warnings };
}

/** The servers as a session holds them, in this process. */
export async function started(p, env = {}) {
  const { place, warnings } = placeOf(p, env);
  const servers = new McpServers(place);
  onTestFinished(() => servers.close());
  await servers.ready();
  const told = [];
  const tell = (what) => told.push(what);
  const tool = (name) => servers.tools().find((one) => one.name === name);
  const call = (name, args = {}, signal = new AbortController().signal) =>
    tool(name).run(args, { signal, show: tell, notice: tell, progress: tell });
  const failure = (...how) => call(...how).then(JSON.stringify, (error) => error.message);
  return { servers, warnings, told, tool, call, failure };
}

/** `server-everything` over Streamable HTTP, or the older SSE transport. */
export async function everythingOverHttp(port = 0, transport = "streamableHttp") {
  const argv = ["node", "--import", join(import.meta.dir, "on-loopback.mjs"), reference("everything"), transport];
  const child = Bun.spawn(argv, { env: { PATH: process.env.PATH, PORT: `${port}` }, stderr: "ignore" });
  onTestFinished(() => child.kill("SIGKILL"));
  let said = "";
  for await (const bytes of child.stdout.values({ preventCancel: true })) {
    said += Buffer.from(bytes);
    if (/^\d+\n/m.test(said)) break;
  }
  const found = Number(/^\d+$/m.exec(said)[0]);
  return { child, port: found, url: `http://127.0.0.1:${found}/${transport === "sse" ? "sse" : "mcp"}` };
}
