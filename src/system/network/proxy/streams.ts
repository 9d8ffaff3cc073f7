// Reading a protocol's opening from a socket, and then joining it to another.
import { once } from "node:events";
import { connect, type NetConnectOpts, type Socket } from "node:net";

const LONGEST_HEAD = 64 * 1024;

export async function dial(options: NetConnectOpts): Promise<Socket> {
  const socket = connect({ ...options, allowHalfOpen: true });
  await once(socket, "connect");
  // An error closes the socket, and whoever uses it acts on that.
  return socket.setNoDelay().on("error", () => {});
}

/** Gives copies of two sockets' descriptors to something that passes their bytes faster. False if it has not. */
export type HandOver = (sockets: [number, number]) => boolean;

/** Passes bytes both ways until both sides have ended. Without a server, the client is dropped. Never rejects. */
export async function join(
  client: Socket,
  coming: Socket | Promise<Socket | undefined>,
  handOver?: HandOver,
): Promise<void> {
  client.on("error", () => {});
  const server = await Promise.resolve(coming).catch(() => undefined);
  if (!server || server.destroyed || client.destroyed) {
    server?.destroy();
    client.destroy();
    return;
  }
  const pass = (from: Socket, to: Socket): void => {
    from.unref().on("error", () => to.destroy());
    from.on("close", () => to.destroySoon());
    from.pipe(to);
  };
  pass(client, server);
  pass(server, client);
  if (!handOver) return;
  const attempt = (): void => {
    const [one, other] = [client, server].map(idleDescriptor);
    if (one === undefined || other === undefined || !handOver([one, other])) return;
    for (const socket of [client, server]) socket.removeAllListeners("close").unpipe().destroy();
  };
  const soon = (): void => void setImmediate(attempt);
  for (const socket of [client, server]) socket.on("data", soon).on("drain", soon);
  soon();
}

/** Undefined for TLS, and while this process holds any of the socket's bytes. */
function idleDescriptor(socket: Socket & { _handle?: { fd?: number } | null }): number | undefined {
  const held = socket.readableLength + socket.writableLength;
  const fd = socket._handle?.fd ?? -1;
  return "encrypted" in socket || socket.destroyed || held > 0 || fd < 0 ? undefined : fd;
}

/** The first bytes of `socket`, as many as `length` says once it can tell. The rest is left to be read. */
function readStart(socket: Socket, length: (bytes: Buffer) => number | undefined): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let bytes = Buffer.alloc(0);
    const stop = (): void => void socket.off("readable", take).off("end", ended).off("close", ended);
    function ended(): void {
      stop();
      reject(new Error("The connection ended early."));
    }
    function take(): void {
      for (let chunk = socket.read(); chunk !== null; chunk = socket.read()) {
        bytes = Buffer.concat([bytes, chunk]);
        const wanted = length(bytes);
        if ((wanted ?? bytes.length) > LONGEST_HEAD) {
          stop();
          reject(new Error(`The head is longer than ${LONGEST_HEAD} bytes.`));
          return;
        }
        if (wanted === undefined || wanted > bytes.length) continue;
        stop();
        if (wanted < bytes.length) socket.unshift(bytes.subarray(wanted));
        resolve(bytes.subarray(0, wanted));
        return;
      }
    }
    socket.on("readable", take).on("end", ended).on("close", ended);
    if (socket.destroyed || socket.readableEnded) ended();
    else take();
  });
}

export async function readBytes(socket: Socket, count: number): Promise<Buffer> {
  return count === 0 ? Buffer.alloc(0) : readStart(socket, () => count);
}

export async function readByte(socket: Socket): Promise<number> {
  return (await readBytes(socket, 1)).readUInt8();
}

/** The lines of an HTTP head, one character to a byte. */
export async function readHead(socket: Socket): Promise<string[]> {
  const head = await readStart(socket, (bytes) => {
    const end = /\n\r?\n/.exec(bytes.toString("latin1", 0, LONGEST_HEAD));
    return end ? end.index + end[0].length : undefined;
  });
  return head.toString("latin1").split(/\r?\n/).slice(0, -2);
}

export function headOf(lines: readonly string[]): Buffer {
  return Buffer.from(`${lines.join("\r\n")}\r\n\r\n`, "latin1");
}
