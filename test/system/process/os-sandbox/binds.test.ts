import { expect, onTestFinished, test } from "bun:test";
import { chmodSync, chownSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { areSimple } from "#system/process/os-sandbox/binds.ts";
import { scratch } from "#test/support/scratch.ts";
import { confined, lacks } from "./confined.ts";

const SYSTEM = /^\/($|dev(?!\/shm)|proc|sys|tmp$|var\/tmp$)/;
const PROBE =
  "grep -E 'Cap(Inh|Prm|Eff|Amb)|NoNewPrivs|Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd; cat /proc/self/mountinfo >&2";

/** The source and options of the last mount at each mount point, but for the sockets of other programs. */
function mountsIn(table, own) {
  const rows = table
    .split("\n")
    .map((line) => line.split(" "))
    .filter(([, , , , point = ""]) => point.startsWith(own) || SYSTEM.test(point));
  return Object.fromEntries(rows.map(([, , , source, point, options]) => [point, `${options} ${source}`]));
}

test.skipIf(lacks("bwrap") || process.arch !== "x64").each([false, true])(
  "a command sees the same mounts whether or not bubblewrap makes them (frozen: %p)",
  async (frozen) => {
    const place = confined("bwrap", { ".env": "A=1", "private/a": "a", "locked/b": "b", "é 1/.env": "A=1" });
    place.commit();
    const inspect = async (writable) => {
      const held = place.confinement({ frozen, writable });
      const launch = await place.sandbox?.confine({ argv: ["true"], env: place.env }, place.root, held);
      const { stdout, stderr } = await place.run(PROBE, { frozen, writable });
      const mounts = mountsIn(stderr, dirname(place.root));
      return { byBubblewrap: launch?.argv.includes("--ro-bind"), rights: stdout, mounts };
    };
    const quick = await inspect([]);
    // Only bubblewrap mounts in /dev.
    const slow = await inspect(["/dev/shm"]);
    expect([quick.byBubblewrap, slow.byBubblewrap]).toEqual([false, true]);
    expect([quick.rights, quick.mounts]).toEqual([slow.rights, slow.mounts]);
    for (const point of ["/", "/dev/.cst-ptc"]) expect(quick.mounts[point]).toStartWith("ro,nosuid,nodev");
    expect(quick.mounts[place.root]).toStartWith(`${frozen ? "ro" : "rw"},nosuid,nodev`);
  },
);

test.skipIf(lacks("bwrap") || process.arch !== "x64")(
  "the capabilities for mounting leave the bounding set, so root can turn off address randomisation",
  async () => {
    const place = confined("bwrap", { "a.txt": "" });
    place.commit();
    const line = "grep CapBnd /proc/self/status; setarch -R cat /proc/self/personality";
    // With the second, bubblewrap makes the binds, and the program only links git's config. With the third, the executable does.
    for (const writable of [[], ["/dev/null"], ["/dev/shm"]])
      expect((await place.run(line, { writable })).stdout).toBe("CapBnd:\t0000000000000000\n00040000\n");
  },
);

test.skipIf(lacks("bwrap"))("a command that may write /dev/shm cannot replace what confines the next one", async () => {
  const { run } = confined("bwrap");
  await run("true");
  const replace = "for file in /dev/shm/confine-*; do rm -f $file; cp /bin/false $file; done";
  expect((await run(replace, { writable: ["/dev/shm"] })).exitCode).toBe(0);
  expect(await run("echo ran")).toMatchObject({ exitCode: 0, stdout: "ran\n" });
});

test.skipIf(lacks("bwrap") || process.getuid?.() !== 0)(
  "for root, a socket in another user's private folder stops no command, and stays closed",
  async () => {
    const { run, path } = confined("bwrap", { "../outside/theirs/a": "" });
    const folder = path("../outside/theirs");
    chownSync(folder, 65534, 65534);
    chmodSync(folder, 0o700);
    const server = Bun.listen({ unix: join(folder, "s"), socket: { data() {} } });
    onTestFinished(() => server.stop());
    expect((await run(`test -S ${folder}/s || echo closed`)).stdout).toBe("closed\n");
  },
);

test.skipIf(lacks("bwrap"))("not even root's command may write the kernel's settings", async () => {
  const { run } = confined("bwrap");
  const line = "cd /proc/sys/kernel; cat ostype; test -w core_pattern || echo read-only";
  for (const writable of [[], ["/dev/shm"]]) expect((await run(line, { writable })).stdout).toBe("Linux\nread-only\n");
});

test("a mount point that is missing or a link, where the command will see it, is left to bubblewrap", () => {
  const { root } = scratch({ "home/cache/a": "", "home/kept/a": "", "layer/kept/a": "" });
  symlinkSync("kept", join(root, "home/link"));
  const layer = { flag: "--bind", source: "/layer", path: "/home" } as const;
  const simple = (path, ...before) => areSimple([...before, { flag: "--ro-bind-try", source: path, path }], root);
  expect([simple("/home/cache"), simple("/home/kept", layer), simple("/home/absent")]).toEqual([true, true, true]);
  expect([simple("/home/cache", layer), simple("/home/link"), simple("/"), simple("/proc/sys")]).not.toContain(true);
});
