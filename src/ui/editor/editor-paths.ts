import { join } from "node:path";
import type { Folders } from "#guards/config/folders.ts";
import { absolutePath, within } from "#guards/paths.ts";

/** Paths as the editor knows them. It may have opened the workspace through a link. */
export class EditorPaths {
  constructor(
    private readonly cwd: string,
    private readonly folders: Folders,
  ) {}

  absolute(path: string): string {
    const { workspace, home } = this.folders;
    const absolute = absolutePath(path, { cwd: workspace, home });
    const inside = within(workspace, absolute);
    return inside === undefined ? absolute : join(this.cwd, inside);
  }

  /** Relative to the workspace, or absolute when outside it. */
  name(absolute: string): string {
    return (within(this.cwd, absolute) ?? within(this.folders.workspace, absolute) ?? absolute) || ".";
  }
}
