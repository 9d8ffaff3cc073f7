// This machine as a conversation's platform. Whatever the first frame does not need is loaded on use.

import type { ConnectionFlags } from "#config/connection.ts";
import { otherKeys } from "#config/connection.ts";
import { forgetAnswers, readAnswers, saveAnswers } from "#config/permissions.ts";
import { filesHaveChanged, loadScopes, type PolicyFlags } from "#config/scopes.ts";
import { readSettings, rememberSettings, type SettingsChange } from "#config/settings.ts";
import { TOOL_NAMES } from "#config/tools.ts";
import { workspaceOf } from "#config/workspace-root.ts";
import type { ConversationOptions } from "#conversation/conversation.ts";
import type { Commands, Files, Platform, Policies, UndoRequest } from "#conversation/platform.ts";
import { agentHolders } from "#guards/config/folders.ts";
import { messageOf } from "#guards/errors.ts";
import { shownFrom } from "#guards/paths.ts";
import { BUILTIN_PRESETS } from "#guards/policy/presets.ts";
import type { Connection } from "#model/providers/provider.ts";
import type { PrivateCopy } from "#system/copy/copy.ts";
import { searchKeys } from "#system/network/search-settings.ts";
import { shellNote } from "#system/process/find-shell.ts";
import type { UndoResult } from "#system/undo/undo.ts";
import { FLAG_HINTS } from "./hints.ts";
import { withMetrics } from "./metrics.ts";
import { localModels } from "./model-choice.ts";
import { LocalNoteFiles } from "./note-files.ts";
import { withCacheStatistics } from "./record-cache-use.ts";
import { withTrail } from "./record-trail.ts";
import { localSessions } from "./sessions.ts";
import { requireSoundExamples, type Setup } from "./setup.ts";
import type { SharedResources } from "./shared/resources.ts";
import { localSurroundings } from "./surroundings.ts";

export interface LocalOptions extends Pick<ConversationOptions, "oneTurn"> {
  /** Those of the command line. They are read again when the provider or the presets change. */
  flags?: ConnectionFlags & PolicyFlags;
  /** Without one, it is looked for when a subagent first needs a model, and the model cannot be chosen. */
  connection?: Connection;
  /** For a start with no key: gives each turn its connection. Throws, with the cure, while there is none. */
  connect?(): Connection;
  /** Hidden from commands and from the log, like the keys. */
  secrets?: readonly string[];
  /** Where one process holds many conversations on this workspace. */
  shared?: SharedResources;
  /** Tools and commands work in this private copy, in place of the workspace. The caller removes it. */
  copy?: PrivateCopy;
  /** The extensions belong to the process: this conversation neither hears their warnings nor closes them, and its mode is not remembered. */
  sharesExtensions?: boolean;
}

/** Starts the extensions' servers in the background. */
export function localPlatform(setup: Setup, options: LocalOptions = {}): Platform {
  const { folders, env, search, extensions } = setup;
  const { flags = {}, shared, sharesExtensions } = options;
  const unheard: string[] = [];
  let listener = (text: string): void => void unheard.push(text);
  const notice = (text: string): void => listener(text);

  /** Those in use, which commands must not inherit. One that is no longer in use is still a secret. */
  const keys: string[] = [];
  const secrets: string[] = [];
  function addSecrets(more: readonly string[]): void {
    secrets.push(...new Set(more).difference(new Set(secrets)));
    extensions.start(secrets);
  }
  function addKeys(...more: string[]): void {
    keys.push(...new Set(more).difference(new Set(keys)));
    addSecrets(more);
  }
  const key = options.connection?.key ?? flags["api-key"] ?? "";
  addKeys(key, ...(options.secrets ?? []), ...searchKeys(search, env));

  function remember(change: SettingsChange): void {
    try {
      rememberSettings(folders.config, change);
    } catch (error) {
      notice(`The choice holds for this run only. ${messageOf(error)}`);
    }
  }
  const { scopes, untrusted, presets, guards, tuning } = setup;

  return {
    workspace: folders.workspace,
    settings: { scopes, untrusted, presets, guards, tuning },
    secrets,
    sessions: localSessions(folders, notice, () => {
      // A conversation of one turn opens its log at the start, when the settings have just been read.
      const settings = options.oneTurn ? setup.settings : readSettings(folders.config);
      addSecrets(otherKeys(settings, folders.config, env));
      return secrets;
    }),
    files: localFiles(setup, notice, shared),
    models: localModels(setup, { ...options, flags, remember, onKey: addKeys }),
    policies: localPolicies(setup, flags, sharesExtensions ? undefined : (approval) => remember({ approval })),
    tools: TOOL_NAMES.filter((name) => search || name !== "web_search"),
    get memory() {
      return extensions.memory;
    },
    hints: FLAG_HINTS,
    commands: localCommands(setup),
    extensions,
    configuration: setup,
    surroundings: () => localSurroundings(setup),
    noteFiles: (settings, emit) => new LocalNoteFiles(folders, settings, emit),
    runtime: async (request) => (await import("./runtime.ts")).localRuntime(setup, request, keys, shared, options.copy),
    observe(emit, settings) {
      const source = () => ({
        data: folders.data,
        workspace: workspaceOf(folders.workspace, folders.home),
        scopes: settings().scopes,
        secrets,
      });
      return withMetrics({ folders, env, emit: withCacheStatistics(folders, withTrail(source, emit)) });
    },
    onNotice(hear) {
      listener = hear;
      for (const text of unheard.splice(0)) hear(text);
      if (!sharesExtensions) extensions.warnTo(hear);
    },
    close() {
      if (!sharesExtensions) extensions.close();
    },
  };
}

