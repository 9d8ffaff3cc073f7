import { describe, expect, onTestFinished, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sandboxReport } from "#system/process/os-sandbox/choose.ts";
import { confined } from "./confined.ts";

// The GitHub workflow runs these, on an image that has git, Node, Python and a JDK.
describe.if(process.platform === "darwin")("under Seatbelt", () => {
  test("the system accepts the whole profile", () => {
    expect(sandboxReport(process.env).find(({ kind }) => kind === "seatbelt")).toMatchObject({ works: true });
  });

  test("everyday programs run, and write only in the workspace", async () => {
    const { run, host, home, root } = confined("seatbelt", { a: "a" });
    host("git init -q");
    const line = `git add -A && git commit -qm a && node -p "os.cpus().length > 0" && python3 -c "import multiprocessing as m; m.Lock()"`;
    expect(await run(line)).toMatchObject({ exitCode: 0, stdout: "true\n" });
    await run(`touch made ${home}/made .git/hooks/pre-commit`);
    const made = [join(root, "made"), join(home, "made"), join(root, ".git/hooks/pre-commit")];
    expect(made.map(existsSync)).toEqual([true, false, false]);
  });

  test("a hidden file cannot be read, nor moved into view with a folder above it", async () => {
    const { run, credentials } = confined("seatbelt", { "a/b/.env": "secret", "c/d": "" });
    const { stdout } = await run(`cat a/b/.env ${credentials}; mv a/b a/x; mv a y; cat a/x/.env y/b/.env; mv c e; ls`);
    expect(stdout).toBe("a\ne\n");
  });

  test("the JVM reaches a server on loopback", async () => {
    const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
    onTestFinished(() => server.stop(true));
    const main = `new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()).close();
      new java.net.Socket("127.0.0.1", ${server.port}).close(); System.out.print("reached");`;
    const files = { "A.java": `class A { public static void main(String[] words) throws Exception { ${main} } }` };
    const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin/java") : "java";
    expect((await confined("seatbelt", files).run(`${java} A.java`)).stdout).toBe("reached");
  });

  test("no process outside can be signalled", async () => {
    expect((await confined("seatbelt").run(`kill -0 ${process.pid}`)).exitCode).not.toBe(0);
  });
});
