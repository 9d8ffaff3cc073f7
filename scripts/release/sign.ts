// Signs a release with the publisher's key. ssh-keygen does the signing, so the private key is never read here.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { keysIn, NAMESPACE, signerOf } from "#cli/install/signature.ts";

export interface Signing {
  keyFile: string;
  /** The public keys that the executables will trust, the signing one first. */
  signers: string[];
}

function sshKeygen(...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync("ssh-keygen", args, {
    encoding: "utf8",
    stdio: ["inherit", "pipe", "pipe"],
  });
  if (error) throw new Error(`Signing needs ssh-keygen (${error.message}). Install OpenSSH 8.1 or later.`);
  if (status !== 0) throw new Error(`ssh-keygen failed: ${stderr.trim()}\nCheck the file that RELEASE_KEY_FILE names.`);
  return stdout;
}

/** Undefined for an unsigned release. */
export function findSigning(env: Record<string, string | undefined>): Signing | undefined {
  const { RELEASE_KEY_FILE: keyFile, RELEASE_NEXT_KEYS: next = "" } = env;
  const others = keysIn(next);
  if (others.length !== next.split("\n").filter((line) => line.trim()).length) {
    throw new Error(
      "RELEASE_NEXT_KEYS is wrong. Give different public keys, one a line, as in a .pub file: ssh-ed25519 AAAA…",
    );
  }
  if (!keyFile) {
    if (others.length > 0) throw new Error("RELEASE_NEXT_KEYS needs a key to sign with. Name it in RELEASE_KEY_FILE.");
    return undefined;
  }
  const [own] = keysIn(sshKeygen("-y", "-f", keyFile));
  if (!own) throw new Error(`${keyFile} is not an Ed25519 key. Make one with ssh-keygen -t ed25519.`);
  return { keyFile, signers: [...new Set([own, ...others])] };
}

/** Writes `path`.sig, and verifies it as `update` will. */
export function sign(path: string, { keyFile, signers }: Signing): void {
  sshKeygen("-Y", "sign", "-n", NAMESPACE, "-f", keyFile, path);
  if (signerOf(readFileSync(path), readFileSync(`${path}.sig`, "utf8")) !== signers[0])
    throw new Error(`update would refuse the signature that ${keyFile} made. Check that its .pub file belongs to it.`);
}
