// Proxies on loopback, which note the host asked for and dial only loopback.
import { onTestFinished } from "bun:test";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";

/** `greet` reads a client's opening, and gives its target, or nothing to refuse it. */
async function startProxy(greet) {
  const hosts = [];
  const sockets = [];
  const server = createServer(async (client) => {
    sockets.push(client.on("error", () => {}));
    const target = await greet(client, async () => (await once(client, "data"))[0]);
    if (!target) return;
    hosts.push(target.host);
    const upstream = connect(target.port, "127.0.0.1").on("error", () => client.destroy());
    sockets.push(upstream);
    if (target.first) upstream.write(target.first);
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: server.address().port, hosts };
}

export function httpProxy(login?) {
  return startProxy(async (client, next) => {
    const opening = (await next()).toString("latin1");
    if (login && !opening.includes(`Basic ${btoa(login)}`)) {
      client.end("HTTP/1.1 407 Who\r\ncontent-length: 0\r\n\r\n");
      return undefined;
    }
    const [method, address] = opening.split(" ");
    const url = new URL(method === "CONNECT" ? `http://${address}` : address);
    if (method === "CONNECT") client.write("HTTP/1.1 200 OK\r\n\r\n");
    const first = method !== "CONNECT" && Buffer.from(opening.replace(address, url.pathname), "latin1");
    return { host: url.hostname, port: Number(url.port), first };
  });
}

export function socksProxy(login?) {
  return startProxy(async (client, next) => {
    await next();
    client.write(Buffer.from([5, login ? 2 : 0]));
    if (login) {
      const given = await next();
      const right = `${given.subarray(2, 2 + given[1])}:${given.subarray(3 + given[1])}` === login;
      client.write(Buffer.from([1, right ? 0 : 1]));
      if (!right) return undefined;
    }
    const asked = await next();
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    const host = asked[3] === 3 ? String(asked.subarray(5, -2)) : asked.subarray(4, 8).join(".");
    return { host, port: asked.readUInt16BE(asked.length - 2) };
  });
}

/** Writes a self-signed certificate for localhost, and gives a server's TLS settings. */
export function certificate(path) {
  const options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost";
  const files = ["-addext", "subjectAltName=DNS:localhost", "-keyout", `${path}.key`, "-out", path];
  Bun.spawnSync(["openssl", "req", ...options.split(" "), ...files]);
  return { cert: readFileSync(path), key: readFileSync(`${path}.key`) };
}
