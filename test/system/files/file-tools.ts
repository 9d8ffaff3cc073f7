import { applyPatch, deleteFile, editFile, moveFile, writeFile } from "#agent/tools/change-files.ts";
import { glob, grep, listDir } from "#agent/tools/find-files.ts";
import { readFile } from "#agent/tools/read-files.ts";
import { openWorkspace } from "#system/files/disk.ts";
import { scratch } from "#test/support/scratch.ts";

const TOOLS = [readFile, listDir, glob, grep, writeFile, editFile, applyPatch, deleteFile, moveFile];

/** A scratch workspace with the file tools on it, validated but unguarded. */
export function fileTools(files = {}, overrides = {}) {
  const t = scratch(files);
  const workspace = openWorkspace({ ...t, journal: listingJournal() });
  const notices = [];
  const signal = new AbortController().signal;
  const context = {
    workspace,
    signal,
    mayRead: () => true,
    didRead() {},
    notice: (text) => notices.push(text),
    ...overrides,
  };
  const tools = Object.fromEntries(
    TOOLS.map((tool) => [tool.name, async (args = {}) => tool.run(tool.input.parse(args), context)]),
  );
  const sh = (line) => {
    const { exitCode, stdout, stderr } = Bun.spawnSync(["sh", "-ec", line], { cwd: t.root, env: t.env });
    if (exitCode !== 0) throw new Error(stderr.toString());
    return stdout.toString();
  };
  return { ...t, tools, workspace, notices, sh, changed: () => workspace.changedSince(0) };
}

/** The message that a call fails with. */
export function failure(call) {
  return call.then(
    () => "no failure",
    (error) => error.message,
  );
}

/** Lists the paths that it is given, and stores nothing. */
function listingJournal() {
  const paths = [];
  return {
    async aroundFiles(touched, work) {
      const result = await work();
      paths.push(...touched);
      return result;
    },
    mark: () => paths.length,
    changedSince: (mark) => [...new Set(paths.slice(mark))],
  };
}
