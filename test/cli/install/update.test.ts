import { expect, onTestFinished, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { ownFileName, readSums } from "#cli/install/release.ts";
import { version } from "#package.json";
import { certificate, httpProxy } from "#test/model/providers/proxies.ts";
import { startServer } from "#test/support/http.ts";
import { until } from "#test/support/product.ts";
import { BUILT, machine, serve, standIn } from "./machine.ts";

const NEWER = "99.0.0";
const PACKED = ownFileName();

function installed() {
  const m = machine();
  m.put();
  return { ...m, update: (args, env?) => m.run([m.executable, "update", ...args], env) };
}

test("it follows a redirect to another host, swaps itself, and keeps the old one", async () => {
  const m = installed();
  const labelled = (name, file) => name === PACKED && new Response(file, { headers: { "content-encoding": "gzip" } });
  const storage = serve(m.release(NEWER), labelled);
  const url = serve("", (name) => Response.redirect(`${storage}/${name}`));
  const { code, stdout } = await m.update(["--from", `${url}/`]);
  expect([code, stdout]).toEqual([0, expect.stringContaining(`${version} with ${NEWER}`)]);
  expect([await m.versionOf(), await m.versionOf(join(m.bin, ".cst-ptc", "previous"))]).toEqual([NEWER, version]);
  expect(JSON.parse(m.read(join(m.bin, ".cst-ptc", "install.json")))).toEqual({ version: 1, releases: url });
  expect(m.kept()).toEqual(["install.json", "previous"]);
});

test("--rollback brings back the one before, and keeps the one that it replaces", async () => {
  const m = installed();
  expect((await m.update(["--rollback"])).stderr).toContain("No earlier version is kept");
  const backup = join(m.bin, ".cst-ptc", "previous");
  m.write({ [backup]: standIn("0.0.1") }, 0o755);
  await m.update(["--rollback"]);
  expect([await m.versionOf(), await m.versionOf(backup)]).toEqual(["0.0.1", version]);
});

test("the same version is left alone, and an older one needs --force", async () => {
  const m = installed();
  expect((await m.update(["--from", m.release(version)])).stdout).toContain("up to date");
  const older = m.release(`${version}-rc.1`);
  expect(await m.update(["--from", older])).toMatchObject({ code: 2, stderr: expect.stringMatching(/older.*--force/) });
  expect(await m.versionOf()).toBe(version);
  await m.update(["--from", older, "--force"]);
  expect(await m.versionOf()).toBe(`${version}-rc.1`);
});

const onPacked = (answer) => (m) => serve(m.release(NEWER), (name, file) => name === PACKED && answer(file));
const never = () => new Response(new ReadableStream({ start: (stream) => stream.enqueue(new Uint8Array(9)) }));

test.each([
  ["a download cut short", onPacked((file) => new Response(file.slice(0, 20))), /does not match its checksum/],
  ["another executable", onPacked(() => new Response(Bun.gzipSync("#!/bin/sh\ntouch hit"))), /does not match/],
  ["a stall", onPacked(never), /stalled/],
  ["a server's fault", onPacked(() => new Response("", { status: 503 })), /answered 503/],
  [
    "a redirect to no address",
    onPacked(() => new Response("", { status: 302, headers: { location: "data:,x" } })),
    /not https/,
  ],
  [
    "endless redirects",
    onPacked(() => new Response("", { status: 302, headers: { location: PACKED } })),
    /without end/,
  ],
  ["a page in place of the sums", () => serve("", () => new Response("<html>")), /does not list VERSION/],
  ["endless sums", () => serve("", () => new Response(new Uint8Array(2 ** 21))), /over the limit/],
  ["no build for this system", (m) => m.release(NEWER, { name: "other.gz" }), /does not list cst-ptc-/],
  ["a VERSION that is none", (m) => m.release("latest"), /not a version/],
  ["a file that is not gzip", (m) => m.release(NEWER, { files: { [PACKED]: "text" } }), /Cannot unpack/],
  ["a build that cannot start", (m) => m.release(NEWER, { content: "#!/bin/sh\necho no libc >&2; exit 1" }), /no libc/],
  ["a build of another version", (m) => m.release(NEWER, { content: standIn("0.0.1") }), /is version 0\.0\.1/],
])("%s changes nothing", async (_, place, message) => {
  const m = installed();
  const backup = join(m.bin, ".cst-ptc", "previous");
  m.write({ [backup]: "older" });
  const env = message.test("stalled") ? { CST_STALL_TIMEOUT: "2" } : {};
  const { code, stderr } = await m.update(["--from", place(m)], env);
  expect(stderr).toMatch(message);
  expect([code, await m.versionOf(), m.kept(), m.read(backup), m.exists("hit")]).toEqual([
    1,
    version,
    ["previous"],
    "older",
    false,
  ]);
});

test("Ctrl+C during the download leaves no draft", async () => {
  const m = installed();
  const child = Bun.spawn([m.executable, "update", "--from", onPacked(never)(m)], { env: m.env, stderr: "ignore" });
  onTestFinished(() => child.kill("SIGKILL"));
  await until(() => m.exists(join(m.bin, ".cst-ptc")) && m.kept().length > 0);
  child.kill("SIGINT");
  expect([await child.exited, m.kept()]).toEqual([130, []]);
});

test("https goes through the proxy, needs a trusted certificate, and never falls back to http", async () => {
  const m = installed();
  const proxy = await httpProxy();
  const tls = certificate(m.path("cert.pem"));
  const folder = m.release(NEWER);
  const url = serve(folder, undefined, tls);
  const env = { HTTPS_PROXY: `http://127.0.0.1:${proxy.port}`, NODE_TLS_REJECT_UNAUTHORIZED: "0" };
  expect((await m.update(["--from", url], env)).stderr).toMatch(/self.signed/);

  const trusting = { HTTPS_PROXY: env.HTTPS_PROXY, NODE_EXTRA_CA_CERTS: m.path("cert.pem") };
  const plain = serve(folder);
  const lowering = serve("", (name) => Response.redirect(`${plain}/${name}`), tls);
  expect((await m.update(["--from", lowering], trusting)).stderr).toContain("not https");
  proxy.hosts.length = 0;
  await m.update(["--from", url], trusting);
  expect([await m.versionOf(), proxy.hosts[0]]).toEqual([NEWER, "localhost"]);
});

test("a server that runs from the executable goes on through an update", async () => {
  const m = installed();
  const content = `#!/bin/sh\n[ "$1" = --version ] && echo "cst-ptc ${NEWER}" && exit\nexec '${BUILT}' "$@"\n`;
  const server = await startServer(["serve"], { cwd: m.root, env: m.env }, [m.executable]);
  onTestFinished(() => server.child.kill("SIGKILL"));
  await m.update(["--from", m.release(NEWER, { content })]);
  const { result } = await (await (await server.session()).run("return 6 * 7")).ended();
  expect([await m.versionOf(), result]).toEqual([NEWER, expect.objectContaining({ value: 42 })]);
});

test("a link to the executable stays a link", async () => {
  const m = installed();
  m.link(m.executable, "link");
  await m.run([m.path("link"), "update", "--from", m.release(NEWER)]);
  expect([await m.versionOf(), fs.readlinkSync(m.path("link"))]).toEqual([NEWER, m.executable]);
});

test("it says who else owns the executable, or that it knows no releases", async () => {
  const m = installed();
  m.write({ "clone/scripts/launch.mjs": "" });
  const refusal = async (path) => {
    const { code, stderr } = await m.run([path, "update"]);
    return `${code} ${stderr}`;
  };
  expect(await refusal(m.put(m.path("node_modules/cst-ptc/dist/cst-ptc")))).toMatch(/^2 .*npm installed.*npm install/);
  expect(await refusal(m.put(m.path("clone/dist/cst-ptc")))).toMatch(/^2 .*checkout.*git pull/);
  expect(await refusal(m.executable)).toMatch(/^2 .*No place of releases.*--from/);
  m.write({ [join(m.bin, ".cst-ptc", "install.json")]: '{"version":2}' });
  expect(await refusal(m.executable)).toMatch(/^2 .*newer cst-ptc/);
});

test("a release that Windows has saved is read", async () => {
  const m = installed();
  const folder = m.release(NEWER, { files: { VERSION: `\ufeffv${NEWER}\r\n` } });
  const sums = join(folder, "SHA256SUMS");
  m.write({ [sums]: Buffer.from(`\ufeff${m.read(sums).replaceAll("\n", "\r\n\r\n")}`, "utf16le") });
  await m.update([], { CST_RELEASES: folder });
  expect(await m.versionOf()).toBe(NEWER);
});

test("sums are read in either mode and case", () => {
  const parts = [
    fc.stringMatching(/^[\da-fA-F]{64}$/),
    fc.constantFrom("  ", " *", "  ./"),
    fc.stringMatching(/^\w[\w.-]*$/),
  ];
  const property = fc.property(...parts, (sum, gap, name) => {
    expect([...readSums(`# a note\n${sum}${gap}${name}\n${sum.slice(1)}  short\n`)]).toEqual([
      [name, sum.toLowerCase()],
    ]);
  });
  fc.assert(property, { seed: 1 });
});
