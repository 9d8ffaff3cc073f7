// The sandbox's network as a user meets it. Servers on 127.0.0.2 and 127.0.0.3 stand for other hosts.
import { describe, expect, onTestFinished, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { answering } from "#test/support/answering.ts";
import { freePort } from "#test/support/http.ts";
import { model, OPEN, product, until } from "#test/support/product.ts";
import { lacks as lacksProgram } from "#test/support/programs.ts";
import { lacks } from "./confined.ts";

const BASIC = ["--preset", "basic"];
/** The user says yes to the network. */
const GRANTING = [...BASIC, "-C", "shell,write"];

function site(hostname) {
  const seen = { visits: 0 };
  const server = Bun.serve({ hostname, port: 0, fetch: () => new Response(`visit ${++seen.visits};`) });
  onTestFinished(() => server.stop(true));
  return Object.assign(seen, { port: server.port, host: `${hostname}:${server.port}` });
}

const sh = (command, more = {}) => `(await tools.run_shell(${JSON.stringify({ command, ...more })}))`;
const told = (ran) =>
  ran
    .all("notice")
    .map(({ text }) => text)
    .join("\n");
const SERVE = `require("http").createServer((_, res) => res.end("inside")).listen(process.argv[2], "0.0.0.0", () => console.log("ready"))`;
const serve = (port, network = false) =>
  `await tools.terminal_session({ action: "exec", command: "node", args: ["serve.js", "${port}"], until: "ready", network: ${network} });`;

describe.skipIf(lacks("bwrap") || lacksProgram("curl"))("under bubblewrap", () => {
  test("an allowed host is reached unasked by HTTP, CONNECT and SOCKS5, and another is refused with the cure", async () => {
    const [ours, theirs] = [site("127.0.0.2"), site("127.0.0.3")];
    const ways = ["", "--proxytunnel", '--proxy "socks5h${http_proxy#http}"'];
    const lines = [ours, theirs].flatMap(({ host }) => ways.map((way) => `curl -sf ${way} http://${host}`));
    const p = product({ "get.sh": lines.join("\n") });
    p.policy([{ id: "ours", decision: "allow", hosts: [ours.host] }]);
    const ran = await p.run(`${sh("sh get.sh")}; return ${sh(`curl -s http://${ours.host}`)}.stdout`, BASIC);
    expect([ran.result.value, theirs.visits]).toEqual(["visit 4;", 0]);
    expect(told(ran)).toContain(`decision: allow, hosts: ["${theirs.host}"]`);
    expect(ran.calls[0].connections).toEqual([
      { to: ours.host, decision: "allow", rule: "ours" },
      { to: theirs.host, decision: "deny", rule: "mode" },
    ]);
  });

  test("large bodies arrive whole in both directions, also for a slow reader and several at once", async () => {
    const bytes = randomBytes(12 * 2 ** 20);
    const echo = async (request) => new Response(await request.bytes());
    const server = Bun.serve({ hostname: "127.0.0.2", port: 0, fetch: echo });
    onTestFinished(() => server.stop(true));
    const ways = ["", "--proxytunnel --limit-rate 40M", '--proxy "socks5h${http_proxy#http}"'];
    const lines = ways.map((way) => `curl -sSf ${way} --data-binary @body ${server.url} | cmp - body && echo same &`);
    const p = product({ "send.sh": `${lines.join("\n")}\nwait` });
    await Bun.write(p.path("body"), bytes);
    p.policy([{ id: "echo", decision: "allow", hosts: ["127.0.0.2"] }]);
    expect(await p.value(`return ${sh("sh send.sh")}`, BASIC)).toMatchObject({
      stdout: "same\n".repeat(3),
      stderr: "",
    });
  });

  test("a connection waits for one question, and always is remembered", async () => {
    const sites = [site("127.0.0.2"), site("127.0.0.3"), site("127.0.0.4")];
    const p = product({ "get.sh": sites.map(({ host }) => `curl -sf http://${host}\n`.repeat(2)).join("") });
    const code = `return ${sh("sh get.sh; true")}.stdout`;
    const first = await answering(p, code, ["y", "p", "n not that one"], []);
    expect([first.asked, ...sites.map(({ visits }) => visits)]).toEqual([3, 2, 2, 0]);
    expect(first.told).toContain("not that one");
    await p.run(code, BASIC);
    expect(sites.map(({ visits }) => visits)).toEqual([2, 4, 0]);
  });

  test.skipIf(lacksProgram("npm"))(
    "an install asks once for its registry, however many connections it makes",
    async () => {
      const pack = (name) =>
        new Bun.Archive(
          { "package/package.json": JSON.stringify({ name, version: "1.0.0" }) },
          { compress: "gzip" },
        ).bytes();
      const registry = Bun.serve({
        hostname: "127.0.0.2",
        port: 0,
        async fetch({ url }) {
          const [name, packed] = new URL(url).pathname.slice(1).split(".");
          const release = { name, version: "1.0.0", dist: { tarball: `${url}.tgz` } };
          return packed ? new Response(await pack(name)) : Response.json({ name, versions: { "1.0.0": release } });
        },
      });
      onTestFinished(() => registry.stop(true));
      const p = product({
        "package.json": '{"dependencies":{"a":"1","b":"1","c":"1"}}',
        ".npmrc": `registry=${registry.url}\naudit=false\nupdate-notifier=false`,
      });
      p.policy([{ id: "other", decision: "allow", hosts: ["other.example"] }]);
      const { asked, stdout } = await answering(p, sh("npm install"), ["y"], []);
      expect([asked, p.exists("node_modules/c/package.json")]).toEqual([1, true]);
      expect(stdout).toContain(`connect to ${registry.url.host}`);
    },
  );

  test("a deny holds with the network granted, also for a program that ignores the proxy", async () => {
    const [ours, theirs, local] = [site("127.0.0.2"), site("127.0.0.3"), site("127.0.0.1")];
    const gets = [ours, theirs, local].map(
      ({ host }) => `curl -s http://${host}; curl -s --noproxy '*' http://${host}`,
    );
    const p = product({ "get.sh": `${gets.join("\n")}; true` });
    p.policy([{ id: "theirs", decision: "deny", hosts: ["127.0.0.3"] }]);
    const ran = await p.run(sh("sh get.sh", { network: true }), GRANTING);
    expect([ours.visits, theirs.visits, local.visits]).toEqual([2, 0, 2]);
    expect(told(ran)).toMatch(/127\.0\.0\.3.*"theirs"/);
  });

  test("with no rule on hosts, a grant is the machine's own network", async () => {
    const line = "readlink /proc/self/ns/net; echo $http_proxy";
    const p = product({ "look.sh": line });
    const seen = await p.value(`return ${sh("sh look.sh", { network: true })}.stdout`, GRANTING);
    expect(seen).toBe(Bun.spawnSync(["sh", "-c", line], { env: p.env }).stdout.toString());
  });

  test("a job without the network does not get that of a later command", async () => {
    const other = site("127.0.0.2");
    const p = product({
      "job.sh": `until [ -e go ]; do sleep 0.02; done; curl -s http://${other.host} > got; touch done`,
      "wait.sh": "touch go; until [ -e done ]; do sleep 0.02; done; cat got",
    });
    p.policy([
      { id: "none", decision: "deny", hosts: ["prod.example"] },
      { id: "wait", decision: "allow", commands: ["sh wait.sh"], network: true },
    ]);
    const got = await p.value(`${sh("sh job.sh >/dev/null 2>&1 &")}; return ${sh("sh wait.sh")}.stdout`, BASIC);
    expect([got, other.visits]).toEqual([expect.stringContaining("refused a connection"), 0]);
  });

  test("a job that connects between commands is asked about at the next one", async () => {
    const database = site("127.0.0.1");
    const get = `curl -s ${database.host}`;
    const p = product({
      "job.sh": `until [ -e go ]; do sleep 0.02; done; ${get}; touch tried; until [ -e on ]; do sleep 0.02; done; ${get}`,
    });
    const between = async () => {
      p.write({ go: "" });
      await until(() => p.exists("tried"));
      return { code: sh("echo next") };
    };
    const after = async () => {
      p.write({ on: "" });
      await until(() => database.visits > 0);
      return { text: "Done." };
    };
    const { flags } = model([{ code: sh("sh job.sh >/dev/null 2>&1 &") }, between, after]);
    const { stdout } = await p.cli([...flags, ...BASIC, "Go"], { stdin: "y\n" });
    expect([stdout.match(/Allow\?/g).length, database.visits]).toEqual([1, 1]);
    expect(stdout).toContain(`wants to connect to ${database.host}`);
  });

  test("Node 22, which warns of the proxy, is pointed at it only where a connection is likely", async () => {
    const p = product({
      "node/bin/node": "",
      "node/include/node/node_version.h": "#define NODE_MAJOR_VERSION 22\n",
      "look.sh": "echo $NODE_USE_ENV_PROXY",
    });
    chmodSync(p.path("node/bin/node"), 0o755);
    const env = { PATH: `${p.path("node/bin")}:${p.env.PATH}` };
    const seen = () => p.value(`return ${sh("sh look.sh")}.stdout`, BASIC, { env });
    expect(await seen()).toBe("\n");
    p.policy([{ id: "api", decision: "allow", hosts: ["api.example"] }]);
    expect(await seen()).toBe("1\n");
  });

  test("a port and a socket of the user's machine are opened by a trusted policy only", async () => {
    const [database, other] = [site("127.0.0.1"), site("127.0.0.1")];
    const p = product();
    const socket = `${p.tmp}/db.sock`;
    const server = Bun.serve({ unix: socket, fetch: () => new Response("socket;") });
    onTestFinished(() => server.stop(true));
    const rules = [{ id: "database", decision: "allow", hosts: [`localhost:${database.port}`] }];
    p.write({
      ".agent/policy.json": JSON.stringify({ sandbox: { sockets: [socket] }, rules }),
      "use.sh": `curl -s ${database.host}; curl -s ${other.host}; curl -s --unix-socket ${socket} http://localhost/; true`,
    });
    const code = `return ${sh("sh use.sh")}.stdout`;
    const untrusted = await p.run(code, BASIC);
    expect(untrusted.result.value).toBe("");
    expect(told(untrusted)).toContain(`add "${socket}" to sandbox.sockets`);
    await p.cli(["trust", "-y"]);
    expect(await p.value(code, BASIC)).toBe("visit 1;socket;");
  });

  test("a port is opened by a question, while the command waits", async () => {
    const database = site("127.0.0.1");
    const p = product({ "use.sh": `curl -s localhost:${database.port} ${database.host}` });
    const code = `return ${sh("sh use.sh")}.stdout`;
    expect(await answering(p, code, ["p"], [])).toMatchObject({ asked: 1, told: expect.stringContaining("visit 2;") });
    expect(await p.value(code, BASIC)).toBe("visit 3;visit 4;");
  });

  test("a socket is opened by a question, while the command waits", async () => {
    const p = product();
    const server = Bun.serve({ unix: `${p.tmp}/db.sock`, fetch: () => new Response("from the socket") });
    onTestFinished(() => server.stop(true));
    p.write({ "use.sh": `curl -s --unix-socket ${p.tmp}/db.sock http://localhost/` });
    const code = `return ${sh("sh use.sh")}.stdout`;
    expect(await answering(p, code, ["p"], [])).toMatchObject({
      asked: 1,
      told: expect.stringContaining("from the socket"),
    });
    expect(await p.value(code, BASIC)).toBe("from the socket");
  });

  test("a test's server that comes and goes on a taken port is not reported", async () => {
    const script = `const server = require("net").createServer().listen(${site("127.0.0.1").port}, () => setTimeout(() => server.close(), 800))`;
    const ran = await product({ "brief.js": script }).agent([
      { code: `${OPEN}return tools.run_shell({ command: "node brief.js" })` },
    ]);
    expect(ran.all("result")[0].value.exitCode).toBe(0);
    expect(told(ran)).not.toContain("is taken");
  });

  test("a server is forwarded to the user's loopback alone, and a taken port is reported", async () => {
    const [port, taken] = [await freePort(), site("127.0.0.1")];
    const p = product({ "serve.js": SERVE });
    const seen = [];
    const look = async () => {
      const get = (host) =>
        fetch(`http://${host}:${port}`).then(
          (reply) => reply.text(),
          () => "closed",
        );
      seen.push(await get("127.0.0.1"), await get("127.0.0.2"));
      return { text: "It runs." };
    };
    const ran = await p.agent([{ code: OPEN + serve(port) + serve(taken.port) }, look]);
    expect(seen).toEqual(["inside", "closed"]);
    expect(ran.all("servers").map(({ servers }) => servers)).toContainEqual(
      [
        { port, taken: false },
        { port: taken.port, taken: true },
      ].sort((a, b) => a.port - b.port),
    );
    expect(told(ran)).toContain(`localhost:${port}`);
    expect(told(ran)).toContain(`Port ${taken.port} is taken`);
    await until(() =>
      fetch(`http://127.0.0.1:${port}`).then(
        () => false,
        () => true,
      ),
    );
  });

  test("commands with and without the network see each other's servers", async () => {
    const [without, granted] = [await freePort(), await freePort()];
    const p = product({ "serve.js": SERVE, "get.sh": `curl -s localhost:${without} localhost:${granted}` });
    const gets = [false, true].map((network) => `${sh("sh get.sh", { network })}.stdout`);
    const code = `${serve(without)}${serve(granted, true)} return [${gets}]`;
    expect(await p.value(code, GRANTING)).toEqual(["insideinside", "insideinside"]);
  });

  test("a socket that a command with the network made is open to one without", async () => {
    const p = product({ "serve.js": SERVE.replace(', "0.0.0.0"', "") });
    p.write({ "get.sh": `curl -s --unix-socket ${p.tmp}/own.sock http://localhost/` });
    expect(await p.value(`${serve(`${p.tmp}/own.sock`, true)} return ${sh("sh get.sh")}.stdout`, GRANTING)).toBe(
      "inside",
    );
  });

  test.skipIf(lacksProgram("ssh"))("git's ssh goes through the proxy", async () => {
    let greeting = "";
    const server = createServer((client) => {
      client.on("data", (data) => {
        greeting += data;
        client.destroy();
      });
    }).listen(0, "127.0.0.2");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const p = product();
    p.policy([{ id: "forge", decision: "allow", hosts: ["127.0.0.2"] }]);
    const ran = await p.run(`return ${sh(`git clone ssh://git@127.0.0.2:${server.address().port}/a.git`)}`, BASIC);
    expect(greeting, JSON.stringify(ran.result)).toStartWith("SSH-2.0-");
    expect(ran.calls[0].connections).toMatchObject([{ decision: "allow", rule: "forge" }]);
  });
});

test.skipIf(lacks("landlock"))("the start and doctor say that Landlock cannot hold connections to a rule", async () => {
  const p = product();
  p.policy([{ id: "prod", decision: "deny", hosts: ["*.prod.example"] }]);
  const env = { CST_SANDBOX: "landlock" };
  expect((await p.run("return 1", [], { env })).stderr).toContain("Under landlock, rules on hosts (prod) see only");
  expect((await p.cli(["doctor"], { env })).stdout).toContain("hosts rules see command lines, not connections");
});
