// A home of its own, with releases in folders and on loopback servers.
import { onTestFinished, test } from "bun:test";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { ownFileName } from "#cli/install/release.ts";
import { keysIn, NAMESPACE } from "#cli/install/signature.ts";
import { succeed } from "#test/support/package.ts";
import { scratch } from "#test/support/scratch.ts";

export const ROOT = join(import.meta.dir, "..", "..", "..");
export const BUILT = join(ROOT, "dist", "cst-ptc");
export const ODD = `it's a "$HOME" \`touch hit\` $(touch hit) \\ * [a] ! ü`;

/** Runs a test where these programs are installed, and otherwise says what it lacks. */
export function testWith(...programs) {
  const missing = programs.filter((program) => !Bun.which(program));
  return (name, body) =>
    missing.length > 0 ? test.skip(`${name} (${missing.join(", ")}: not installed)`, body) : test(name, body, 120_000);
}

/** Stands for another version: it tells which, and prints any other arguments. */
export const standIn = (version) =>
  `#!/bin/sh\nif [ "$1" = --version ]; then echo "cst-ptc ${version}"; else printf '%s\\n' "$@"; fi\n`;

export function machine() {
  const place = scratch();
  const bin = join(place.home, ".local", "bin");
  const executable = join(bin, "cst-ptc");

  async function run(command, env = {}, stdin = "") {
    const all = { ...place.env, POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off", ...env };
    const child = Bun.spawn(command, {
      cwd: place.root,
      env: all,
      stdin: Buffer.from(stdin),
      stderr: "pipe",
      detached: true,
    });
    onTestFinished(() => child.kill("SIGKILL"));
    const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    return { code, stdout, stderr };
  }

  /** The real executable, by a hard link where there can be one, since it is large. */
  function put(path = executable) {
    fs.mkdirSync(dirname(path), { recursive: true });
    try {
      fs.linkSync(BUILT, path);
    } catch {
      fs.copyFileSync(BUILT, path);
    }
    return path;
  }

  function release(version, { content = standIn(version), name = ownFileName(), folder = "release", files = {} } = {}) {
    const all = { VERSION: `${version}\n`, [name]: Bun.gzipSync(content, { level: 1 }), ...files };
    const sums = Object.entries(all).map(
      ([file, bytes]) => `${Bun.CryptoHasher.hash("sha256", bytes, "hex")}  ${file}\n`,
    );
    for (const [file, bytes] of Object.entries({ ...all, SHA256SUMS: sums.join("") })) {
      place.write({ [join(place.outside, folder, file)]: bytes });
    }
    return join(place.outside, folder);
  }

  /** A new key, made and used by the real ssh-keygen. */
  function publisher(name = "key", type = "ed25519") {
    const file = join(place.outside, name);
    fs.mkdirSync(place.outside, { recursive: true });
    const keygen = (...args) => succeed(["ssh-keygen", "-f", file, ...args], place.root, place.env);
    keygen("-q", "-t", type, "-N", "", "-C", "publisher");
    function sign(folder, options = ["-n", NAMESPACE]) {
      fs.rmSync(join(folder, "SHA256SUMS.sig"), { force: true });
      keygen("-Y", "sign", ...options, join(folder, "SHA256SUMS"));
      return folder;
    }
    return { file, key: keysIn(place.read(`${file}.pub`))[0], fingerprint: keygen("-l").split(" ")[1], sign };
  }

  const versionOf = async (path = executable) => (await run([path, "--version"])).stdout.trim().split(" ")[1];
  const kept = () => fs.readdirSync(join(bin, ".cst-ptc")).sort();
  return { ...place, bin, executable, run, put, release, publisher, versionOf, kept };
}

/** Serves a release's folder, unless `instead` has another answer. */
export function serve(folder, instead?, tls?) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls,
    async fetch(request) {
      const name = new URL(request.url).pathname.split("/").at(-1);
      const file = Bun.file(join(folder, name));
      return (
        (await instead?.(name, file)) ||
        ((await file.exists()) ? new Response(file) : new Response("", { status: 404 }))
      );
    },
  });
  onTestFinished(() => server.stop(true));
  return `${tls ? "https://localhost" : "http://127.0.0.1"}:${server.port}/latest`;
}
