import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { policyFolder, workspaceOf } from "#config/workspace-root.ts";
import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import { messageOf } from "#guards/errors.ts";
import type { Fields } from "#guards/fields.ts";
import type * as Parser from "#guards/policy/parse.ts";
import type { Policy, Scope } from "#guards/policy/policy.ts";
import { optionalText, parseEvent, text } from "#integrations/hooks/event.ts";
import { type EventKind, type HookContext, type Host, knownEvents } from "#integrations/hooks/host.ts";
import { CURSOR } from "#integrations/hooks/hosts/cursor.ts";
import { findHost, HOSTS } from "#integrations/hooks/hosts/index.ts";
import { openInputGuard } from "#integrations/hooks/open-input.ts";
import { canRoute } from "#integrations/hooks/routing.ts";
import { hostScopes, withoutSandboxLock } from "#integrations/hooks/scopes.ts";
import { SessionState } from "#integrations/hooks/session-state.ts";
import { after, before } from "#integrations/hooks/tool-events.ts";
import { appendRecords, readRecords, recordFile } from "#log/records.ts";
import { addToTrail } from "#log/trail.ts";
import { version } from "#package.json";
import { requireSoundExamples } from "#platform/local/setup.ts";
import type { Flags } from "../flags.ts";
import { type Invocation, readSetup } from "../invocation.ts";
import { complain, readStdin, stdout } from "../process.ts";

/** The one exit code that hosts read as a block. */
const BLOCK = 2;
const LONGEST_LABEL = 200;

/** `guard hook HOST`: one event in, at most one answer out. */
export async function hook(invocation: Invocation): Promise<number> {
  const block = (error: unknown): never => {
    complain(messageOf(error));
    process.exit(BLOCK);
  };
  process.prependListener("uncaughtException", block).prependListener("unhandledRejection", block);
  const answer = await respond(invocation).catch(block);
  if (answer) stdout(`${JSON.stringify(answer)}\n`);
  return 0;
}

async function respond(invocation: Invocation): Promise<Fields | undefined> {
  const named = findHost(invocation.words);
  const event = parseEvent(await readStdin());
  // Cursor also runs the hooks in Claude Code's settings, and sends them its own events.
  const host = event.cursor_version ? CURSOR : named;
  const kind = kindOf(host, event);
  if (kind === "stop") return stopping(host, event, invocation);
  if (!kind) return undefined;
  const context = contextOf(host, event, invocation);
  if (kind === "before") return before(context);
  if (kind === "after") return after(context);
  if (kind === "prompt") {
    const prompt = optionalText(event, "prompt")?.slice(0, LONGEST_LABEL) ?? "";
    context.state.note({ type: "turn", id: crypto.randomUUID(), prompt });
  } else if (event.source !== "compact") context.state.note({ type: "start", folder: context.cwd });
  return undefined;
}

/** Undefined for an event that is about no call. */
function kindOf(host: Host, event: Fields): EventKind | undefined {
  const name = optionalText(event, "hook_event_name");
  if (!name) return "before";
  const kindFor = (sender: Host) => knownEvents(sender).get(name);
  const kind = kindFor(host);
  if (kind || !HOSTS.some((other) => kindFor(other) === "before")) return kind;
  throw new Error(`${host.name} sends no ${name} event. Name the right host after guard hook.`);
}

async function stopping(host: Host, event: Fields, invocation: Invocation): Promise<Fields | undefined> {
  const { stop, wasSentBack } = await import("#integrations/hooks/stop.ts");
  try {
    process.on("SIGTERM", () => process.exit(BLOCK));
    const context = contextOf(host, event, invocation);
    return await stop(context, policyFlags(withPoliciesFrom(context.folders.workspace, invocation.flags)));
  } catch (error) {
    // Blocking a stop event makes the model continue, so a lasting error would loop for ever.
    if (!wasSentBack(event)) throw error;
    return host.notice(`The goal could not be checked: ${messageOf(error)}`);
  }
}

function contextOf(host: Host, event: Fields, invocation: Invocation): HookContext {
  const { env } = invocation;
  const session = text(event, "conversation_id", "session_id");
  const here = findFolders(host.folderOf?.(event) ?? optionalText(event, "cwd") ?? ".", env);
  const state = new SessionState(here.data, host.name, session);
  const cwd = here.workspace;
  // The model can change `cwd`, so the folder where the session began is preferred.
  const start = state.start && existsSync(state.start) ? state.start : cwd;
  const folders = findFolders(invocation.flags.workspace ?? workspaceOf(start, here.home), env);
  const flags = withPoliciesFrom(folders.workspace, invocation.flags);

  const nearest = (): string => policyFolder(start, cwd, folders.workspace);
  const sandbox = flags.sandbox ? { flags: () => ["--workspace", nearest(), ...policyFlags(flags)] } : undefined;

  let loaded: Promise<readonly Scope[]> | undefined;
  async function load(): Promise<readonly Scope[]> {
    const workspace = nearest();
    const choice = { fallback: "basic", parser: cachingParser(folders.data) };
    const { scopes } = await readSetup({ ...invocation, flags: { ...flags, workspace } }, choice);
    await requireSoundExamples(scopes, folders);
    return scopes;
  }
  async function chain(): Promise<GuardChain> {
    loaded ??= load();
    const scopes = await loaded;
    const fitted = hostScopes(sandbox && canRoute(host) ? scopes : withoutSandboxLock(scopes), host, folders, env);
    return new GuardChain(fitted, environmentOf(folders), host.typesUnseen ? [openInputGuard] : []);
  }
  const record: HookContext["audit"] = async (decided) => {
    loaded ??= load();
    const { data, workspace } = folders;
    addToTrail({ data, workspace, host: host.name, session, scopes: await loaded, warn: complain }, [decided]);
  };
  return { host, event, cwd, folders, env, state, sandbox, chain, audit: record };
}

/** Shared settings name a policy file from the workspace, wherever the host then runs the hook. */
export function withPoliciesFrom(workspace: string, flags: Flags): Flags {
  const found = (path: string): string => (existsSync(resolve(workspace, path)) ? resolve(workspace, path) : path);
  return { ...flags, policy: flags.policy?.map(found) };
}

/** The flags that choose a policy, for another process that may start in another folder. */
export function policyFlags(flags: Flags, spelled: (path: string) => string = resolve): string[] {
  return [
    ...(flags.preset ?? []).flatMap((name) => ["--preset", name]),
    ...(flags.policy ?? []).flatMap((path) => ["--policy", spelled(path)]),
    ...(flags.protect ?? []).flatMap((glob) => ["--protect", glob]),
    ...(flags["no-workspace-config"] ? ["--no-workspace-config"] : []),
  ];
}

/**
 * Caches parsed policies on disk, since loading the YAML parser and zod would double the time of a hook call.
 * The key is the text and the build, so no entry goes stale. Trust is not cached.
 */
function cachingParser(data: string): typeof Parser.parsePolicy {
  return (source, file) => {
    const path = recordFile(data, "policies", `${version} ${statSync(process.execPath).mtimeMs} ${source}`);
    const [kept] = readRecords<{ policy: Policy }>(path);
    if (kept) return kept.policy;
    const parser: typeof Parser = require("#guards/policy/parse.ts");
    const policy = parser.parsePolicy(source, file);
    appendRecords(path, [{ policy }]);
    return policy;
  };
}
