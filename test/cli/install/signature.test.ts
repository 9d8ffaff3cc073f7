// Every key and signature here is made by the real ssh-keygen.
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import { openRelease } from "#cli/install/release.ts";
import { fingerprint, keysIn, NAMESPACE, signerOf } from "#cli/install/signature.ts";
import { version } from "#package.json";
import { lacks } from "#test/support/programs.ts";
import { findSigning, sign } from "../../../scripts/release/sign.ts";
import { machine, serve } from "./machine.ts";

const NEWER = "99.0.0";
const open = (place, signers, allowUnsigned = false) =>
  openRelease(place, { signers, allowUnsigned }, { env: {}, signal: new AbortController().signal });

describe.skipIf(lacks("ssh-keygen"))("signatures", () => {
  test("any trusted key may sign, with either hash, and the file may have CRLF", async () => {
    const m = machine();
    const [old, next] = [m.publisher("old"), m.publisher("next")];
    const folder = old.sign(m.release(NEWER));
    expect((await open(serve(folder), [old.key, next.key])).signer).toBe(old.key);
    next.sign(folder, ["-n", NAMESPACE, "-O", "hashalg=sha256"]);
    const file = join(folder, "SHA256SUMS.sig");
    m.write({ [file]: `\ufeff${m.read(file).replaceAll("\n", "\r\n")}` });
    expect((await open(folder, [old.key, next.key])).signer).toBe(next.key);
    expect(fingerprint(next.key)).toBe(next.fingerprint);
    expect(keysIn(`# ${old.key}\r\n\r\nme namespaces="x" ${next.key} note\r\n`)).toEqual([next.key]);
  });

  test("a wrong signature is refused, even where a missing one is allowed", async () => {
    const m = machine();
    const [publisher, other] = [m.publisher(), m.publisher("other")];
    const refused = (folder) => expect(open(folder, [publisher.key], true)).rejects;
    await refused(other.sign(m.release(NEWER))).toThrow(
      `signed by ${other.fingerprint}, not by ${publisher.fingerprint}`,
    );
    await refused(publisher.sign(m.release(NEWER), ["-n", "git"])).toThrow("does not match its signature");
    await refused(m.publisher("ecdsa", "ecdsa").sign(m.release(NEWER))).toThrow("does not match its signature");
    publisher.sign(m.release(NEWER));
    await refused(m.release("99.0.1")).toThrow("does not match its signature");
  });

  test("a missing signature needs --allow-unsigned, and a server's fault is not taken for one", async () => {
    const m = machine();
    const { key } = m.publisher();
    const folder = m.release(NEWER);
    for (const place of [folder, serve(folder)]) {
      await expect(open(place, [key])).rejects.toThrow(/has no SHA256SUMS.sig.*--allow-unsigned/);
      expect(await open(place, [key], true)).toMatchObject({ version: NEWER, signer: undefined });
    }
    const failing = serve(folder, (name) => name.endsWith(".sig") && new Response("", { status: 503 }));
    await expect(open(failing, [key], true)).rejects.toThrow("answered 503");
  });

  test("no changed or shortened signature passes", () => {
    const m = machine();
    const folder = m.publisher().sign(m.release(NEWER));
    const sums = Buffer.from(m.read(join(folder, "SHA256SUMS")));
    const [begin, ...lines] = m.read(join(folder, "SHA256SUMS.sig")).trim().split("\n");
    const end = lines.pop();
    const bytes = Buffer.from(lines.join(""), "base64");
    const signer = (blob) => signerOf(sums, `${begin}\n${blob.toString("base64")}\n${end}`);
    expect(signer(bytes)).toStartWith("ssh-ed25519 ");
    const damaged = fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (at, bits) => {
      const changed = Buffer.from(bytes);
      changed[at] ^= bits;
      expect([signer(changed), signer(bytes.subarray(0, at))]).toEqual([undefined, undefined]);
    });
    fc.assert(damaged, { seed: 1, numRuns: 500 });
  });

  test("the release script signs with the publisher's key, and trusts the next ones too", async () => {
    const m = machine();
    const [publisher, next] = [m.publisher(), m.publisher("next")];
    const signing = findSigning({ RELEASE_KEY_FILE: publisher.file, RELEASE_NEXT_KEYS: m.read(`${next.file}.pub`) });
    expect(signing.signers).toEqual([publisher.key, next.key]);
    const folder = m.release(NEWER);
    sign(join(folder, "SHA256SUMS"), signing);
    expect((await open(folder, signing.signers)).signer).toBe(publisher.key);
    expect(findSigning({})).toBeUndefined();
    expect(() => findSigning({ RELEASE_KEY_FILE: m.publisher("ecdsa", "ecdsa").file })).toThrow("not an Ed25519 key");
    expect(() => findSigning({ RELEASE_KEY_FILE: publisher.file, RELEASE_NEXT_KEYS: "typo" })).toThrow("is wrong");
  });

  test("update verifies with --signer, and with no key it goes on but warns", async () => {
    const m = machine();
    const publisher = m.publisher();
    const folder = m.release(NEWER);
    const update = (path, ...flags) => m.run([path, "update", "--from", folder, ...flags]);
    const signer = ["--signer", `${publisher.file}.pub`];
    m.put();
    expect(await update(m.executable, ...signer)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("no SHA256SUMS.sig"),
    });
    expect(await update(m.executable, "--signer", publisher.file)).toMatchObject({ code: 2 });
    expect(await m.versionOf()).toBe(version);
    const keyless = m.put(m.path("other/cst-ptc"));
    expect((await update(keyless)).stderr).toMatch(/Warning: .*not verified.*--signer/);
    publisher.sign(folder);
    expect((await update(m.executable, ...signer)).stderr).toContain(`signed by ${publisher.fingerprint}`);
    expect([await m.versionOf(), await m.versionOf(keyless)]).toEqual([NEWER, NEWER]);
  });
});
