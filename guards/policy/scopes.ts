// From policy files and preset names to the scopes of a chain.
import { dirname } from "node:path";
import { nearest } from "../nearest.ts";
import { absolutePath } from "../paths.ts";
import { type Policy, PolicyError, type Scope } from "./policy.ts";
import { BUILTIN_PRESETS } from "./presets.ts";

export interface PolicyFile {
  path: string;
  /** For a workspace's own file: the folder that holds its `.agent`. Such a file needs trust to loosen anything. */
  holder?: string;
  /** The digest that its bytes must have. With one, `path` may be an https address. */
  sha256?: string;
}

/** How policy files are reached. */
export interface PolicySource {
  home: string;
  /** Undefined when there is no such file. */
  open(file: PolicyFile): { policy: Policy; trusted: boolean } | undefined;
  /** The path of a policy in a package that is installed at or above `folder`. */
  packaged?(specifier: string, folder: string): string | undefined;
  /** The user's and the workspace's own presets. */
  presets(): ReadonlyMap<string, PolicyFile>;
}

export interface Assembly {
  /** From far to near. */
  scopes: Scope[];
  /** The origins of untrusted scopes, of which only the parts that tighten count. */
  untrusted: string[];
}

const NO_FILES: PolicySource = { home: "", open: () => undefined, presets: () => new Map() };

/** Built-in presets alone. */
export function presetScopes(names: readonly string[]): Scope[] {
  return assembleScopes({ files: [], presets: names, fallback: "basic" }, NO_FILES).scopes;
}

export interface Wanted {
  /** From far to near. One that does not exist is passed over. */
  files: readonly PolicyFile[];
  presets: readonly string[];
  /** The preset that applies when none is named. */
  fallback: string;
}

export function assembleScopes({ files, presets, fallback }: Wanted, source: PolicySource): Assembly {
  const assembler = new Assembler(source);
  for (const file of files) assembler.addFile(file, "file", true);
  for (const name of presets) assembler.addPreset(name, true, "");
  if (!assembler.presetNamed) assembler.addPreset(fallback, true, "");
  // No choice of presets leaves git's folder or the user's keys unguarded.
  assembler.addPreset("basic", true, "");
  return assembler.assembly();
}

interface Added {
  scope: Scope;
  rank: "file" | "preset";
  trusted: boolean;
}

class Assembler {
  /** A preset named by an untrusted file does not count, or a cloned repository could swap the default preset for a weaker one. */
  presetNamed = false;
  readonly #source: PolicySource;
  readonly #added = new Map<string, Added>();

  constructor(source: PolicySource) {
    this.#source = source;
  }

