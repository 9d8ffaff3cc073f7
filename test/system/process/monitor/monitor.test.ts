import { describe, expect, onTestFinished, test } from "bun:test";
import fs from "node:fs";
import { pathForSystem } from "#system/files/path-bytes.ts";
import { LocalTerminals } from "#system/process/terminal/local-terminals.ts";
import { until } from "#test/support/product.ts";
import { lacks as lacksProgram } from "#test/support/programs.ts";
import { confined, KINDS, lacks } from "../os-sandbox/confined.ts";

/** Commands whose writes in the workspace are listed in `heard`, as "kind [from] path". */
function watched(kind, files = {}, before = (_write): void | Promise<void> => {}) {
  const heard = [];
  const commands = [];
  const starting = (start) => {
    const command = { ...start, ended: false, missed: 0 };
    commands.push(command);
    return {
      before(write) {
        if (!write.path.startsWith(`${c.root}/`)) return;
        const names = [write.from, write.path].flatMap((path) => (path ? path.slice(c.root.length + 1) : []));
        heard.push([write.kind, ...names].join(" "));
        return before(write);
      },
      missed: () => command.missed++,
      ended() {
        command.ended = true;
      },
    };
  };
  const c = confined(kind, files, { starting });
  return { ...c, heard, commands };
}

for (const kind of KINDS) {
  describe.skipIf(lacks(kind) || lacks("seccomp"))(kind, () => {
    test("each change is heard by its real path, and calls that change nothing are not", async () => {
      const c = watched(kind, { old: "1", "sub/kept": "2" });
      c.link("sub", "way");
      c.link(c.path("sub/kept"), "alias");
      const { stderr } = await c.run(`cat old > /dev/null; mkdir -p sub; rm -f absent; echo > /dev/stdout
        echo a > new; echo b >> old; echo c > alias; mkdir way/d; cd way/d; ln ../kept hard; ln -s nowhere soft
        echo d > soft; mv hard ../../moved; chmod +x ../../alias; rm soft nowhere; cd ../..; rmdir way/d/`);
      expect(stderr).toBe("");
      expect(c.heard).toEqual([
        "create new",
        "overwrite old",
        "overwrite sub/kept",
        "mkdir sub/d",
        "link sub/kept sub/d/hard",
        "create sub/d/soft",
        "create sub/d/nowhere",
        "rename sub/d/hard moved",
        "attributes sub/kept",
        "delete sub/d/soft",
        "delete sub/d/nowhere",
        "delete sub/d",
      ]);
      expect(c.commands).toMatchObject([{ watched: true, readOnly: false, ended: true, missed: 0 }]);
    });

    test("a package folder that becomes a link into the project is followed at once", async () => {
      const c = watched(kind, { "src/a": "" });
      await c.run(`p=$PWD/node_modules/p; mkdir -p $p; : > $p/a; rm $p/a; rmdir $p; ln -s ../src $p; : > $p/a`);
      expect(c.heard.at(-1)).toBe("overwrite src/a");
    });

    test("among packages, each write is heard where it lands, also through a link that was there before", async () => {
      const c = watched(kind, { "src/a": "", "node_modules/p/lib/b": "" });
      await c.run("ln -s ../../src node_modules/p/src; ln -s ../../src/a node_modules/p/a");
      const line = `p=$PWD/node_modules/p; : > $p/new; : > $p/lib/b; : > $p/a; : > $p/src/a; : > $p/../../src/a
        unlink $p/lib/b; rmdir $p/lib; mkdir $p/lib; mkdir $p/lib; unlink $p/src/a`;
      await c.run(line);
      expect(c.heard.slice(2)).toEqual([
        "create node_modules/p/new",
        "overwrite node_modules/p/lib/b",
        ...Array(3).fill("overwrite src/a"),
        "delete node_modules/p/lib/b",
        "delete node_modules/p/lib",
        "mkdir node_modules/p/lib",
        "delete src/a",
      ]);
    });

    test("a file is heard in the place of a package folder that was removed by a relative name", async () => {
      const c = watched(kind, { "node_modules/p/lib/b": "" });
      await c.run("p=$PWD/node_modules/p; : > $p/a; : > $p/lib/b; rm -r node_modules/p/lib; : > $p/lib");
      expect(c.heard.at(-1)).toBe("create node_modules/p/lib");
    });

    test("the write waits for the journal, and fails when the journal does", async () => {
      const kept = [];
      const c = watched(kind, { a: "old", full: "old" }, async ({ path }) => {
        if (path.endsWith("full")) throw Object.assign(new Error("no room"), { code: "ENOSPC" });
        kept.push(await Bun.file(path).text());
      });
      const { stderr } = await c.run("echo new > a; echo new > full");
      expect([kept, c.read("a"), c.read("full")]).toEqual([["old"], "new\n", "old"]);
      expect(stderr).toContain("No space left");
    });

    test("a background job is heard after its command, with the files that it holds open", async () => {
      const c = watched(kind);
      await c.run(`(until [ -e ${c.tmp}/go ]; do sleep 0.02; done; echo late > late) > log 2>&1 &`);
      await until(() => c.commands[0].openFiles().includes(c.path("log")));
      expect(c.commands[0].ended).toBe(false);
      c.write({ "../tmp/go": "" });
      await until(() => c.commands[0].ended);
      expect([c.heard, c.commands[0].openFiles()]).toEqual([["create log", "create late"], []]);
    });

    test("a terminal session is heard", async () => {
      const c = watched(kind);
      const terminals = new LocalTerminals({ launcher: c.launcher, timeoutSeconds: 20 });
      onTestFinished(() => terminals.close());
      const terminal = await terminals.open({ run: ["sh"], cwd: c.root, confinement: c.confinement(), network: false });
      const { signal } = new AbortController();
      await terminal.read({ input: "ls /proc/$$/fd/3 || echo > typed\n", signal, onOutput() {} });
      await until(() => c.exists("typed"));
      expect([c.heard, c.commands[0].terminal]).toEqual([["create typed"], true]);
    });

    test("what was refused, and what was written outside, is listed", async () => {
      const c = watched(kind, { "../outside/granted/f": "" });
      const line = `exec 2>&-; echo > ../outside/no; echo > ../outside/granted/f; echo > in; echo > $TMPDIR/t`;
      const { attempts } = await c.run(line, { writable: [`${c.outside}/granted/`] });
      expect(attempts).toMatchObject({ refused: [`${c.outside}/no`], outside: [`${c.outside}/granted/f`] });
      expect(c.exists("../outside/no")).toBe(false);
    });

    test("a command that is taken for read-only cannot write, and git still reads", async () => {
      const c = watched(kind, { a: "precious" });
      c.commit();
      c.host("touch a; echo > b");
      const { stdout } = await c.run("git status --short; git diff --stat; echo x > a; rm b", { readOnly: true });
      expect([stdout, c.read("a"), c.exists("b")]).toEqual(["?? b\n", "precious", true]);
      expect(c.commands).toMatchObject([{ watched: true, readOnly: true }]);
    });
  });
}

