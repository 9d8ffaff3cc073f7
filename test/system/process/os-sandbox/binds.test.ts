import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { areSimple } from "#system/process/os-sandbox/binds.ts";
import { scratch } from "#test/support/scratch.ts";
import { confined, lacks } from "./confined.ts";

/** The options of the mount that is in sight at each mount point. */
const MOUNTS = `cut -d' ' -f5 /proc/self/mountinfo | sort -u | while read -r point; do
  id=$(sed -n 's/^mnt_id:\\s*//p' 2>/dev/null 9<"$point" /proc/self/fdinfo/9)
  echo "$point $(grep "^$id " /proc/self/mountinfo | cut -d' ' -f4,6)"
done`;

test.skipIf(lacks("bwrap") || process.arch !== "x64").each([false, true])(
  "a command sees the same mounts whether or not bubblewrap makes them (frozen: %p)",
  async (frozen) => {
    const place = confined("bwrap", { ".env": "A=1", "private/a": "a", "locked/b": "b", "é 1/.env": "A=1" });
    place.commit();
    const inspect = async (writable) => {
      const held = place.confinement({ frozen, writable });
      const launch = await place.sandbox?.confine({ argv: ["true"], env: place.env }, place.root, held);
      const probe = `(${MOUNTS}) 2>/dev/null; grep -E 'Cap(Prm|Eff|Amb)|NoNewPrivs' /proc/self/status; ls /proc/self/fd`;
      const { stdout } = await place.run(probe, { frozen, writable });
      const lines = stdout.split("\n").filter((line) => !line.startsWith("/dev/shm "));
      return { byBubblewrap: launch?.argv.includes("--ro-bind"), lines };
    };
    const quick = await inspect([]);
    // Only bubblewrap mounts in /dev.
    const slow = await inspect(["/dev/shm"]);
    expect([quick.byBubblewrap, slow.byBubblewrap]).toEqual([false, true]);
    expect(quick.lines).toEqual(slow.lines);
    const options = (point) => quick.lines.find((line) => line.startsWith(`${point} `))?.split(" ")[2];
    for (const point of ["/", "/dev/.cst-ptc"]) expect(options(point)).toStartWith("ro,nosuid,nodev");
    expect(options(place.root)).toStartWith(`${frozen ? "ro" : "rw"},nosuid,nodev`);
  },
);

test("a mount point that is missing or a link, where the command will see it, is left to bubblewrap", () => {
  const { root } = scratch({ "home/cache/a": "", "home/kept/a": "", "layer/kept/a": "" });
  symlinkSync("kept", join(root, "home/link"));
  const layer = { flag: "--bind", source: "/layer", path: "/home" } as const;
  const simple = (path, ...before) => areSimple([...before, { flag: "--ro-bind-try", source: path, path }], root);
  expect([simple("/home/cache"), simple("/home/kept", layer), simple("/home/absent")]).toEqual([true, true, true]);
  expect([simple("/home/cache", layer), simple("/home/link"), simple("/"), simple("/proc/sys")]).not.toContain(true);
});
