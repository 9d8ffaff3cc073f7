import { existsSync } from "node:fs";
import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import { messageOf } from "#guards/errors.ts";
import type { Fields } from "#guards/fields.ts";
import type { Scope } from "#guards/policy/policy.ts";
import { after } from "#integrations/hooks/after.ts";
import { audit } from "#integrations/hooks/audit.ts";
import { before } from "#integrations/hooks/before.ts";
import { optionalText, parseEvent, text, texts } from "#integrations/hooks/event.ts";
import type { Host, Moment } from "#integrations/hooks/host.ts";
import { CURSOR } from "#integrations/hooks/hosts/cursor.ts";
import { findHost, HOSTS } from "#integrations/hooks/hosts/index.ts";
import type { Occasion } from "#integrations/hooks/occasion.ts";
import { rememberingParser } from "#integrations/hooks/parsed-policies.ts";
import { policyFolder, workspaceOf } from "#integrations/hooks/place.ts";
import { SessionState } from "#integrations/hooks/session-state.ts";
import { requireSoundExamples } from "#platform/local/setup.ts";
import { type Invocation, readSetup } from "../invocation.ts";
import { complain, readStdin, stdout } from "../stdio.ts";
import { policyFlags } from "./policy-flags.ts";

/** The one exit code that hosts read as a block. */
const BLOCK = 2;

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
  const moment = momentOf(host, event);
  if (moment === "stop") return stopping(host, event, invocation);
  if (!moment) return undefined;
  const occasion = occasionOf(host, event, invocation);
  if (moment === "before") return before(occasion);
  if (moment === "after") return after(occasion);
  if (event.source !== "compact") occasion.state.note({ type: "start", folder: occasion.cwd });
  return undefined;
}

/** Undefined for an event that is about no call. */
function momentOf(host: Host, event: Fields): Moment | undefined {
  const name = optionalText(event, "hook_event_name");
  if (!name) return "before";
  const momentFor = ({ events, otherEvents }: Host) => new Map(Object.entries({ ...events, ...otherEvents })).get(name);
  const moment = momentFor(host);
  if (moment || !HOSTS.some((other) => momentFor(other) === "before")) return moment;
  throw new Error(`${host.name} sends no ${name} event. Name the right host after guard hook.`);
}

async function stopping(host: Host, event: Fields, invocation: Invocation): Promise<Fields | undefined> {
  const { stop, wasSentBack } = await import("#integrations/hooks/stop.ts");
  try {
    process.on("SIGTERM", () => process.exit(BLOCK));
    const occasion = occasionOf(host, event, invocation);
    return await stop(occasion, policyFlags(invocation.flags));
  } catch (error) {
    // Here a block sends the model back, and a lasting fault would do so for ever.
    if (!wasSentBack(event)) throw error;
    return host.notice(`The goal could not be checked: ${messageOf(error)}`);
  }
}

function occasionOf(host: Host, event: Fields, invocation: Invocation): Occasion {
  const { flags, env } = invocation;
  const session = text(event, "conversation_id", "session_id");
  const here = findFolders(optionalText(event, "cwd") ?? texts(event.workspace_roots)[0] ?? ".", env);
  const state = new SessionState(here.data, host.name, session);
  const cwd = here.workspace;
  // The model can choose `cwd`, so where the session began counts for more.
  const start = state.start && existsSync(state.start) ? state.start : cwd;
  const folders = findFolders(flags.workspace ?? workspaceOf(start, here.home), env);

  async function chain(): Promise<GuardChain> {
    const workspace = policyFolder(start, cwd, folders.workspace);
    const choice = { fallback: "basic", parser: rememberingParser(folders.data) };
    const { scopes } = await readSetup({ ...invocation, flags: { ...flags, workspace } }, choice);
    await requireSoundExamples(scopes, folders);
    return new GuardChain([...scopes, hookSettings(host)], environmentOf(folders));
  }
  const record: Occasion["audit"] = (entry) => audit(folders, { host: host.name, session, ...entry });
  return { host, event, cwd, folders, state, chain, audit: record };
}

/** A model that could edit these unasked could switch its guard off. */
function hookSettings({ settings }: Host): Scope {
  const paths = [`/${settings}`, `/${settings.replace(".json", ".local.json")}`, `~/${settings}`];
  const reason = "This file holds the hooks that guard this session.";
  return {
    origin: "guard hook",
    policy: { rules: [{ id: "hook-settings", decision: "ask", default: true, paths, access: ["write"], reason }] },
  };
}
