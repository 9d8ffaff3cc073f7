// What a program does with its arguments, said without looking at the machine.
import type { PathEffect, Word } from "../effect.ts";

export interface PathUse {
  /** `make` creates a folder unless it is there. `list` reads names, sizes and times, and no contents. */
  use: "read" | "list" | "write" | "delete" | "make";
  path: Word;
  deep?: PathEffect["deep"];
  /** With `deep`: only files with one of these names are read. */
  only?: readonly string[];
  /** It reaches all that is in a folder, or what has one of these names. */
  contents?: boolean | readonly string[];
  /** It is deleted whole, as by `rm -r`. */
  recursive?: boolean;
  /** The word may be no path at all. */
  guessed?: boolean;
  /** What it is relative to, if not the command's folder. */
  under?: "repository";
}

export interface Transfer {
  use: "move" | "copy" | "link";
  from: Word;
  to: Word;
  /** Whether `to` is the folder to put it in. Undefined when that depends on what is there. */
  into?: boolean | undefined;
  recursive?: boolean;
}

/** A command that another one runs. */
export interface Inner {
  /** Words, text for a shell, or a shell that reads its input. */
  run: { words: readonly Word[] } | { line: Word; positional?: readonly Word[] } | "input";
  folder?: Word | undefined;
  /** `NAME=value` words for its environment. */
  environment?: readonly Word[];
  /** Its failure is the outer command's. */
  decisive?: boolean;
  /** It runs in the shell itself. */
  sameShell?: boolean;
  /** An `allow` that names the outer command names this one too, as `npx tsc` does `tsc`. */
  launched?: boolean;
  /** It runs on another machine, or in a container. */
  remote?: boolean;
  /** Its words are not simply the outer command's last ones. */
  lead?: readonly Word[];
}

export interface Usage {
  changes?: string | undefined;
  obscure?: string | undefined;
  reaches?: string | undefined;
  /** Its unknown words cannot change what it does, or are judged in the inner command. */
  takesAnything?: boolean;
  /** The arguments without harmless leading options. */
  gist?: readonly Word[];
  /** Folders that it moves through before it starts, as with `git -C`. */
  folders?: readonly Word[];
  paths?: (PathUse | Transfer)[];
  /** `named` reaches nothing but its `urls`. */
  network?: "always" | "named" | undefined;
  urls?: Word[];
  /** Hosts and URLs that it names, and may well reach. */
  mentions?: Word[];
  verbs?: string[];
  implied?: string[];
  /** A word, and the flag that is implied if it names something that exists. */
  impliedByFile?: [Word, string];
  requests?: string[];
  /** For a database client: the statements in its arguments and in files, and how to tell them apart. */
  database?: { texts: string[]; files: Word[]; split(text: string): string[]; hostVariables: string[] };
  script?: Word | undefined;
  inner?: Inner[];
}

export function uses(use: PathUse["use"], paths: readonly Word[], more?: Partial<PathUse>): PathUse[] {
  return paths.filter((path) => path !== "-").map((path) => ({ use, path, ...more }));
}
