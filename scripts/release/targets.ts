export interface Target {
  system: "linux" | "darwin" | "windows";
  cpu: "x64" | "arm64";
  libc?: "glibc" | "musl";
}

export const TARGETS = {
  "linux-x64": { system: "linux", cpu: "x64", libc: "glibc" },
  "linux-arm64": { system: "linux", cpu: "arm64", libc: "glibc" },
  "linux-x64-musl": { system: "linux", cpu: "x64", libc: "musl" },
  "linux-arm64-musl": { system: "linux", cpu: "arm64", libc: "musl" },
  "darwin-arm64": { system: "darwin", cpu: "arm64" },
  "darwin-x64": { system: "darwin", cpu: "x64" },
  "windows-x64": { system: "windows", cpu: "x64" },
} as const satisfies Record<string, Target>;

export type TargetName = keyof typeof TARGETS;

/** All of them, if none is named. */
export function targetsNamed(names: readonly string[]): TargetName[] {
  const all = Object.keys(TARGETS);
  const unknown = names.find((name) => !all.includes(name));
  if (unknown !== undefined) throw new Error(`${JSON.stringify(unknown)} is no target. Choose from ${all.join(", ")}.`);
  return (names.length > 0 ? [...new Set(names)] : all) as TargetName[];
}

/** The npm packages that hold a target's Bun, ripgrep and ast-grep. */
export function packagesOf({ system, cpu, libc }: Target): { bun: string; ripgrep: string; astGrep: string } {
  const platform = `${system === "windows" ? "win32" : system}-${cpu}`;
  const abi = { linux: libc === "musl" ? "-musl" : "-gnu", darwin: "", windows: "-msvc" }[system];
  return {
    bun: `@oven/bun-${system}-${cpu === "arm64" ? "aarch64" : cpu}${libc === "musl" ? "-musl" : ""}`,
    ripgrep: `@vscode/ripgrep-${platform}`,
    astGrep: `@ast-grep/cli-${platform}${abi}`,
  };
}