function localFiles(setup: Setup, notice: (text: string) => void, shared?: SharedResources): Files {
  const { workspace, data } = setup.folders;
  const place = { workspace, data, env: setup.env };
  async function reverse(way: "undoTurn" | "redoTurn", { signal, ...options }: UndoRequest): Promise<UndoResult> {
    const history = await import("#system/undo/undo.ts");
    return alone(() => history[way](place, options), signal);
  }
  function alone(change: () => Promise<UndoResult>, signal: AbortSignal): Promise<UndoResult> {
    return shared ? shared.lease(notice).alone(change, signal) : change();
  }
  return {
    undo: (request) => reverse("undoTurn", request),
    redo: (request) => reverse("redoTurn", request),
    async names(signal) {
      const { ripgrep } = await import("#system/files/ripgrep.ts");
      const paths = await ripgrep.files({ pattern: "", start: workspace, signal, notice() {} });
      signal.throwIfAborted();
      return paths.map((path) => shownFrom(workspace, path)).sort();
    },
    async rewind(request) {
      const { rewindFiles } = await import("#system/undo/undo.ts");
      return alone(() => rewindFiles(place, request), request.signal);
    },
    diffs: async (request) => (await import("#system/undo/file-edits.ts")).sessionDiffs(place, request),
    gitDiffs: async (path) => (await import("./git-changes.ts")).gitDiffs(setup, path),
  };
}

function localPolicies(setup: Setup, flags: PolicyFlags, rememberMode: Policies["rememberMode"]): Policies {
  const { folders } = setup;
  const holders = (): string[] => (flags["no-workspace-config"] ? [] : agentHolders(folders.workspace));
  return {
    async load(presets) {
      const loaded = await loadScopes({ ...flags, preset: [...presets] }, folders, { fallback: "standard" });
      await requireSoundExamples(loaded.scopes, folders);
      return { scopes: loaded.scopes, untrusted: loaded.untrusted };
    },
    hasChanged: ({ scopes }) => filesHaveChanged(scopes),
    presetsAreGiven: flags.preset !== undefined,
    async ownPresets() {
      const [{ parsePolicy }, { diskPolicySource }] = await Promise.all([
        import("#guards/policy/parse.ts"),
        import("#config/policy-source.ts"),
      ]);
      const source = diskPolicySource(folders, holders(), parsePolicy);
      return [...source.presets()].flatMap(([name, file]) => {
        const opened = BUILTIN_PRESETS.has(name) ? undefined : source.open(file);
        return opened ? { name, title: opened.policy.title, file: file.path, trusted: opened.trusted } : [];
      });
    },
    rememberMode,
    answers: {
      list: () => holders().flatMap((holder) => readAnswers(folders.config, holder)),
      save: (answers) => saveAnswers(folders.config, folders.workspace, answers),
      forget() {
        for (const holder of holders()) forgetAnswers(folders.config, holder);
      },
    },
  };
}

function localCommands(setup: Setup): Commands {
  return {
    shellNote: () => shellNote(setup.env),
    findSandbox: async (wanted) => (await import("./local-sandbox.ts")).sandboxKind(wanted, setup.env) ?? "none",
    sandboxReport: async (settings) => (await import("./guard-status.ts")).sandboxLines({ ...setup, ...settings }),
  };
}
