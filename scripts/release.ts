// Makes dist/release from the sources and their generated folders: `npm run release [TARGET…]`.
import fs from "node:fs";
import { basename, join } from "node:path";
import { fingerprint } from "#cli/install/signature.ts";
import { version } from "#package.json";
import { compile, packAstGrep } from "./compile.ts";
import { ROOT } from "./generate/emit.ts";
import { NOTICES, noticesFor } from "./notices.ts";
import { packLibrary } from "./pack-library.ts";
import { fetchProgram } from "./release/fetch.ts";
import { findSigning, type Signing, sign } from "./release/sign.ts";
import { packagesOf, TARGETS, type TargetName, targetsNamed } from "./release/targets.ts";
import { verify, verifyAstGrep } from "./release/verify.ts";

const RELEASE = join(ROOT, "dist", "release");
const COPIED = ["LICENSE", "scripts/install.sh", "scripts/install.ps1"].map((file) => join(ROOT, file));

const megabytes = ({ length }: Uint8Array) => `${(length / 1e6).toFixed(1).padStart(5)} MB`;

/** Writes the target's gzipped executable into `folder`, and gives the files that went into it. */
async function buildTarget(name: TargetName, folder: string, scratch: string, signers: string[]): Promise<string[]> {
  const target = TARGETS[name];
  const suffix = target.system === "windows" ? ".exe" : "";
  const packages = packagesOf(target);
  const bun = await fetchProgram(packages.bun, `bin/bun${suffix}`, scratch);
  const ripgrep = await fetchProgram(packages.ripgrep, `bin/rg${suffix}`, scratch);
  const program = await fetchProgram(packages.astGrep, `ast-grep${suffix}`, scratch);
  const astGrep = { packed: join(scratch, "ast-grep.zst"), size: fs.statSync(program).size };
  packAstGrep(program, astGrep.packed);
  const outfile = join(scratch, `cst-ptc${suffix}`);
  const inputs = await compile(outfile, { cross: { target: `bun-${name}`, bun, ripgrep, astGrep, signers } });
  const executable = fs.readFileSync(outfile);
  verify(target, executable, fs.readFileSync(ripgrep));
  verifyAstGrep(target, executable, fs.readFileSync(astGrep.packed));
  if (!signers.every((key) => executable.includes(key)))
    throw new Error(`${name} does not hold the publisher's keys. Check SIGNERS_MODULE in scripts/compile.ts.`);
  const packed = Bun.gzipSync(executable, { library: "libdeflate", level: 9 });
  fs.writeFileSync(join(folder, `cst-ptc-${name}${suffix}.gz`), packed);
  console.log(`${name.padEnd(17)} ${megabytes(executable)}, gzipped ${megabytes(packed)}`);
  return inputs;
}

function checksums(folder: string): string {
  const line = (name: string) => `${Bun.SHA256.hash(fs.readFileSync(join(folder, name)), "hex")}  ${name}\n`;
  return fs.readdirSync(folder).sort().map(line).join("");
}

/** The last release stays as it is until this one is whole. */
async function release(names: readonly TargetName[], signing: Signing | undefined): Promise<void> {
  const work = fs.mkdtempSync(`${RELEASE}-`);
  const [folder, scratch] = [join(work, "release"), join(work, "scratch")];
  try {
    fs.mkdirSync(folder);
    const inputs = new Set<string>();
    for (const name of names) {
      fs.mkdirSync(scratch);
      for (const input of await buildTarget(name, folder, scratch, signing?.signers ?? [])) inputs.add(input);
      fs.rmSync(scratch, { recursive: true });
    }
    for (const file of COPIED) if (fs.existsSync(file)) fs.copyFileSync(file, join(folder, basename(file)));
    await packLibrary(folder);
    fs.writeFileSync(join(folder, NOTICES), await noticesFor([...inputs]));
    fs.writeFileSync(join(folder, "VERSION"), `${version}\n`);
    fs.writeFileSync(join(folder, "SHA256SUMS"), checksums(folder));
    if (signing) sign(join(folder, "SHA256SUMS"), signing);
    fs.rmSync(RELEASE, { recursive: true, force: true });
    fs.renameSync(folder, RELEASE);
  } finally {
    fs.rmSync(work, { recursive: true, force: true });
  }
}

try {
  const signing = findSigning(process.env);
  await release(targetsNamed(process.argv.slice(2)), signing);
  console.log(`Version ${version} is in ${RELEASE}.`);
  for (const key of signing?.signers ?? []) console.log(`Its executables trust ${key} (${fingerprint(key)}).`);
  if (!signing) console.error("Warning: it is not signed, so no update can verify it. Name a key in RELEASE_KEY_FILE.");
} catch (error) {
  // The bundler's errors are an AggregateError, whose own message names no cause.
  console.error(error instanceof Error && !(error instanceof AggregateError) ? `release: ${error.message}` : error);
  process.exit(1);
}
