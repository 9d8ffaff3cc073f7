// What other agents keep in a workspace or the home folder that cst-ptc does not read, and what to use in its place.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { projectFolders } from "#config/imported-files.ts";
import type { ExtensionPlace } from "./place.ts";

const SETTINGS = "Its hooks and settings are not read. cst-ptc guard import turns its permissions into a policy.";
const SERVERS = "Copy its servers to .mcp.json, or to mcp.json in the config folder.";
const RULES = "Import its files from AGENTS.md or CLAUDE.md, with @path.";
const SKILLS = "Add it to skill_folders in settings.json.";

const UNREAD = {
  ".claude/settings.json": SETTINGS,
  ".claude/settings.local.json": SETTINGS,
  ".claude/rules": RULES,
  ".claude/plugins": "Add a plugin's skills to skill_folders in settings.json.",
  ".claude.json": SERVERS,
  ".gemini/settings.json": SERVERS,
  ".gemini/skills": SKILLS,
  ".codex/skills": SKILLS,
  ".codex/config.toml": SERVERS,
  ".cursor/mcp.json": SERVERS,
  ".cursor/rules": RULES,
  ".cursorrules": "Import it from AGENTS.md, with @.cursorrules.",
  ".vscode/mcp.json": SERVERS,
  ".github/copilot-instructions.md": "Import it from AGENTS.md, with @path.",
};

export function passedOver({ folders, skillFolders = [] }: ExtensionPlace): string[] {
  return [...new Set([...projectFolders(folders.workspace), folders.home])].flatMap((folder) =>
    Object.entries(UNREAD).flatMap(([name, cure]) => {
      const path = join(folder, name);
      return existsSync(path) && !skillFolders.includes(path) ? `${path}: ${cure}` : [];
    }),
  );
}
