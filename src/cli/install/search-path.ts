// Puts a folder on the user's PATH, for terminals opened from now on.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { shellLine } from "#guards/shell/quoting.ts";
import type { Environment } from "#system/process/environment.ts";

export interface Account {
  home: string;
  env: Environment;
  platform: NodeJS.Platform;
}

interface PathEntry {
  /** Where it goes. */
  place: string;
  /** The same, for a person to do. */
  byHand: string;
  /** False when it was there already. */
  add(): boolean;
}

/** Why no PATH can hold the folder. */
export function pathFault(folder: string, { platform }: Account): string | undefined {
  const found = (platform === "win32" ? /;|%.*%|\p{Cc}/u : /[:\p{Cc}]/u).exec(folder)?.[0];
  return found && `${folder} cannot be on the PATH, since its name has ${JSON.stringify(found)} in it.`;
}

/** Undefined for a shell whose language is not known here. */
export function pathEntry(folder: string, account: Account): PathEntry | undefined {
  const { home, env, platform } = account;
  if (platform === "win32") return windowsEntry(folder, env);
  const shell = basename(env.SHELL || "sh");
  if (shell === "fish") {
    const word = `'${folder.replace(/['\\]/g, "\\$&")}'`;
    const file = join(env.XDG_CONFIG_HOME || join(home, ".config"), "fish", "conf.d", "cst-ptc.fish");
    return lineEntry(file, `contains -- ${word} $PATH; or set -gx PATH ${word} $PATH`);
  }
  const file = startupFile(shell, account);
  const word = shellLine([folder]);
  return file ? lineEntry(file, `case ":$PATH:" in *:${word}:*) ;; *) export PATH=${word}:"$PATH" ;; esac`) : undefined;
}

function startupFile(shell: string, { home, env, platform }: Account): string | undefined {
  if (shell.startsWith("zsh")) return join(env.ZDOTDIR || home, ".zshrc");
  if (!shell.startsWith("bash")) return /^(da|a|m?k)?sh$/.test(shell) ? join(home, ".profile") : undefined;
  if (platform !== "darwin") return join(home, ".bashrc");
  // Terminals on macOS start a login shell, which reads only the first of these that exists.
  const files = [".bash_profile", ".bash_login", ".profile"].map((name) => join(home, name));
  return files.find((file) => fs.existsSync(file)) ?? files[0];
}

/** Appends, so that links, modes and the bytes already there stay as they are. */
function lineEntry(file: string, command: string): PathEntry {
  const byHand = `add this line to ${file}: ${command}`;
  // The comment also swallows the carriage return of a CRLF file.
  const line = `${command} # added by cst-ptc install`;
  return {
    place: file,
    byHand,
    add() {
      try {
        const text = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
        if (text.split("\n").some((present) => present.trim().startsWith(command))) return false;
        const end = text.includes("\r\n") ? "\r\n" : "\n";
        const gap = text === "" || text.endsWith("\n") ? "" : end;
        fs.mkdirSync(dirname(file), { recursive: true });
        fs.appendFileSync(file, gap + line + end);
        return true;
      } catch (error) {
        throw new ConfigError(`Cannot write ${file} (${codeOf(error) || messageOf(error)}). By hand, ${byHand}`);
      }
    },
  };
}

/** Through the registry, since .NET's own setter would expand the %VARIABLES% in the other entries for good. */
const ADD_TO_USER_PATH = [
  "$ErrorActionPreference = 'Stop'",
  "$folder = $env:FOLDER_FOR_PATH",
  "$path = [string](Get-Item 'HKCU:\\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')",
  "$entries = @($path -split ';' | ForEach-Object { [Environment]::ExpandEnvironmentVariables($_).TrimEnd('\\') })",
  "if ($entries -contains $folder) { 'present'; exit }",
  "Set-ItemProperty 'HKCU:\\Environment' -Name Path -Type ExpandString -Value ($folder + ';' + $path).TrimEnd(';')",
  // Removing a variable that is not there makes Windows tell running programs to read the environment again.
  "[Environment]::SetEnvironmentVariable('FOLDER_FOR_PATH', [NullString]::Value, 'User')",
  "'added'",
].join("; ");

function windowsEntry(folder: string, env: Environment): PathEntry {
  const byHand = `add ${folder} to Path, under "Edit environment variables for your account"`;
  // By its full path, since Windows would look in the current folder first.
  const powershell = join(env.SystemRoot || "C:\\Windows", "System32", "WindowsPowerShell", "v1.0", "powershell.exe");
  return {
    place: "your account's Path",
    byHand,
    add() {
      const { status, stdout, stderr, error } = spawnSync(
        powershell,
        ["-NoProfile", "-NonInteractive", "-Command", ADD_TO_USER_PATH],
        { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"], env: { ...env, FOLDER_FOR_PATH: folder } },
      );
      if (status === 0) return stdout.trim() === "added";
      throw new ConfigError(`Cannot change your Path (${error?.message ?? stderr.trim()}). By hand, ${byHand}.`);
    },
  };
}
