// An editor's prompt as a message to the model.
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import type { ContentBlock, EmbeddedResource } from "@agentclientprotocol/sdk";
import type { Draft } from "#conversation/conversation.ts";
import { type Image, MOST_IMAGES } from "#log/entry.ts";
import { imageFrom, imageTypeOf } from "#system/files/image.ts";
import { MEGABYTE } from "#system/files/limits.ts";
import { decode } from "#text/decode.ts";
import { fenced } from "#text/fences.ts";
import type { EditorPaths } from "./editor-paths.ts";

const MOST_TEXT_MB = 16;

/** Throws, with the cure, on what cannot be sent. A link is only named: the model reads it through the guards. */
export function draftOf(prompt: readonly ContentBlock[], editorPaths: EditorPaths): Draft {
  const parts: string[] = [];
  const attached: string[] = [];
  const images: Image[] = [];

  function embed({ resource }: EmbeddedResource): void {
    const name = nameOf(resource.uri, editorPaths);
    parts.push(name);
    const content = "text" in resource ? resource.text : contentOf(name, resource.blob);
    if (typeof content === "string") attached.push(`\n\nAttached, ${name}:\n${fenced(content)}`);
    else images.push(content);
  }

  for (const block of prompt) {
    if (block.type === "text") parts.push(block.text);
    else if (block.type === "resource_link") parts.push(nameOf(block.uri, editorPaths));
    else if (block.type === "resource") embed(block);
    else if (block.type === "image") {
      const name = block.uri ? basename(nameOf(block.uri, editorPaths)) : `image ${images.length + 1}`;
      images.push(imageFrom(name, Buffer.from(block.data, "base64")));
    } else throw new Error(`A prompt cannot hold ${block.type}. Send text, images or files.`);
    if (images.length > MOST_IMAGES)
      throw new Error(`A message takes ${MOST_IMAGES} images. Send the rest in the next one.`);
  }
  const text = (joined(parts).trim() || images.map(({ name }) => name).join(", ")) + attached.join("");
  if (!text) throw new Error("The prompt is empty. Say what to do.");
  if (Buffer.byteLength(text) > MOST_TEXT_MB * MEGABYTE)
    throw new Error(`The prompt is over ${MOST_TEXT_MB} MB. Save it in the workspace, and name the file instead.`);
  return { text, images };
}

/** Some editors send the spaces around a mention, and some do not. */
function joined(parts: readonly string[]): string {
  const touches = (before = " ", part: string): boolean => /\S/.test(before.slice(-1)) && /^[^\s,;:?!)]/.test(part);
  return parts
    .map((part, at) => (touches(parts[at - 1], part) && !/^\.(\s|$)/.test(part) ? ` ${part}` : part))
    .join("");
}

function contentOf(name: string, blob: string): Image | string {
  const bytes = Buffer.from(blob, "base64");
  if (imageTypeOf(bytes)) return imageFrom(basename(name), bytes);
  const text = decode(bytes)?.text;
  if (text === undefined)
    throw new Error(`${name} is neither text nor an image. Save it in the workspace, and name the file instead.`);
  return text;
}

/** A file's path, with any lines that follow a #. Any other address stays as it is. */
function nameOf(uri: string, editorPaths: EditorPaths): string {
  if (uri.startsWith("/")) return editorPaths.name(uri);
  try {
    return editorPaths.name(fileURLToPath(uri)) + new URL(uri).hash;
  } catch {
    return uri;
  }
}
