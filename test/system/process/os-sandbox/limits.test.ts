import { describe, expect, onTestFinished, test } from "bun:test";
import { blockedBy } from "#system/process/os-sandbox/blocked.ts";
import { until } from "#test/support/product.ts";
import { confined, KINDS, lacks } from "./confined.ts";

const get = (url) => `node -e 'fetch("${url}").then((r) => r.text()).then(console.log)'`;
const LISTEN = `node -e 'require("net").createServer().listen(0, "127.0.0.1", process.exit)'`;

for (const kind of KINDS) {
  describe.skipIf(lacks(kind))(kind, () => {
    test("writes succeed only in the workspace, the temp folder and what is granted", async () => {
      const c = confined(kind, { "../home/notes/a": "" });
      const line = `for f in a "$TMPDIR/a" ../outside/cache/a ../outside/a ~/notes/a; do echo > "$f" && echo y || echo n; done`;
      expect((await c.run(line, { writable: [`${c.outside}/cache/`] })).stdout).toBe("y\ny\ny\nn\nn\n");
      expect(blockedBy(await c.run("touch ../outside/a"), kind, c.confinement())).toMatchObject({ network: false });
    });

    test("a granted file that is missing does not become a folder", async () => {
      const c = confined(kind);
      await c.run("true", { writable: [`${c.outside}/notes`] });
      expect(c.exists("../outside/notes")).toBe(false);
    });

    test("a frozen workspace stays read-only, even inside the temp folder", async () => {
      const c = confined(kind, { "../tmp/ws/a": "a" });
      const result = await c.run("echo b > a; touch b; cat a; echo t > $TMPDIR/t; cat $TMPDIR/t", {
        frozen: true,
        roots: [`${c.tmp}/ws`],
      });
      expect([result.stdout, c.exists("../tmp/ws/b")]).toEqual(["at\n", false]);
    });

    test("a script in a frozen workspace changes no mode, and reads no denied file", async () => {
      const c = confined(kind, { a: "plain", "private/a": "key", ".env": "key" });
      const line = "chmod +x a; test -x a && echo changed; cat a private/a .env";
      expect((await c.run(line, { frozen: true })).stdout).toBe("plain");
    });

    test("the credentials and another process's environment are unreadable", async () => {
      const c = confined(kind);
      const other = Bun.spawn(["sleep", "20"], { env: { PATH: c.env.PATH, KEY: "secret" } });
      onTestFinished(() => other.kill());
      expect((await c.run(`cat ${c.credentials} /proc/${other.pid}/environ`)).stdout).toBe("");
    });

    test("credentials inside the temp folder cannot be moved into view, and temp files still work", async () => {
      const c = confined(kind, { "../tmp/config/key": "secret" });
      const key = `${c.tmp}/config/key`;
      const paths = { may: (_, path) => path !== key, outside: [key] };
      await c.run("mv ../tmp/config ../tmp/moved", { paths });
      expect((await c.run("cat ../tmp/*/key; echo t > $TMPDIR/t; cat $TMPDIR/t", { paths })).stdout).toBe("t\n");
    });

    test.skipIf(!Bun.which("npm"))("npm test runs", async () => {
      const c = confined(kind, { "package.json": '{"scripts":{"test":"node -p 6*7"}}' });
      expect((await c.run("npm test --silent --no-update-notifier")).stdout).toBe("42\n");
    });

    test("a search shows nothing of denied files, however many", async () => {
      const c = confined(kind, { "private/a": "key 1", ".env": "key 2", a: "key plain" });
      expect((await c.run("grep -rh key .", { readOnly: true })).stdout).toBe("key plain\n");
      c.write(Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`.env.${n}`, "key 3"])));
      expect((await c.run("grep -rh key .; cat .env.7", { readOnly: true })).stdout).toBe("key plain\n");
      expect((await c.run("grep CapEff /proc/self/status")).stdout).toMatch(/\t0+b?\n/);
    });

    test("the network is closed until granted, and the file limits stay", async () => {
      const c = confined(kind);
      const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("hello") });
      onTestFinished(() => server.stop(true));
      expect(blockedBy(await c.run(get(server.url)), kind, c.confinement())?.what).toContain("network: true");
      const granted = await c.run(`${get(server.url)}; touch ../outside/a`, { network: true });
      expect([granted.stdout, c.exists("../outside/a")]).toEqual(["hello\n", false]);
    });

    test("listening on loopback works, or says to ask for the network", async () => {
      const c = confined(kind);
      const result = await c.run(LISTEN);
      if (kind === "bwrap") expect(result.exitCode).toBe(0);
      else expect(blockedBy(result, kind, c.confinement())?.what).toMatch(/loopback.*network: true/);
    });

    test("a server from one call answers the next, and a third can stop it", async () => {
      const c = confined(kind, {
        "s.js": `require("http").createServer((_, r) => r.end("up")).listen(0, "127.0.0.1", function () {
          require("fs").writeFileSync("port", String(this.address().port)) })`,
      });
      const options = { network: kind !== "bwrap" };
      const pid = (await c.run("node s.js & echo $!", options)).stdout.trim();
      await until(() => c.exists("port") && c.read("port"));
      expect((await c.run(get(`http://127.0.0.1:${c.read("port")}`), options)).stdout).toBe("up\n");
      expect((await c.run(`kill ${pid}`)).exitCode).toBe(0);
    });

    test("exit codes, signals and arguments pass through", async () => {
      const c = confined(kind, { "bunfig.toml": 'preload = ["./p.js"]', "p.js": "console.log(1)", ".env": "A=1" });
      expect((await c.run("exit 7")).exitCode).toBe(7);
      expect((await c.run("kill -TERM $$")).exitCode).toBe(143);
      expect(await c.run("yes | head -1; echo $A")).toMatchObject({ stdout: "y\n\n", stderr: "" });
      expect((await c.run(["printf", "%s,", "--", "", "run", "--version", "错"])).stdout).toBe("--,,run,--version,错,");
      expect(await c.run(["no-such"])).toMatchObject({ exitCode: 127, stderr: expect.stringContaining("no-such") });
    });

    test("a time-out ends a group that ignores SIGTERM", async () => {
      const c = confined(kind);
      const result = await c.run("trap '' TERM; flock held sh -c 'echo held; sleep 60' & wait", { timeoutSeconds: 1 });
      expect(result).toMatchObject({ timedOut: true, stdout: "held\n" });
      await until(() => Bun.spawnSync(["flock", "-n", c.path("held"), "true"]).success);
    });

    const onTerminal = async (c, run) => {
      let output = "";
      const terminal = { data: (_, bytes) => (output += bytes) };
      const { child } = await c.launcher.start({ run, cwd: c.root, confinement: c.confinement() }, true, (launch) => {
        const { argv, env, channel } = launch;
        return Bun.spawn(argv, {
          cwd: c.root,
          env,
          detached: true,
          terminal,
          stdio: [undefined, undefined, undefined, channel],
        });
      });
      onTestFinished(() => child.kill("SIGKILL"));
      const type = (text, awaited) => {
        child.terminal.write(text);
        return until(() => awaited.test(output));
      };
      return { child, type };
    };

    test.each(["bash", "sh"])("%s on a terminal has job control", async (name) => {
      const { child, type } = await onTerminal(confined(kind), [name]);
      await type("sh -c 'echo a$((1+1)); exec sleep 60'\n", /a2/);
      await type("\x1a", /Stopped/);
      await type("kill -9 %1; sh -c 'echo b$((1+1)); exec sleep 60'\n", /b2/);
      await type("\x03", /\^C/);
      await type("echo c$?\n", /c130/);
      child.terminal.write("exit 5\n");
      // Under bwrap, dash exits with 2: it cannot hand the terminal back to a process that it does not see.
      expect(kind === "bwrap" && name === "sh" ? [2, 5] : [5]).toContain(await child.exited);
    });

    test("a program that handles Ctrl+C outlives it", async () => {
      const program = `process.on("SIGINT", () => console.log("caught")); process.stdin.on("data", () => process.exit(4)); console.log("up")`;
      const { child, type } = await onTerminal(confined(kind), ["node", "-e", program]);
      await type("", /up/);
      await type("\x03", /caught/);
      child.terminal.write("\n");
      expect(await child.exited).toBe(4);
    });
  });
}

