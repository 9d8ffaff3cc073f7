// How the guards and the file tools see a mounted copy. This process is outside its namespaces, where the kernel would
// follow an absolute link to the real workspace. So every link is followed here, one name at a time.
import fs from "node:fs";
import { parse } from "node:path";
import { locate } from "#guards/links.ts";
import type { Machine } from "#guards/machine.ts";
import { disk, pdfText } from "#system/files/disk.ts";
import { ripgrep } from "#system/files/ripgrep.ts";
import type { Search } from "#system/files/searcher.ts";
import type { View } from "./copy.ts";
import type { Tree } from "./tree.ts";

export function viewOf({ namespaces, place, top }: Tree, host: Machine): View {
  const direct = machineAt(host, place);
  const resolved = (path: string, follow: boolean): string =>
    locate(direct, parse(top).root, path, { keepLastLink: !follow }).real;
  const reach = (path: string, follow = false): string => place(resolved(path, follow));
  if (!namespaces) return { machine: host, host, files: disk, searcher: ripgrep, pdfText, place, reach };
  const reachIfAny = (path: string): string => {
    try {
      return reach(path);
    } catch {
      // A loop of links, which leads to no file.
      return "";
    }
  };
  const outside = (search: Search): Search => ({
    ...search,
    start: place(search.start),
    only: search.only?.map((path) => place(path)),
    ignoreFile: search.ignoreFile && place(search.ignoreFile),
  });
  const inside = (path: string): string => path.slice(place("").length);
  return {
    place,
    reach,
    host,
    pdfText,
    machine: machineAt(host, reachIfAny),
    files: {
      entry: async (path) => disk.entry(reach(path)),
      realPath: async (path) => resolved(path, true),
      list: async (folder) => disk.list(reach(folder, true)),
      read: async (path) => disk.read(reach(path, true)),
      async write(path, bytes, mode) {
        // In place, since an atomic write looks up the real path. A copy does not outlast a crash anyway.
        const target = reach(path, true);
        if (fs.statSync(target, { throwIfNoEntry: false })?.isFile() === false)
          throw new Error(`${path} is not a regular file, so it cannot be written.`);
        fs.writeFileSync(target, bytes);
        if (mode !== undefined) fs.chmodSync(target, mode);
      },
      rename: async (from, to) => disk.rename(reach(from), reach(to)),
      remove: async (path) => disk.remove(reach(path)),
      makeFolder: async (path) => disk.makeFolder(reach(path)),
      removeFolder: async (path) => disk.removeFolder(reach(path)),
      makeLink: async (path, target) => fs.symlinkSync(target, reach(path)),
      readLink: async (path) => fs.readlinkSync(reach(path)),
    },
    searcher: {
      files: async (search) => (await ripgrep.files(outside(search))).map(inside),
      async *matches(search) {
        for await (const file of ripgrep.matches(outside(search))) yield { ...file, path: inside(file.path) };
      },
    },
  };
}

function machineAt(host: Machine, place: (path: string) => string): Machine {
  // `/proc/PID/root` is itself a link.
  const at = (path: string): string => (path === "/" ? path : place(path));
  return {
    ...host,
    kind: (path) => host.kind(at(path)),
    readText: (path) => host.readText(at(path)),
    readLink: (path) => host.readLink(at(path)),
    list: (folder) => host.list(at(folder)),
  };
}
