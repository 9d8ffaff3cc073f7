// The boundaries between folders. docs/architecture.md gives the reasons.
import { posix } from "node:path";
import { ts } from "ts-morph";

const FRONT_ENDS = ["src/cli", "src/tui", "src/server", "src/web", "src/acp"];
/** They get the file system, processes and the network as arguments. */
const PORTABLE = [
  "src/agent",
  "src/dispatch",
  "src/providers",
  "src/protocols",
  "src/tools",
  "src/remote",
  "src/conversation",
];

/** `src/agent` for a file under it; `guards` for any file under that. */
function folderOf(path: string): string {
  return path.split("/", path.startsWith("src/") ? 2 : 1).join("/");
}

function forbidden(from: string, to: string): string | undefined {
  if (!from.startsWith("src/") && to.startsWith("src/")) return `${from}/ imports nothing from src/`;
  if (FRONT_ENDS.includes(to) && from !== "src/cli") return "only src/cli imports a front end";
  if (from === "src/tools" && (to === "src/agent" || to === "src/dispatch")) {
    return "a tool imports neither the agent nor the dispatcher";
  }
  if (from === "src/conversation" && to === "src/host") return "a conversation is given its platform";
  return undefined;
}

/** A conversation runs in a browser too, and so does every file that it loads, however indirectly. */
function browserFaults(sources: ReadonlyMap<string, string>): string[] {
  const transpiler = new Bun.Transpiler({ loader: "ts" });
  const loadedBy = new Map(
    [...sources.keys()].filter((file) => folderOf(file) === "src/conversation").map((file) => [file, file]),
  );
  const faults: string[] = [];
  for (const [file, trail] of loadedBy) {
    for (const { path } of transpiler.scan(sources.get(file) ?? "").imports) {
      const next = posix.join(posix.dirname(file), path);
      if (/^(bun(:|$)|node:(?!path$))/.test(path)) faults.push(`${trail} loads ${path}, which a browser lacks`);
      else if (path.startsWith(".") && !loadedBy.has(next)) loadedBy.set(next, `${trail} -> ${next}`);
    }
  }
  return faults;
}

function platformFaults(file: string, source: string, packages: readonly string[]): string[] {
  const folder = folderOf(file);
  const portable = PORTABLE.includes(folder);
  if (folder !== "guards" && !portable) return [];
  const faults = packages
    .filter((name) => /^bun(:|$)/.test(name) || (portable && name.startsWith("node:") && name !== "node:path"))
    .map((name) => `${file}: ${folder}/ cannot import ${name}`);
  const usesBun = /\bBun\.\w|\bimport\.meta\.(dir|path|file)\b/.test(source);
  return usesBun ? [...faults, `${file}: ${folder}/ uses no Bun API`] : faults;
}

function findCycle(edges: ReadonlyMap<string, ReadonlySet<string>>, trail: readonly string[]): string[] | undefined {
  for (const next of edges.get(trail.at(-1) ?? "") ?? []) {
    if (trail.includes(next)) return [...trail.slice(trail.indexOf(next)), next];
    const cycle = findCycle(edges, [...trail, next]);
    if (cycle) return cycle;
  }
  return undefined;
}

/** What is wrong with these sources, given by their paths in the repository. Imports of types count too. */
export function importFaults(sources: ReadonlyMap<string, string>): string[] {
  const faults = browserFaults(sources);
  const edges = new Map<string, Set<string>>();
  for (const [file, source] of sources) {
    const names = ts.preProcessFile(source, true, true).importedFiles.map(({ fileName }) => fileName);
    faults.push(...platformFaults(file, source, names));
    const from = folderOf(file);
    for (const name of names.filter((name) => name.startsWith("."))) {
      const to = folderOf(posix.join(posix.dirname(file), name));
      if (to === from) continue;
      edges.set(from, (edges.get(from) ?? new Set()).add(to));
      const rule = forbidden(from, to);
      if (rule) faults.push(`${file} imports ${name}: ${rule}`);
    }
  }
  const cycle = [...edges.keys()].map((folder) => findCycle(edges, [folder])).find(Boolean);
  return cycle ? [...faults, `folders import each other: ${cycle.join(" -> ")}`] : faults;
}
