import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { ConfigError } from "#guards/config/config-error.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import type { AppFiles } from "./app-server.ts";
import archive from "./generated/app.zip" with { type: "file" };

const MANIFEST = "app.webmanifest";

export function embeddedApp(): AppFiles {
  return new Map(Object.entries(unzipSync(readFileSync(archive))));
}

/** Deletes nothing. Without `force`, it overwrites only an earlier copy of the app. */
export function writeAppTo(folder: string, files: AppFiles, force: boolean): void {
  try {
    mkdirSync(folder, { recursive: true });
    const taken = readdirSync(folder).find((name) => files.has(name));
    if (taken && !force && !holdsApp(folder)) {
      throw new ConfigError(
        `${join(folder, taken)} is not the app's. Give another folder, or add --force to overwrite it.`,
      );
    }
    for (const [name, bytes] of files) writeFileSync(join(folder, name), bytes);
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new ConfigError(
      `The app cannot be written to ${folder} (${messageOf(error)}). Give a folder that you may write to.`,
    );
  }
}

function holdsApp(folder: string): boolean {
  const manifest = join(folder, MANIFEST);
  return existsSync(manifest) && /"name":\s*"cst-ptc"/.test(readFileSync(manifest, "utf8"));
}
