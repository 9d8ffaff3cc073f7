import { messageOf } from "#guards/errors.ts";
import type { WorkspaceFiles } from "#platform/browser/engine.ts";
import { counted } from "#ui/web/parts/counted.ts";
import { type ImportPlan, type Incoming, keepsTop, planImport, requireNoClash } from "./plan.ts";

export interface ImportSource {
  name: string;
  /** What to try when it is refused. */
  cure: string;
  list(): Promise<Incoming[]>;
}

export interface ImportCallbacks {
  /** Whether the files go into a folder of this name, or into the root. Undefined calls the import off. */
  keepFolder(top: string): Promise<boolean | undefined>;
  /** These files are in the workspace already. Undefined calls the import off. */
  choose(existing: string[]): Promise<"replace" | "keep" | undefined>;
  progress(done: number, all: number): void;
}

/** Reads and checks every file before it writes one. Gives what to tell the user, or nothing when called off. */
export async function importInto(
  workspace: WorkspaceFiles,
  source: ImportSource,
  { keepFolder, choose, progress }: ImportCallbacks,
): Promise<string | undefined> {
  const prepared = await prepare(workspace, source, keepFolder).catch((error) => {
    throw new Error(`Nothing was imported from ${source.name}. ${messageOf(error)} ${source.cure}`);
  });
  if (!prepared) return undefined;
  const { plan, contents, existing } = prepared;
  const choice = existing.length > 0 ? await choose(existing) : "keep";
  if (!choice) return undefined;
  // A file that the agent has made since the user was asked is kept too.
  const replaced = new Set(choice === "replace" ? existing : []);
  const written = await workspace
    .writeAll(contents, { replaced, progress: (done) => progress(done, contents.size) })
    .catch((error) => {
      throw new Error(`Nothing was imported from ${source.name}. ${messageOf(error)}`);
    });
  return report(source.name, plan, written);
}

async function prepare(workspace: WorkspaceFiles, source: ImportSource, keepFolder: ImportCallbacks["keepFolder"]) {
  const plan = planImport(await source.list());
  const { top, files } = plan;
  const present = (await workspace.list()).map(({ path }) => path);
  const paths = files.map(({ path }) => path);
  const keep = top ? (keepsTop(top, paths, present) ?? (await keepFolder(top))) : false;
  if (keep === undefined) return undefined;
  const contents = new Map<string, { bytes: Uint8Array; executable?: boolean }>();
  for (const { path, read, executable } of files) {
    contents.set(keep ? `${top}/${path}` : path, { bytes: await read(), executable });
  }
  requireNoClash([...present, ...contents.keys()]);
  return {
    plan: keep ? { ...plan, top: undefined } : plan,
    contents,
    existing: present.filter((path) => contents.has(path)),
  };
}

function report(name: string, { files, top, leftOut }: ImportPlan, written: number): string {
  const kept = files.length - written;
  return [
    `Imported ${counted(written, "file")} from ${top && top !== name ? `the folder ${top} in ` : ""}${name}.`,
    kept > 0 && `Kept ${counted(kept, "file")} already here.`,
    leftOut.length > 0 && `Left out: ${leftOut.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
