import { connect } from "node:net";
import { messageOf } from "#guards/errors.ts";
import { httpTunnel } from "#system/network/proxy/tunnel.ts";

/** `--internal-connect PROXY_PORT HOST PORT`, ssh's ProxyCommand: joins the standard streams to a host, by the proxy. */
export async function connectStreams([proxyPort, host = "", port]: string[]): Promise<void> {
  const socket = connect({ host: "127.0.0.1", port: Number(proxyPort), allowHalfOpen: true, noDelay: true });
  const fail = (error: unknown): never => {
    console.error(`cst-ptc: ${messageOf(error)}`);
    process.exit(1);
  };
  socket.on("error", fail);
  await httpTunnel(socket, { host, port: Number(port) }, []).catch(fail);
  process.stdin.pipe(socket).pipe(process.stdout);
  socket.on("end", () => process.stdin.destroy());
}
