// Under `--sandbox`: a host's command is rewritten to run through `guard exec`, and its file edits are recorded for undo.
import type { Judgement } from "#guards/chain.ts";
import type { Fields } from "#guards/fields.ts";
import { literalWords, quoted, shellLine } from "#guards/shell/quoting.ts";
import { selfCommand } from "#system/process/self.ts";
import { optionalText } from "./event.ts";
import type { HookContext, Host } from "./host.ts";
import type { HostCall } from "./host-call.ts";
import type { SessionState } from "./session-state.ts";

/** A `cd` to a folder that is spelt out. It is left to the host's shell, which may keep that folder for the next command. */
const LEADING_CD = /^\s*cd +(?:[\w@+:,./~-]|'[^'\n]*'|"[^"$`\\\n]*")+ *(?:&&\s*|$)/;

export function canRoute(host: Host): boolean {
  return host.rewritten !== undefined && process.platform !== "win32";
}

/** The line of a call that is one command for a POSIX shell, in an event whose answer can change it. */
export function routableLine({ name, known }: HostCall, { host, event, sandbox }: HookContext): string | undefined {
  if (!sandbox || !canRoute(host) || known?.like !== "run_shell") return undefined;
  if (name === "PowerShell" || event.hook_event_name === "PreSkillShellCommand") return undefined;
  return optionalText(host.toolUse(event).input, "command");
}

/**
 * The line that runs `line` through `guard exec`. All else that needs to know goes into the session's state, where a
 * model cannot write: the policy's flags, and whether the host is about to ask the user.
 */
export function routed(line: string, asks: boolean, { host, state, sandbox, folders }: HookContext): string {
  const [cd = ""] = LEADING_CD.exec(line) ?? [];
  const rest = line.slice(cd.length);
  if (!sandbox || !rest) return line;
  state.note({ type: "routed", digest: digestOf(rest), asks, workspace: folders.workspace, flags: sandbox.flags() });
  return `${cd}${wrapper(host, state)}${quoted(rest)}`;
}

/** The input as the model gave it. After a call, hosts report the input that they ran. */
export function unrouted(input: Fields, { host, state }: HookContext): Fields {
  const line = optionalText(input, "command") ?? "";
  const [cd = ""] = LEADING_CD.exec(line) ?? [];
  const start = cd + wrapper(host, state);
  const [rest, ...more] = (line.startsWith(start) && literalWords(line.slice(start.length))) || [];
  return rest === undefined || more.length > 0 ? input : { ...input, command: cd + rest };
}

function wrapper(host: Host, state: SessionState): string {
  return `${shellLine([...selfCommand(), "guard", "exec", "--for", `${host.name}:${state.id}`])} -- `;
}

export function digestOf(text: string): string {
  return Bun.SHA256.hash(text, "hex").slice(0, 32);
}

/** All that one prompt changes is one group, which undo takes back together. */
export function turnOf(host: Host, { id, turn }: SessionState): { session: string; label: string; group: string } {
  const label = turn?.prompt ? `${host.name}: ${turn.prompt}` : host.name;
  return { session: id, label, group: `${host.name} ${id} ${turn?.id ?? ""}` };
}

export async function beforeEdit({ effects }: Judgement, context: HookContext): Promise<void> {
  const paths = effects.flatMap((effect) => (effect.kind === "path" && effect.access !== "read" ? effect.real : []));
  if (paths.length === 0) return;
  const { noteBefore } = await import("#system/undo/outside-edits.ts");
  await noteBefore(placeOf(context), turnOf(context.host, context.state), callId(context), paths);
}

export async function afterEdit(context: HookContext): Promise<void> {
  const { noteAfter } = await import("#system/undo/outside-edits.ts");
  await noteAfter(placeOf(context), callId(context));
}

/** Whether it is a call of a tool that changes files by itself. */
export function isEdit({ known }: Pick<HostCall, "known">): boolean {
  return /^(write_file|edit_file|delete_file|apply_patch)$/.test(known?.like ?? "");
}

function placeOf({ folders: { workspace, data }, env }: HookContext) {
  return { workspace, data, env };
}

/** Gemini CLI gives its calls no id. */
function callId({ host, event, state }: HookContext): string {
  const { name, input } = host.toolUse(event);
  return digestOf(`${state.id} ${optionalText(event, "tool_use_id") ?? `${name} ${input.file_path}`}`);
}
