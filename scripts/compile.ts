// Compiles the sources, and what was generated from them, into one executable.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./generate/emit.ts";

export const RIPGREP_MODULE = "src/generated/ripgrep.ts";
export const AST_GREP_MODULE = "src/generated/ast-grep.ts";
const SIGNERS_MODULE = "src/cli/install/built-in-signers.ts";
/** Written by record-order.ts. */
export const BYTECODE_ORDER = join(ROOT, "scripts/bytecode.order");

/** Beyond Bun's command line, which trimming always takes. A call of one of these throws ERR_FEATURE_REMOVED. */
const UNUSED_FEATURES = [
  "bundler",
  "html-rewriter",
  "http3",
  "image",
  "inspector",
  "redis",
  "s3",
  "sql",
  "sqlite",
  "test",
  "webview",
];

/** What a build for another platform takes in place of this machine's. */
export interface CrossBuild {
  target: Bun.Build.CompileTarget;
  /** The paths of that platform's programs. */
  bun: string;
  ripgrep: string;
  /** As `packAstGrep` wrote it, with the size that it had before. */
  astGrep: { packed: string; size: number };
  /** The public keys whose signature `update` requires. */
  signers: readonly string[];
}

/** An import's path must be a literal, so the module is written out. */
export const embedRipgrep = (path: string): string =>
  `import file from ${JSON.stringify(path)} with { type: "file" };

export const RIPGREP: string = file;`;

/** `installed` is the program's place in node_modules, for a run from the sources. */
export const embedAstGrep = (packed: string, size: number, installed = ""): string =>
  `import file from ${JSON.stringify(packed)} with { type: "file" };

export const AST_GREP: { packed: string; size: number; installed: string } = {
  packed: file,
  size: ${size},
  installed: ${JSON.stringify(installed)},
};`;

/** Most of ast-grep's 56 MB is parse tables, which shrink to a seventh. */
export function packAstGrep(program: string, packed: string): void {
  const draft = `${packed}.${process.pid}`;
  writeFileSync(draft, Bun.zstdCompressSync(readFileSync(program), { level: 6 }));
  renameSync(draft, packed);
}

/** Gives the paths of the files that went in. */
export async function compile(outfile: string, cross?: CrossBuild): Promise<string[]> {
  const linux = (cross?.target ?? process.platform).includes("linux");
  const executable = {
    outfile,
    ...(cross && { target: cross.target, executablePath: cross.bun }),
    // Without these, the executable runs a workspace's bunfig.toml preload and loads its .env.
    autoloadBunfig: false,
    autoloadDotenv: false,
    // Until src/runner/jit-policy.ts sets it back to 1. Hot code is compiled all the same, only later.
    jitPolicy: 30,
    bytecodeOrder: BYTECODE_ORDER,
    // Using a locale that was removed ends the process, and only on Linux is Bun's own locale always English.
    trim: { remove: UNUSED_FEATURES, ...(linux && { locales: ["en"] }) },
  };
  const { metafile } = await Bun.build({
    entrypoints: [join(ROOT, "src/cli/main.ts")],
    compile: executable,
    // Bytecode and splitting take start-up from 144 ms to 4.
    bytecode: true,
    format: "esm",
    splitting: true,
    // Each chunk has its cost to load, however small it is.
    minChunkSize: 32 * 1024,
    minify: true,
    metafile: true,
    ...(cross && {
      files: {
        [join(ROOT, RIPGREP_MODULE)]: embedRipgrep(cross.ripgrep),
        [join(ROOT, AST_GREP_MODULE)]: embedAstGrep(cross.astGrep.packed, cross.astGrep.size),
        [join(ROOT, SIGNERS_MODULE)]: `export const BUILT_IN_SIGNERS = ${JSON.stringify(cross.signers)};`,
      },
    }),
  });
  return Object.keys(metafile?.inputs ?? {});
}