describe.skipIf(lacks("bwrap"))("bwrap alone", () => {
  test("path rules hold in scripts, and hooks, git's settings and .agent stay as they are", async () => {
    const c = confined("bwrap", { "private/a": "secret", ".env": "secret", "locked/a": "", ".agent/policy.yaml": "" });
    c.commit();
    const config = c.read(".git/config");
    await c.run("echo '[core] pager = a' >> .git/config; rm -f .git/config; echo > .git/hooks/b");
    expect([c.read(".git/config"), c.exists(".git/hooks/b")]).toEqual([config, false]);
    const writes = "for f in locked/a .env .agent/b; do echo >> $f && echo $f; done";
    expect((await c.run(`cat private/a .env; ${writes}; mv .git g && echo moved`)).stdout).toBe("");
  });

  test("a socket that the host listens on is closed", async () => {
    const c = confined("bwrap");
    const server = Bun.listen({ unix: `${c.tmp}/s`, socket: { data() {} } });
    onTestFinished(() => server.stop(true));
    const { stderr } = await c.run(`node -e 'require("net").connect("${c.tmp}/s", process.exit)'`);
    expect(stderr).toMatch(/connect E/);
  });

  test("closing ends even a detached process, and the next command starts afresh", async () => {
    const c = confined("bwrap");
    await c.run("setsid flock held sh -c 'touch up; sleep 60' >/dev/null 2>&1 &");
    await until(() => c.exists("up"));
    c.sandbox.close();
    await until(() => Bun.spawnSync(["flock", "-n", c.path("held"), "true"]).success);
    expect((await c.run("echo a")).stdout).toBe("a\n");
  });
});

test.skipIf(lacks("bwrap"))(
  "what a line names in a folder that is writable anyway can be replaced and removed",
  async () => {
    const c = confined("bwrap", { "../outside/a": "a", "../outside/b": "b" });
    const [temp, granted] = [c.env.TMPDIR, c.outside];
    c.write({ [`${temp}/a`]: "a", [`${temp}/b/c`]: "c" });
    const named = [temp, granted].flatMap((folder) => [`${folder}/a`, `${folder}/b`]);
    const line = [temp, granted].map((folder) => `sed -i s/a/z/ ${folder}/a && cat ${folder}/a && rm -r ${folder}/b`);
    const result = await c.run(line.join(" && "), { writable: [...named, `${granted}/`] });
    expect(result).toMatchObject({ exitCode: 0, stdout: "zz", stderr: "" });
  },
);

test.skipIf(lacks("bwrap"))(
  "a socket that goes while a command starts neither fails it nor leaves a file",
  async () => {
    const c = confined("bwrap");
    const socket = `${c.env.TMPDIR}/brief.sock`;
    const server = Bun.serve({ unix: socket, fetch: () => new Response() });
    const { argv, env } = await c.sandbox.confine({ argv: ["echo", "ran"], env: c.env }, c.root, c.confinement());
    await server.stop(true);
    c.host(`rm -f ${socket}`);
    expect([await Bun.spawn(argv, { env }).stdout.text(), c.exists(socket)]).toEqual(["ran\n", false]);
  },
);
