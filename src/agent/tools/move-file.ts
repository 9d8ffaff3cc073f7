import { basename, dirname } from "node:path";
import { z } from "zod";
import type { FileChange } from "#system/files/changes.ts";
import type { Workspace } from "#system/files/workspace.ts";
import { pathArgument } from "./path-argument.ts";
import { defineTool } from "./tool.ts";

export const moveFile = defineTool({
  name: "move_file",
  kind: "move",
  sets: ["changing"],
  mistakenFor: "mv move rename renamefile",
  manual: "One file or link; a folder takes a command.",
  description: "",
  input: z.strictObject({ from: pathArgument, to: pathArgument, overwrite: z.boolean().optional() }),
  effects: [
    { kind: "read", argument: "from" },
    { kind: "delete", argument: "from" },
    { kind: "write", argument: "to" },
  ],
  async run({ from, to, overwrite }, { workspace }) {
    if (!(await workspace.has(from))) throw workspace.missing(from);
    const changes: FileChange[] = [{ kind: "move", path: from, to }];
    if ((await workspace.has(to)) && !(await onlyChangesCase(workspace, from, to))) {
      const [source, target] = await Promise.all([workspace.follow(from), workspace.follow(to)]);
      if (source.real === target.real) throw new Error(`${from} and ${to} are the same file. Choose another name.`);
      if (!overwrite) throw new Error(`${workspace.name(to)} already exists. Set overwrite: true to replace it.`);
      changes.unshift({ kind: "delete", path: to });
    }
    await workspace.apply(changes);
  },
});

/** Where case does not count, the new spelling of a name seems to be taken already. */
async function onlyChangesCase(workspace: Workspace, from: string, to: string): Promise<boolean> {
  const [source, target] = [workspace.absolute(from), workspace.absolute(to)];
  if (dirname(source) !== dirname(target) || source.toLowerCase() !== target.toLowerCase()) return false;
  const siblings = await workspace.files.list(dirname(target));
  return !siblings.some(({ name }) => name === basename(target));
}
