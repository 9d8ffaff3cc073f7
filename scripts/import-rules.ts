// The boundaries between folders. docs/architecture.md gives the reasons.
import { posix } from "node:path";
import { ts } from "ts-morph";

/** Every folder of the source. Each imports only from those after it. */
const LAYERS = [
  "src/cli",
  "src/ui",
  "src/integrations",
  "src/platform",
  "src/conversation",
  "src/extensions",
  "src/config",
  "src/agent",
  "src/model",
  "src/runner",
  "src/log",
  "src/system",
  "src/text",
  "src/generated",
  "sdk-gen",
  "guards",
];
/** These run in a browser too, so they get the file system, processes and the network as arguments. */
const PORTABLE = ["src/conversation", "src/agent", "src/model"];
const NOT_IN_A_BROWSER = /^(bun(:|$)|node:(?!path$))/;

const layerOf = (path: string): string => path.split("/", path.startsWith("src/") ? 2 : 1).join("/");

/** The path in the repository that an import names, or undefined for a package. */
function resolve(file: string, name: string): string | undefined {
  if (name.startsWith(".")) return posix.join(posix.dirname(file), name);
  if (!name.startsWith("#")) return undefined;
  return /^#(guards\/|sdk-gen\/|package\.json)/.test(name) ? name.slice(1) : `src/${name.slice(1)}`;
}

function importFault(file: string, name: string, target: string): string | undefined {
  if (target === "package.json") return undefined;
  const [from, to] = [layerOf(file), layerOf(target)];
  if (LAYERS.indexOf(to) < LAYERS.indexOf(from)) return `${from}/ imports only from the folders below it`;
  // The library's declaration files keep their imports, and its users' compilers may not know our aliases.
  if (from === "guards") return name.startsWith("#") ? "guards/ uses relative imports" : undefined;
  if (name.startsWith("../../") || (from !== to && name.startsWith(".")))
    return `write #${target.replace(/^src\//, "")}`;
  const isTool = (path: string): boolean => path.startsWith("src/agent/tools/");
  if (isTool(file) && to === "src/agent" && !isTool(target))
    return "a tool imports neither the loop nor the dispatcher";
  if (from === "src/ui" && to === from && file.split("/")[2] !== target.split("/")[2])
    return "no front end imports another";
  return undefined;
}

function platformFaults(file: string, source: string, names: readonly string[]): string[] {
  const layer = layerOf(file);
  const portable = PORTABLE.includes(layer);
  if (layer !== "guards" && !portable) return [];
  const faults = names
    .filter((name) => (portable ? NOT_IN_A_BROWSER : /^bun(:|$)/).test(name))
    .map((name) => `${file}: ${layer}/ cannot import ${name}`);
  const usesBun = /\bBun\.\w|\bimport\.meta\.(dir|path|file)\b/.test(source);
  return usesBun ? [...faults, `${file}: ${layer}/ uses no Bun API`] : faults;
}

/** A conversation runs in a browser too, and so does every file that it loads, however indirectly. */
function browserFaults(sources: ReadonlyMap<string, string>): string[] {
  const transpiler = new Bun.Transpiler({ loader: "ts" });
  const roots = [...sources.keys()].filter((file) => layerOf(file) === "src/conversation");
  const loadedBy = new Map(roots.map((file) => [file, file]));
  const faults: string[] = [];
  for (const [file, trail] of loadedBy) {
    for (const { path } of transpiler.scan(sources.get(file) ?? "").imports) {
      const next = resolve(file, path);
      if (NOT_IN_A_BROWSER.test(path)) faults.push(`${trail} loads ${path}, which a browser lacks`);
      else if (next && !loadedBy.has(next)) loadedBy.set(next, `${trail} -> ${next}`);
    }
  }
  return faults;
}

function findCycles(imports: ReadonlyMap<string, readonly string[]>): string[][] {
  const cycles: string[][] = [];
  const seen = new Set<string>();
  function visit(file: string, trail: readonly string[]): void {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file]);
    if (seen.has(file)) return;
    seen.add(file);
    for (const next of imports.get(file) ?? []) visit(next, [...trail, file]);
  }
  for (const file of imports.keys()) visit(file, []);
  return cycles;
}

/** What is wrong with these sources, given by their paths in the repository. Imports of types count too. */
export function importFaults(sources: ReadonlyMap<string, string>): string[] {
  const faults = browserFaults(sources);
  const imports = new Map<string, string[]>();
  for (const [file, source] of sources) {
    const names = [...new Set(ts.preProcessFile(source, true, true).importedFiles.map(({ fileName }) => fileName))];
    if (!LAYERS.includes(layerOf(file))) faults.push(`${file} is in no known folder: see docs/architecture.md`);
    faults.push(...platformFaults(file, source, names));
    const targets: string[] = [];
    for (const name of names) {
      const target = resolve(file, name);
      if (!target) continue;
      targets.push(target);
      const fault = importFault(file, name, target);
      if (fault) faults.push(`${file} imports ${name}: ${fault}`);
    }
    imports.set(file, targets);
  }
  return [...faults, ...findCycles(imports).map((cycle) => `files import each other: ${cycle.join(" -> ")}`)];
}
