// Verifies Ed25519 signatures in OpenSSH's format (its PROTOCOL.sshsig), which `ssh-keygen -Y sign` writes.
import { createHash, createPublicKey, verify } from "node:crypto";

/** Signed along with the checksums, so that a signature which the same key made for git, say, does not count. */
export const NAMESPACE = "cst-ptc-release";

const MAGIC = Buffer.from("SSHSIG");
const FORMAT_VERSION = Buffer.from([0, 0, 0, 1]);

/** The Ed25519 keys in a `.pub` or an `allowed_signers` file, each as `ssh-ed25519 BASE64`. */
export function keysIn(text: string): string[] {
  const keys = text.replace(/^\s*#.*/gm, "").matchAll(/(?<!\S)ssh-ed25519[ \t]+([\w+/]{68})(?!\S)/g);
  return [...new Set(Array.from(keys, ([, key]) => `ssh-ed25519 ${key}`))];
}

/** As `ssh-keygen -l` shows it. */
export function fingerprint(key: string): string {
  const bytes = Buffer.from(key.split(" ")[1] ?? "", "base64");
  return `SHA256:${createHash("sha256").update(bytes).digest("base64").replace(/=+$/, "")}`;
}

/** The key that signed `message`, if the signature is sound. Whether to trust that key is the caller's question. */
export function signerOf(message: Uint8Array, armoured: string): string | undefined {
  const [, body = ""] =
    /^-----BEGIN SSH SIGNATURE-----([\w+/=\s]+)-----END SSH SIGNATURE-----$/.exec(armoured.trim()) ?? [];
  const bytes = Buffer.from(body, "base64");
  const header = Buffer.concat([MAGIC, FORMAT_VERSION]);
  if (!bytes.subarray(0, header.length).equals(header)) return undefined;
  const [key, namespace, , hash, signature, extra] = unpack(bytes.subarray(header.length));
  if (!key || !signature || extra || String(namespace) !== NAMESPACE) return undefined;
  const [point, value, algorithm] = [ed25519Bytes(key, 32), ed25519Bytes(signature, 64), String(hash)];
  if (!point || !value || !["sha256", "sha512"].includes(algorithm)) return undefined;
  const signed = Buffer.concat([
    MAGIC,
    pack([NAMESPACE, "", algorithm, createHash(algorithm).update(message).digest()]),
  ]);
  const publicKey = createPublicKey({
    format: "jwk",
    key: { kty: "OKP", crv: "Ed25519", x: point.toString("base64url") },
  });
  return verify(null, signed, publicKey, value) ? `ssh-ed25519 ${key.toString("base64")}` : undefined;
}

/** A key and a signature are each the algorithm's name and then their bytes. */
function ed25519Bytes(packed: Buffer, length: number): Buffer | undefined {
  const [name, bytes, extra] = unpack(packed);
  return String(name) === "ssh-ed25519" && bytes?.length === length && !extra ? bytes : undefined;
}

/** SSH strings, each with its length in four bytes before it. None, if the lengths do not add up. */
function unpack(bytes: Buffer): Buffer[] {
  const fields: Buffer[] = [];
  let at = 0;
  while (at + 4 <= bytes.length) {
    const end = at + 4 + bytes.readUInt32BE(at);
    fields.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return at === bytes.length ? fields : [];
}

function pack(fields: readonly (string | Buffer)[]): Buffer {
  return Buffer.concat(
    fields.flatMap((field) => {
      const length = Buffer.alloc(4);
      length.writeUInt32BE(Buffer.byteLength(field));
      return [length, Buffer.from(field)];
    }),
  );
}
