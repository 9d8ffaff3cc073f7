// ripgrep runs outside the OS sandbox, so it must not lie where a sandboxed command can write. Bun would unpack it
// into the temp folder, and later run whatever it found there.
import fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { RIPGREP } from "#generated/ripgrep.ts";
import { userFolders } from "#guards/config/folders.ts";
import { isEmbedded } from "#system/process/self.ts";
import { ownTemp } from "#system/process/temp.ts";
import { writeAtomically } from "./atomic-write.ts";

const NAME = process.platform === "win32" ? "rg.exe" : "rg";

let inTemp: string | undefined;

/** What to start for ripgrep. */
export function ripgrepProgram(): string {
  if (!isEmbedded(RIPGREP)) return RIPGREP;
  try {
    return inDataFolder();
  } catch {
    return inTempFolder();
  }
}

function inDataFolder(): string {
  // The embedded file's name holds a digest of it.
  const version = basename(RIPGREP).replace(/\.(exe)?$/, "");
  const path = resolve(userFolders(process.env, homedir()).data, "programs", version, NAME);
  if (fs.statSync(path, { throwIfNoEntry: false })?.size !== Bun.file(RIPGREP).size) unpack(path);
  // This fails on a disk that is mounted noexec.
  fs.accessSync(path, fs.constants.X_OK);
  return path;
}

/** For a home that cannot be written. The copy is trusted only for as long as it is unchanged. */
function inTempFolder(): string {
  if (inTemp && fs.existsSync(inTemp) && fs.readFileSync(inTemp).equals(fs.readFileSync(RIPGREP))) return inTemp;
  const folder = fs.mkdtempSync(join(ownTemp(), "cst-ptc-"));
  process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  inTemp = join(folder, NAME);
  unpack(inTemp);
  return inTemp;
}

function unpack(path: string): void {
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeAtomically(path, fs.readFileSync(RIPGREP), { mode: 0o700 });
}
