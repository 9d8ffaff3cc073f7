// `cst-ptc update`: the running executable is replaced by a release, or by the one before it.
import fs from "node:fs";
import { join } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import { version } from "#package.json";
import { selfCommand } from "#system/process/self.ts";
import { printable } from "#text/printable.ts";
import type { Invocation } from "../invocation.ts";
import { EXIT, interruption, stderr, stdout } from "../process.ts";
import { BUILT_IN_SIGNERS } from "./built-in-signers.ts";
import { checkoutOf, type Installation, installationAt, isFromNpm, readOrigin, saveOrigin } from "./installation.ts";
import { choosePlace, openRelease, ownFileName } from "./release.ts";
import { fingerprint, keysIn } from "./signature.ts";
import { probe, replaceExecutable } from "./swap.ts";

export async function update(invocation: Invocation): Promise<number> {
  const { flags, words } = invocation;
  if (words.length > 0) throw new ConfigError("update takes no words. Name a release with --from PLACE.");
  const needless = flags.rollback && (["from", "signer", "allow-unsigned"] as const).find((name) => flags[name]);
  if (needless) throw new ConfigError(`--rollback needs no release. Leave out --${needless}.`);
  const installation = ownInstallation();
  const signal = interruption();
  try {
    const outcome = await (flags.rollback ? rollBack(installation) : toRelease(installation, invocation, signal));
    stdout(`${printable(outcome)}\n`);
    return EXIT.ok;
  } catch (error) {
    if (signal.aborted) return EXIT.interrupted;
    throw error;
  }
}

function ownInstallation(): Installation {
  if (selfCommand().length > 1)
    throw new ConfigError("This is the source, not an executable. Update it with git pull.");
  const self = fs.realpathSync(process.execPath);
  if (isFromNpm(self)) {
    throw new ConfigError(
      `npm installed ${self}. Update it with the npm install command that you used, or make a copy that updates itself with cst-ptc install.`,
    );
  }
  const checkout = checkoutOf(self);
  if (checkout)
    throw new ConfigError(`This is the build of the checkout ${checkout}. Run git pull and npm run build there.`);
  return installationAt(self);
}

async function toRelease(installation: Installation, { flags, env }: Invocation, signal: AbortSignal): Promise<string> {
  const origin = readOrigin(installation);
  const place = choosePlace({ "--from": flags.from, CST_RELEASES: env.CST_RELEASES, "install.json": origin.releases });
  if (!place) throw new ConfigError(noPlace(installation, origin.checkout));
  const signers = flags.signer === undefined ? BUILT_IN_SIGNERS : givenSigners(flags.signer);
  const release = await openRelease(
    place,
    { signers, allowUnsigned: Boolean(flags["allow-unsigned"]) },
    { env, signal },
  );
  const order = Bun.semver.order(release.version, version);
  if (order < 0 && !flags.force) {
    throw new ConfigError(
      `${place} has ${release.version}, which is older than this ${version}. Add --force to go back to it.`,
    );
  }
  const upToDate = `cst-ptc ${version} is up to date.`;
  if (order === 0 && !flags.force) return upToDate;

  const { changed } = await replaceExecutable(installation, release.version, async (path) => {
    stderr(printable(`Getting cst-ptc ${release.version} from ${place}…\n`));
    stderr(`${signatureNotice(release.signer, signers)}\n`);
    fs.writeFileSync(path, await release.executable(ownFileName()));
  });
  saveOrigin(installation, { releases: origin.releases ?? place });
  if (!changed) return upToDate;
  return `Replaced cst-ptc ${version} with ${release.version}. Restart any open sessions. To go back, run cst-ptc update --rollback.`;
}

function givenSigners(given: string): string[] {
  const keys = keysIn(fs.existsSync(given) ? (readTextFile(given) ?? "") : given);
  if (keys.length > 0) return keys;
  // It is not quoted, since it may be a private key.
  throw new ConfigError('--signer is no Ed25519 public key. Give "ssh-ed25519 AAAA…", or the .pub file that holds it.');
}

function signatureNotice(signer: string | undefined, signers: readonly string[]): string {
  if (signer) return `Its checksums are signed by ${fingerprint(signer)}.`;
  const cause =
    signers.length > 0 ? "it is not signed." : "this build holds no publisher's key. Give one with --signer.";
  return `Warning: who made this release is not verified, since ${cause}`;
}

function noPlace({ windows }: Installation, checkout: string | undefined): string {
  if (!checkout) return "No place of releases is known. Give its https URL or its folder with --from.";
  const script = join(checkout, "scripts", windows ? "install.ps1" : "install.sh");
  return `This was built in ${checkout}. Run git pull there and then ${script}, or name a release with --from.`;
}

async function rollBack(installation: Installation): Promise<string> {
  const { backup } = installation;
  if (!fs.existsSync(backup)) {
    throw new ConfigError("No earlier version is kept. Name an older release with --from PLACE --force.");
  }
  const kept = probe(backup);
  if (!kept.version) throw new Error(`${backup} ${kept.fault}. Name an older release with --from PLACE --force.`);
  await replaceExecutable(installation, kept.version, (path) => fs.copyFileSync(backup, path));
  return `Replaced cst-ptc ${version} with ${kept.version}. Another --rollback undoes that.`;
}
