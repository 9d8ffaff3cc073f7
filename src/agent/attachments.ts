// A file that the user names with @ is attached to the message. It is read by the model's own tools, through the guards.

import type { Image } from "#log/entry.ts";
import type { CallOutcome } from "#runner/program.ts";
import type { Workspace } from "#system/files/workspace.ts";
import type { Line } from "./output-cap.ts";
import { enclosed, isLongText, valueLines } from "./value-text.ts";

const MENTION = /(?<=^|[\s([])@(?:"([^"\n]+)"|(\S+))/g;
const LINES = /^(.+?)(?::|#L?)(\d+)(?:-L?(\d+))?$/;
const TRAILING_PUNCTUATION = /(?:'s)?[.,;:!?)\]'"`。，；：！？）]*$/;
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;
const MOST_FILES = 20;
/** More than this many words with an @ are a pasted log or a list of people. */
const MOST_MENTIONS = 200;

interface Attachment {
  label: string;
  tool: "read_file" | "list_dir" | "view_image";
  args: { path: string; offset?: number; limit?: number };
}

/**
 * The lines to tell the model. A word that names no file, such as `@types/node` or a person, gives none. Nor does an
 * image that was `sent` with the message.
 */
export async function attachmentLines(
  { text: message, sent }: { text: string; sent: readonly Image[] },
  workspace: Workspace,
  call: (tool: string, args: unknown) => Promise<CallOutcome>,
  notice: (text: string) => void,
): Promise<Line[]> {
  const found = new Map<string, Attachment>();
  for (const [, quoted, word = ""] of [...message.matchAll(MENTION)].slice(0, MOST_MENTIONS)) {
    const attachment = await resolve(quoted ? [quoted] : [word, word.replace(TRAILING_PUNCTUATION, "")], workspace);
    if (attachment && !(await isAmong(sent, attachment.args.path, workspace))) found.set(attachment.label, attachment);
  }
  const lines: Line[] = [];
  for (const [at, { label, tool, args }] of [...found.values()].entries()) {
    const outcome = at < MOST_FILES ? await call(tool, args) : undefined;
    if (outcome?.ok) {
      lines.push(...contentLines(label, outcome.value));
      continue;
    }
    const why = outcome?.failure.message ?? `A message can have ${MOST_FILES} files attached.`;
    notice(`@${label} is not attached. ${why}`);
    lines.push([`@${label} is not attached. ${why}`]);
  }
  return lines;
}

/** A sent image has only a base name, which files in other folders can have too, so its content decides. */
async function isAmong(sent: readonly Image[], path: string, workspace: Workspace): Promise<boolean> {
  const namesakes = sent.filter(({ name }) => name === path.split(/[/\\]/).at(-1));
  if (namesakes.length === 0) return false;
  const content = (await workspace.readBytes(path).catch(() => undefined))?.toBase64();
  return namesakes.some(({ data }) => data === content);
}

async function resolve(spellings: readonly string[], workspace: Workspace): Promise<Attachment | undefined> {
  const kindAt = async (path: string) => path && (await workspace.follow(path).catch(() => undefined))?.entry?.kind;
  for (const label of spellings) {
    const kind = await kindAt(label);
    const tool = kind === "dir" ? "list_dir" : IMAGE.test(label) ? "view_image" : "read_file";
    if (kind) return { label, tool, args: { path: label } };
    const [, path = "", first, last] = LINES.exec(label) ?? [];
    if ((await kindAt(path)) !== "file") continue;
    // One line alone is a place in the file, which is attached whole.
    const range = last ? { offset: Number(first), limit: Math.max(Number(last) - Number(first) + 1, 1) } : {};
    return { label: last ? label : path, tool: "read_file", args: { path, ...range } };
  }
  return undefined;
}

function contentLines(label: string, value: unknown): Line[] {
  if (value === undefined) return [[`${label} is the image.`]];
  if (isLongText(value)) return valueLines(value, label);
  if (!Array.isArray(value)) return enclosed(label, [[String(value).replace(/\n$/, "")]]);
  return enclosed(label, [[value.map(({ path, type }) => (type === "dir" ? `${path}/` : path)).join("\n")]]);
}