  /** `referrerTrusted` says that whatever named this file is trusted. False when the file does not exist. */
  addFile(file: PolicyFile, rank: Added["rank"], referrerTrusted: boolean): boolean {
    const opened = this.#source.open(file);
    if (!opened) return false;
    if (opened.policy.trail && file.holder !== undefined) {
      throw new PolicyError(
        `${file.path}: a workspace cannot choose where the trail goes. Move trail to the machine's policy, or your own.`,
      );
    }
    const trusted = referrerTrusted && opened.trusted;
    if (rank === "preset" && trusted) this.presetNamed = true;
    if (!this.#add({ scope: { origin: file.path, base: file.holder, policy: opened.policy }, rank, trusted }))
      return true;
    const place = `${file.path}:${opened.policy.extendsLine ?? 1}: `;
    for (const parent of opened.policy.extends ?? []) {
      if (!/[/\\:]|\.(ya?ml|json)$/i.test(parent)) {
        this.addPreset(parent, trusted, place);
        continue;
      }
      const found = this.#locate(parent, file, place);
      if (this.addFile(found, rank, trusted)) continue;
      throw new PolicyError(
        `${place}extends names ${found.path}, which does not exist. Give a path relative to this file.`,
      );
    }
    return true;
  }

  /** The file, package or address that `extends` names. */
  #locate(parent: string, { path: from, holder }: PolicyFile, place: string): PolicyFile {
    const [, name = parent, pin] = /^(.*)#sha256=([\da-f]{64})$/is.exec(parent) ?? [];
    const at = (path: string): PolicyFile => ({ path, holder, sha256: pin?.toLowerCase() });
    const refuse = (why: string): PolicyError => new PolicyError(`${place}extends names ${name}, ${why}.`);
    if (/^\w{2,}:\/\//.test(name)) {
      if (!name.startsWith("https://")) throw refuse("and a policy is fetched only over https");
      if (!pin) throw refuse("with no digest. Add #sha256=DIGEST, as sha256sum prints it for that file");
      return at(name);
    }
    if (from.startsWith("https://")) throw refuse("but a fetched policy can extend only presets and pinned addresses");
    const packaged = /^(npm:|@)/.test(name) && this.#source.packaged?.(name.replace(/^npm:/, ""), dirname(from));
    if (packaged) return at(packaged);
    // A folder's name may start with @ too.
    if (/^npm:|^@(?!.*\.(ya?ml|json)$)/i.test(name))
      throw refuse("and no installed package has that policy. Run npm install");
    return at(absolutePath(name, { cwd: dirname(from), home: this.#source.home }));
  }

  /** `place` starts an error about the name. Built-in presets come first, so that none can be shadowed. */
  addPreset(given: string, trusted: boolean, place: string): void {
    const name = given.toLowerCase();
    const policy = BUILTIN_PRESETS.get(name);
    if (policy) {
      this.presetNamed ||= trusted;
      if (!this.#add({ scope: { origin: `preset ${name}`, policy }, rank: "preset", trusted })) return;
      for (const parent of policy.extends ?? []) this.addPreset(parent, trusted, place);
      return;
    }
    const own = this.#source.presets();
    const file = own.get(name);
    if (file && this.addFile(file, "preset", trusted)) return;
    const known = [...BUILTIN_PRESETS.keys(), ...own.keys()];
    const meant = nearest(name, known);
    const cure = meant ? `Did you mean "${meant}"?` : `Choose from ${known.join(", ")}.`;
    throw new PolicyError(`${place}There is no preset "${given}". ${cure}`);
  }

  assembly(): Assembly {
    const added = [...this.#added.values()];
    const ordered = ["file", "preset"].flatMap((rank) => added.filter((entry) => entry.rank === rank));
    return {
      scopes: ordered.map(({ scope, trusted }) => (trusted ? scope : { ...scope, policy: restricted(scope.policy) })),
      untrusted: added
        .filter(({ scope, trusted }) => !trusted && loosens(scope.policy))
        .map(({ scope }) => scope.origin),
    };
  }

  /** False when it adds nothing new, which also ends a circle of `extends`. */
  #add(entry: Added): boolean {
    const before = this.#added.get(entry.scope.origin);
    if (before && (before.trusted || !entry.trusted)) return false;
    this.#added.set(entry.scope.origin, entry);
    return true;
  }
}

/** What is left of a policy that nobody has trusted: only what tightens. */
export function restricted(policy: Policy): Policy {
  const { title, env, lock, sandbox, discipline, rules } = policy;
  return {
    title,
    extends: policy.extends,
    env,
    lock,
    sandbox: sandbox?.workspace === "read-only" ? { workspace: "read-only" } : undefined,
    discipline: discipline && {
      gate: discipline.gate,
      requireGoal: discipline.requireGoal || undefined,
      requireTodo: discipline.requireTodo || undefined,
      requireCheck: discipline.requireCheck || undefined,
      requireActiveTodo: discipline.requireActiveTodo || undefined,
    },
    rules: rules?.filter(({ decision }) => decision !== "allow"),
  };
}

/** Whether trust would make any difference to it. */
function loosens(policy: Policy): boolean {
  const { prompt, roots, sandbox, discipline = {}, rules = [] } = policy;
  const { bootstrapTools, sectionText } = discipline;
  const opensFolders =
    roots?.length ||
    sandbox?.writable?.length ||
    sandbox?.readable?.length ||
    sandbox?.sockets?.length ||
    sandbox?.workspace === "writable";
  const opensGate = bootstrapTools || sectionText !== undefined || Object.values(discipline).includes(false);
  return (
    Boolean(prompt || policy.lift?.length || opensFolders || opensGate) ||
    rules.some(({ decision }) => decision === "allow")
  );
}
