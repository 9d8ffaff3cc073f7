// The sandbox's proxy on its own. Made-up names are resolved by a table, to servers on loopback.
import { expect, onTestFinished, test } from "bun:test";
import { once } from "node:events";
import { createServer } from "node:net";
import fc from "fast-check";
import { serveProxy } from "#system/network/proxy/proxy.ts";
import { dial, headOf, join, readByte, readBytes, readHead } from "#system/network/proxy/streams.ts";
import { httpTunnel, readSocksAddress, socksTunnel } from "#system/network/proxy/tunnel.ts";

async function listening(accept) {
  const server = createServer({ allowHalfOpen: true }, accept).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

const echo = () => listening((client) => client.on("error", () => {}).pipe(client));
const connect = (port) => dial({ host: "127.0.0.1", port });
const rest = async (socket) => Buffer.concat(await socket.toArray());

async function proxy({ env = {}, refuse = (_) => false, answers = [["127.0.0.1"]] } = {}) {
  const seen = { judged: [], lookedUp: [] };
  const client = {
    env,
    resolve: async (name) => answers[Math.min(seen.lookedUp.push(name), answers.length) - 1],
    refusal: async (to) => (seen.judged.push(to) && refuse(to) ? "Not that one." : undefined),
  };
  const port = await listening((socket) => serveProxy(socket, client));
  const send = async (bytes) => (await rest((await connect(port)).end(bytes))).toString();
  return { ...seen, port, send };
}

test.each([
  ["CONNECT", (socket, to) => httpTunnel(socket, to, [])],
  ["SOCKS5", socksTunnel],
])("%s carries megabytes both ways, and the reply after the client's end", async (_, tunnel) => {
  const [port, p] = await Promise.all([echo(), proxy()]);
  const socket = await connect(p.port);
  await tunnel(socket, { host: "Registry.Example.", port });
  const sent = Buffer.alloc(8 * 2 ** 20, "0123456789abcdef!");
  expect((await rest(socket.end(sent))).equals(sent)).toBe(true);
  expect(p.judged).toEqual([
    { host: "registry.example", port },
    { host: "registry.example", port, address: "127.0.0.1" },
  ]);
});

test("a plain request goes on with the judged host, and without what was meant for the proxy", async () => {
  const [port, p] = await Promise.all([echo(), proxy()]);
  const headers = "Host: other.example\r\nProxy-Connection: keep-alive\r\nContent-Length: 2";
  expect(await p.send(`POST http://a.example:${port}?q HTTP/1.1\r\n${headers}\r\n\r\nhi`)).toBe(
    `POST /?q HTTP/1.1\r\nHost: a.example:${port}\r\nContent-Length: 2\r\nConnection: close\r\n\r\nhi`,
  );
});

test("a refused name is not even looked up", async () => {
  const p = await proxy({ refuse: () => true });
  expect(await p.send("CONNECT secret.example:443 HTTP/1.1\r\n\r\n")).toStartWith("HTTP/1.1 403 Not that one.");
  expect(p.lookedUp).toEqual([]);
});

test("a name is looked up once, and every address that it gives is judged", async () => {
  const port = await echo();
  const refuse = ({ address }) => address === "127.0.0.3";
  const p = await proxy({ refuse, answers: [["127.0.0.1"], ["127.0.0.1", "127.0.0.3"]] });
  const request = `CONNECT a.example:${port} HTTP/1.1\r\n\r\nearly`;
  expect([await p.send(request), p.lookedUp.length]).toEqual(["HTTP/1.1 200 Connection established\r\n\r\nearly", 1]);
  expect(await p.send(request)).toStartWith("HTTP/1.1 403");
});

test("an address in another spelling is judged as the one that it is", async () => {
  const p = await proxy({ refuse: () => true });
  for (const host of ["0x7f.3", "2130706435", "[::ffff:127.0.0.3]"]) await p.send(`CONNECT ${host}:9 HTTP/1.1\r\n\r\n`);
  expect(p.judged.map(({ host }) => host)).toEqual(Array(3).fill("127.0.0.3"));
});

test("the user's HTTP proxy gets the name and the password, unless NO_PROXY exempts the host", async () => {
  const heads = [];
  const theirs = await listening(async (client) => {
    heads.push(await readHead(client));
    client.resume().end(headOf(["HTTP/1.1 200 Theirs"]));
  });
  const env = { HTTP_PROXY: `http://me:p%40ss@127.0.0.1:${theirs}`, no_proxy: ".inside.example" };
  const [port, p] = await Promise.all([echo(), proxy({ env })]);
  await p.send(`CONNECT a.example:${port} HTTP/1.1\r\n\r\n`);
  expect(await p.send(`GET http://a.example:${port}/x HTTP/1.1\r\n\r\n`)).toStartWith("HTTP/1.1 200 Theirs");
  expect(await p.send(`GET http://b.inside.example:${port}/x HTTP/1.1\r\n\r\n`)).toStartWith("GET /x");
  const login = `Proxy-Authorization: Basic ${btoa("me:p@ss")}`;
  expect(heads.map((head) => [head[0], head.includes(login)])).toEqual([
    [`CONNECT a.example:${port} HTTP/1.1`, true],
    [`GET http://a.example:${port}/x HTTP/1.1`, true],
  ]);
  expect(p.lookedUp).toEqual(["b.inside.example"]);
});

test("the user's SOCKS proxy gets them too", async () => {
  const port = await echo();
  const seen = [];
  const theirs = await listening(async (client) => {
    const counted = async () => readBytes(client, await readByte(client));
    await readByte(client);
    await counted();
    client.write(Buffer.from([5, 2]));
    await readByte(client);
    seen.push(String(await counted()), String(await counted()));
    client.write(Buffer.from([1, 0]));
    await readBytes(client, 3);
    seen.push(await readSocksAddress(client));
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    await join(client, connect(port));
  });
  const p = await proxy({ env: { all_proxy: `socks5h://me:pass@127.0.0.1:${theirs}` } });
  expect(await p.send(`CONNECT a.example:${port} HTTP/1.1\r\n\r\nhi`)).toEndWith("\r\n\r\nhi");
  expect(seen).toEqual(["me", "pass", { host: "a.example", port }]);
});

test("whatever a client sends, the connection ends, and an endless head is refused", async () => {
  const p = await proxy({ refuse: () => true });
  const starts = fc.constantFrom(
    "",
    "\x05\x01\x00\x05\x01\x00",
    "\x05\x01\x00\x05\x01\x00\x03",
    "CONNECT ",
    "GET http://",
  );
  const ends = fc.constantFrom("", ":80 HTTP/1.1\r\n\r\n");
  const property = fc.asyncProperty(starts, fc.string({ unit: "binary" }), ends, async (...parts) => {
    expect(await p.send(parts.join(""))).toMatch(/^(HTTP\/1\.1 40[03] |\p{Cc})/u);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(await p.send(`GET /${"a".repeat(100_000)}`)).toContain("longer than 65536 bytes");
  expect(p.lookedUp).toEqual([]);
});
