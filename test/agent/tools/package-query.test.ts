import { describe, expect, test } from "bun:test";
import { packageQuery } from "#agent/tools/package-query.ts";
import { commandTools } from "#test/support/command-tools.ts";

const entry = (name, status, more = "Architecture: all") =>
  `Package: ${name}\nStatus: ${status}\nVersion: 1:2.0-3\nMaintainer: A\nDescription: a\n${more}\n`;

const STATUS = [
  entry("plain", "install ok installed", "Architecture: all\nSource: origin\nProvides: virtual"),
  entry("held", "hold ok installed"),
  entry("removed", "deinstall ok config-files"),
  entry("both", "deinstall ok config-files", "Architecture: amd64\nMulti-Arch: same"),
  entry("both", "install ok installed", "Architecture: i386\nMulti-Arch: same"),
].join("\n");

describe.skipIf(!Bun.which("dpkg-query"))("dpkg (skipped where it is absent)", () => {
  function query(name) {
    const { call, env, path } = commandTools({ "db/status": STATUS });
    env.DPKG_ADMINDIR = path("db");
    return call(packageQuery, { package: name, manager: "apt" });
  }

  test("gives the version and the source package", async () => {
    const found = { package: "plain", manager: "apt", installed: true, version: "1:2.0-3", source: "origin" };
    expect(await query("plain")).toEqual(found);
  });

  test.each(["held", "both", "both:i386"])("%s is installed", async (name) => {
    expect(await query(name)).toMatchObject({ installed: true, version: "1:2.0-3" });
  });

  test.each(["removed", "both:amd64", "virtual", "none", "pl*", "--help", "-l", "a; b"])("%s is not", async (name) => {
    expect(await query(name)).toEqual({ package: name, manager: "apt", installed: false });
  });
});

test.skipIf(!Bun.which("rpmbuild"))("rpm knows what it installed (skipped where it is absent)", async () => {
  const spec = "Name: demo\nEpoch: 1\nVersion: 2.0\nRelease: 3\nSummary: a\nLicense: MIT\nBuildArch: noarch\n";
  const { call, env, root, path } = commandTools({ "demo.spec": `${spec}%description\na\n%files\n` });
  await Bun.write(path("../home/.rpmmacros"), `%_dbpath ${path("db")}\n%_rpmdir ${root}\n`);
  const script = "rpmbuild -bb demo.spec && cp noarch/*.rpm file.rpm && rpm -i --justdb --nodeps file.rpm";
  expect(Bun.spawnSync(["sh", "-c", script], { cwd: root, env }).exitCode).toBe(0);
  const found = { package: "demo", manager: "rpm", installed: true, version: "1:2.0-3", source: "demo-2.0-3.src.rpm" };
  expect(await call(packageQuery, { package: "demo" })).toEqual(found);
  for (const name of ["none", "de*", "-a", "file.rpm"]) {
    expect((await call(packageQuery, { package: name, manager: "rpm" })).installed).toBe(false);
  }
});

test("a system with neither manager says so", async () => {
  const { call, env, outside } = commandTools();
  env.PATH = outside;
  await expect(call(packageQuery, { package: "bash" })).rejects.toThrow("no dpkg-query or rpm");
});
