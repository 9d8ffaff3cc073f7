// What every front end that talks to a model does first.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ConversationOptions } from "#conversation/conversation.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { type Image, MOST_IMAGES } from "#log/entry.ts";
import { readImage } from "#platform/local/images.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Flags } from "./flags.ts";

export function resumeOf(flags: Flags): ConversationOptions["resume"] {
  if (flags.new) return undefined;
  if (flags.resume) return { id: flags.resume };
  return flags.continue ? "last" : undefined;
}

/** The session that the command line asks for, and which of its modes the command line sets. */
export function sessionOf({
  flags,
  env,
}: {
  flags: Flags;
  env: Environment;
}): Pick<ConversationOptions, "resume" | "modes"> {
  const approval = Boolean(flags.approval || flags.yolo || env.CST_APPROVAL || env.CST_AUTO_APPROVE === "1");
  return {
    resume: resumeOf(flags),
    modes: { approval, planning: flags.plan ?? (flags["no-plan"] ? false : undefined) },
  };
}

/** A relative path starts at the current folder or, when nothing is there, at the workspace. */
export function imagesOf({ image: paths = [], workspace }: Flags): Image[] {
  if (paths.length > MOST_IMAGES) {
    throw new ConfigError(
      `--image is given ${paths.length} times, and a message takes ${MOST_IMAGES} images. Send the rest in the next one, with -c.`,
    );
  }
  return paths.map((path) => readImage(workspace && !existsSync(path) ? resolve(workspace, path) : path));
}
