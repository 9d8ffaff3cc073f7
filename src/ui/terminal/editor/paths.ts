// Paths in a message: after an @, or dropped on the terminal.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Folders } from "#guards/config/folders.ts";

export type PathRoots = Pick<Folders, "workspace" | "home">;

const IMAGE = /\.(png|jpe?g|gif|webp)$/i;
const MENTION = /(?<![\w@])@(?:"([^"\n]+)"|([^\s，。；：！？、）]+))/g;
const SHELL_WORD = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g;
const LONGEST_DROP = 8192;

export function locate(path: string, { workspace, home }: PathRoots): string {
  return path.startsWith("~/") ? join(home, path.slice(2)) : resolve(workspace, path);
}

export function mentionedImages(text: string, roots: PathRoots): string[] {
  const named = [...text.matchAll(MENTION)].map(
    ([, quoted, bare = ""]) => quoted ?? bare.replace(/[.,;:!?)]{1,4}$/, ""),
  );
  return [...new Set(named.map((path) => locate(path, roots)))].filter(isImageFile);
}

/** Empty unless the paste is nothing but whole paths of images, in one of the ways that terminals quote them. */
export function droppedImages(pasted: string, roots: PathRoots): string[] {
  const text = pasted.trim();
  if (text.length > LONGEST_DROP) return [];
  for (const words of [[text], (text.match(SHELL_WORD) ?? []).map(unquoted)]) {
    const paths = words.map(fromUrl);
    const found = paths.filter((path) => /^~?\//.test(path)).map((path) => locate(path, roots));
    if (found.length === paths.length && found.every(isImageFile)) return found;
  }
  return [];
}

function unquoted(word: string): string {
  return word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3");
}

function fromUrl(word: string): string {
  try {
    return word.startsWith("file://") ? decodeURIComponent(new URL(word).pathname) : word;
  } catch {
    return word;
  }
}

function isImageFile(path: string): boolean {
  try {
    return IMAGE.test(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}
