// A real PostgreSQL outside the sandbox, and its client inside.
import { expect, onTestFinished, test } from "bun:test";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { freePort } from "#test/support/http.ts";
import { lastTold } from "#test/support/model.ts";
import { model, product, until } from "#test/support/product.ts";
import { lacks as lacksProgram } from "#test/support/programs.ts";
import { lacks } from "./confined.ts";

const [DEBIAN] = new Bun.Glob("postgresql/*/bin/initdb").scanSync({ cwd: "/usr/lib", absolute: true });
const INITDB = DEBIAN ?? Bun.which("initdb");
const NOBODY = 65_534;

/** On a port and a socket of its own. It refuses to run as root. */
async function postgres() {
  const folder = mkdtempSync(join(tmpdir(), "cst-ptc-pg-"));
  chmodSync(folder, 0o777);
  const port = await freePort();
  const asUser = process.getuid() === 0 ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : [];
  const start = (name, ...args) =>
    Bun.spawn([...asUser, join(dirname(INITDB), name), ...args], { cwd: folder, env: {}, stderr: "ignore" });
  await start("initdb", "-D", "data", "-U", "app", "-A", "trust", "--no-sync").exited;
  const server = start("postgres", "-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", folder, "-F");
  onTestFinished(async () => {
    server.kill("SIGQUIT");
    await server.exited;
    rmSync(folder, { recursive: true });
  });
  await until(async () => (await start("pg_isready", "-h", folder, "-p", String(port), "-U", "app").exited) === 0);
  return { folder, port };
}

test.skipIf(lacks("bwrap") || lacksProgram("PostgreSQL", Boolean(INITDB)))(
  "psql reaches the user's PostgreSQL by its port and by its socket, once the policy opens them",
  async () => {
    const { folder, port } = await postgres();
    const socket = `${folder}/.s.PGSQL.${port}`;
    const query = (host) => `${dirname(INITDB)}/psql -h ${host} -p ${port} -U app -At -c 'select 6 * 7' postgres`;
    const p = product({ "query.sh": `${query("localhost")}; ${query(folder)}; true` });
    const code = 'return (await tools.run_shell({ command: "sh query.sh" })).stdout';
    const closed = await p.run(code, ["--preset", "basic"]);
    expect([closed.result.value, closed.calls[0].connections.map(({ to }) => to)]).toEqual([
      "",
      [`127.0.0.1:${port}`, socket],
    ]);
    const rules = [{ id: "database", decision: "allow", hosts: [`127.0.0.1:${port}`] }];
    p.policy(JSON.stringify({ sandbox: { sockets: [socket] }, rules }));
    expect(await p.value(code, ["--preset", "basic"])).toBe("42\n42\n");
  },
);

test.skipIf(lacks("bwrap") || lacksProgram("PostgreSQL", Boolean(INITDB)))(
  "an app that loads .env and queries the user's PostgreSQL opens from outside, after one question for each",
  async () => {
    const [database, port] = [await postgres(), await freePort()];
    const p = product({
      ".env": `DATABASE_URL=postgres://app:heron-0123456789@localhost:${database.port}/postgres\n`,
      "dev.sh": `. ./.env; echo "using $DATABASE_URL"; exec node app.js "$DATABASE_URL"`,
      "app.js": `const query = () => require("child_process").execFileSync("${dirname(INITDB)}/psql", [process.argv[2], "-Atc", "select 6 * 7"]);
        if (!process.argv[2]) process.exit(console.log("ready"));
        query();
        require("http").createServer((_, res) => res.end(query())).listen(${port}, () => console.log("ready"));`,
    });
    const start = `return await tools.terminal_session({ action: "exec", command: "sh", args: ["dev.sh"], until: "ready" })`;
    let page = "";
    const open = async () => {
      page = await (await fetch(`http://127.0.0.1:${port}`)).text();
      return { text: "It runs." };
    };
    const { flags, requests } = model([{ code: start }, { code: start }, open]);
    const { stdout } = await p.cli([...flags, "--preset", "basic", "Go"], { stdin: "y\ny\n" });
    expect([stdout.match(/Allow\?/g).length, page]).toEqual([2, "42\n"]);
    expect(lastTold(requests[2])).toContain("using [DATABASE_URL hidden]");
  },
);
