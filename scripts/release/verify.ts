// Most targets cannot be run where they are built, so their headers are read instead.
import type { Target } from "./targets.ts";

const ELF_CPUS: Record<number, string> = { 62: "x64", 183: "arm64" };
const MACH_CPUS: Record<number, string> = { 16777223: "x64", 16777228: "arm64" };
const PE_CPUS: Record<number, string> = { 34404: "x64", 43620: "arm64" };
const PT_INTERP = 3;

/** Such as `linux x64 musl`, `linux arm64 static` or `darwin arm64`. */
export function platformOf(file: Buffer): string {
  try {
    const magic = file.toString("hex", 0, 5);
    if (magic === "7f454c4602") return `linux ${ELF_CPUS[file.readUInt16LE(18)] ?? "other"} ${libcOf(file)}`;
    if (magic.startsWith("cffaedfe")) return `darwin ${MACH_CPUS[file.readUInt32LE(4)] ?? "other"}`;
    const header = file.readUInt32LE(0x3c);
    if (magic.startsWith("4d5a") && file.toString("latin1", header, header + 4) === "PE\0\0") {
      return `windows ${PE_CPUS[file.readUInt16LE(header + 4)] ?? "other"}`;
    }
  } catch (error) {
    // A header that points past the end.
    if (!(error instanceof RangeError)) throw error;
  }
  return "no known platform";
}

function libcOf(elf: Buffer): string {
  const offset = (at: number) => Number(elf.readBigUInt64LE(at));
  for (let index = 0; index < elf.readUInt16LE(56); index++) {
    const segment = offset(32) + index * elf.readUInt16LE(54);
    if (elf.readUInt32LE(segment) !== PT_INTERP) continue;
    const loader = elf.subarray(offset(segment + 8), offset(segment + 8) + offset(segment + 32));
    return loader.includes("ld-musl") ? "musl" : "glibc";
  }
  return "static";
}

function expect({ system, cpu }: Target, what: string, file: Buffer, linked?: string): void {
  const [found, wanted] = [platformOf(file), [system, cpu, linked].filter(Boolean).join(" ")];
  if (found !== wanted) throw new Error(`${what} is for ${found}, and should be for ${wanted}.`);
}

/** Throws unless `executable` is for `target` and holds `ripgrep`, which is too. On Linux, that must be static. */
export function verify(target: Target, executable: Buffer, ripgrep: Buffer): void {
  const { system, cpu, libc } = target;
  expect(target, "The executable", executable, libc);
  expect(target, "Its ripgrep", ripgrep, libc && "static");
  if (!executable.includes(ripgrep)) throw new Error(`The executable does not hold the ripgrep for ${system} ${cpu}.`);
}

/** Throws unless `executable` holds `packed`, and that unpacks to a program for `target`. */
export function verifyAstGrep(target: Target, executable: Buffer, packed: Buffer): void {
  const { system, cpu, libc } = target;
  expect(target, "Its ast-grep", Bun.zstdDecompressSync(packed), libc);
  if (!executable.includes(packed)) throw new Error(`The executable does not hold the ast-grep for ${system} ${cpu}.`);
}
