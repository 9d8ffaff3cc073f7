// Compiles the sources, and what was generated from them, into one executable.
import { join } from "node:path";
import { ROOT } from "./generate/emit.ts";

export const RIPGREP_MODULE = "src/generated/ripgrep.ts";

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
}

/** An import's path must be a literal, so the module is written out. */
export const embedRipgrep = (path: string): string =>
  `import file from ${JSON.stringify(path)} with { type: "file" };

export const RIPGREP: string = file;`;

/** Gives the paths of the files that went in. */
export async function compile(outfile: string, cross?: CrossBuild): Promise<string[]> {
  const linux = (cross?.target ?? process.platform).includes("linux");
  const executable = {
    outfile,
    ...(cross && { target: cross.target, executablePath: cross.bun }),
    // Without these, the executable runs a workspace's bunfig.toml preload and loads its .env.
    autoloadBunfig: false,
    autoloadDotenv: false,
    // Until src/cli/main.ts sets it back to 1.
    jitPolicy: 8,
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
    minify: true,
    metafile: true,
    ...(cross && { files: { [join(ROOT, RIPGREP_MODULE)]: embedRipgrep(cross.ripgrep) } }),
  });
  return Object.keys(metafile?.inputs ?? {});
}