describe.skipIf(lacks("seccomp"))("the monitor", () => {
  test("a name that is not UTF-8 leads back to its file", async () => {
    const paths = [];
    const c = watched("seccomp", {}, ({ path }) => void paths.push(path));
    await c.run(`echo a > "$(printf 'caf\\351-\\303\\251')"`);
    expect(c.heard).toEqual(["create caf\udce9-é"]);
    expect(fs.readFileSync(pathForSystem(paths[0]), "utf8")).toBe("a\n");
  });

  test("connections are listed", async () => {
    const server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
    onTestFinished(() => server.stop(true));
    const { attempts } = await watched("seccomp").run(["bash", "-c", `: < /dev/tcp/127.0.0.1/${server.port}`], {
      network: true,
    });
    expect(attempts.connects).toContain(`127.0.0.1:${server.port}`);
  });

  test.skipIf(lacksProgram("cc"))(
    "a static program is heard on every thread and through every kind of call",
    async () => {
      const c = watched("seccomp", { a: "", b: "", cut: "text" });
      c.host(`cc -static -no-pie -pthread -o ../tmp/calls ${import.meta.dir}/calls.c`);
      const { stdout } = await c.run(`${c.tmp}/calls`);
      const has32 = c.exists("by-i386");
      expect(stdout).toBe("io_uring: Function not implemented\n");
      expect(c.heard.filter((line) => line.includes("thread"))).toHaveLength(200);
      expect(c.heard.filter((line) => !line.includes("thread"))).toEqual([
        "create by-openat2",
        "exchange a b",
        "overwrite cut",
        "attributes a",
        "create was-unnamed",
        "overwrite b",
        "create socket",
        ...(process.arch === "x64" ? ["create by-x32"] : []),
        ...(has32 ? ["create by-i386"] : []),
      ]);
    },
  );

  test("a run inside a watched command says that it must do without", async () => {
    const support = Bun.resolveSync("#system/process/monitor/support.ts", import.meta.dir);
    const code = `console.log(require(${JSON.stringify(support)}).monitorProblem().why)`;
    const { stdout } = await watched("seccomp").run([process.execPath, "-e", code]);
    expect(stdout).toBe("Another program already watches this process.\n");
  });

  test("a command with no sandbox says that it is not watched", async () => {
    const c = watched("seccomp");
    const { child } = await c.launcher.start({ run: "echo > a", cwd: c.root }, false, ({ argv }) =>
      Bun.spawn(argv, { cwd: c.root, detached: true }),
    );
    await child.exited;
    expect([c.heard, c.commands]).toMatchObject([[], [{ watched: false, ended: true }]]);
  });

  test("as the sandbox, it lets nothing outside be moved, linked, re-dated or reached by a link", async () => {
    const c = watched("seccomp", { "../outside/f": "mine" });
    const before = fs.statSync(c.path("../outside/f"));
    await c.run(`f=../outside/f; mv $f .; ln $f hard; echo > hard; ln -s $f soft; echo > soft; ln -s ../outside d
      echo > d/new; mkdir d/sub; chmod 0 $f; touch $f; truncate -s 0 $f; rm $f; cat ${c.credentials} > copy`);
    expect(fs.statSync(c.path("../outside/f")).ctimeMs).toBe(before.ctimeMs);
    expect([fs.readdirSync(c.outside), c.read("copy")]).toEqual([["f"], ""]);
  });
});
