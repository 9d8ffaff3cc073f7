// A real PostgreSQL outside the sandbox, and its client inside.
import { expect, onTestFinished, test } from "bun:test";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { freePort } from "#test/support/http.ts";
import { product, until } from "#test/support/product.ts";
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
