// The programs inside the executable run outside the OS sandbox, so they must not lie where a sandboxed command can
// write. Bun would unpack them into the temp folder, and later run whatever it found there.
import fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { userFolders } from "#guards/config/folders.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";
import { ownTemp } from "./temp.ts";

export class EmbeddedProgram {
  readonly #name: string;
  readonly #file: string;
  readonly #unpackedSize: number | undefined;
  #inTemp: string | undefined;

  /** `file` is its path in the executable. With `unpackedSize`, that file is compressed with zstd. */
  constructor(name: string, file: string, unpackedSize?: number) {
    this.#name = process.platform === "win32" ? `${name}.exe` : name;
    this.#file = file;
    this.#unpackedSize = unpackedSize;
  }

  /** What to start. The first call unpacks it. */
  path(): string {
    try {
      return this.#inDataFolder();
    } catch {
      return this.#inTempFolder();
    }
  }

  #inDataFolder(): string {
    // The embedded file's name holds a digest of it.
    const version = basename(this.#file).replace(/\.(exe|zst)?$/, "");
    const path = resolve(userFolders(process.env, homedir()).data, "programs", version, this.#name);
    const size = this.#unpackedSize ?? Bun.file(this.#file).size;
    if (fs.statSync(path, { throwIfNoEntry: false })?.size !== size) this.#unpack(path);
    // This fails on a disk that is mounted noexec.
    fs.accessSync(path, fs.constants.X_OK);
    return path;
  }

  /** For a home that cannot be written. The copy is trusted only for as long as it is unchanged. */
  #inTempFolder(): string {
    const known = this.#inTemp;
    if (known && fs.existsSync(known) && fs.readFileSync(known).equals(this.#bytes())) return known;
    const folder = fs.mkdtempSync(join(ownTemp(), "cst-ptc-"));
    process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
    this.#inTemp = join(folder, this.#name);
    this.#unpack(this.#inTemp);
    return this.#inTemp;
  }

  #unpack(path: string): void {
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically(path, this.#bytes(), { mode: 0o700 });
  }

  #bytes(): Uint8Array {
    const stored = fs.readFileSync(this.#file);
    return this.#unpackedSize === undefined ? stored : Bun.zstdDecompressSync(stored);
  }
}
