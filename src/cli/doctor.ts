import { RUN_CODE } from "#agent/run-code.ts";
import { blanksIn } from "#config/base.ts";
import { type Endpoint, findEndpoint, listProviders, missingBase, withKey } from "#config/connection.ts";
import { isMinimal } from "#config/tools.ts";
import { presetNames } from "#conversation/session/scopes.ts";
import { passedOver } from "#extensions/passed-over.ts";
import { findPrompts } from "#extensions/saved/prompts.ts";
import { findScripts } from "#extensions/saved/scripts.ts";
import { messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";
import { ADVISED_WINDOW, howToRaiseWindow } from "#model/providers/local-window.ts";
import type { Connection, ModelRequest, Reply } from "#model/providers/provider.ts";
import { hideQuotedSecrets } from "#model/providers/secrets.ts";
import { sandboxLines } from "#platform/local/guard-status.ts";
import { FLAG_HINTS } from "#platform/local/hints.ts";
import { connectModel } from "#platform/local/model.ts";
import { LocalNoteFiles } from "#platform/local/note-files.ts";
import { findShell } from "#system/process/find-shell.ts";
import { findGit } from "#system/undo/objects.ts";
import { hinted } from "#text/error-codes.ts";
import { printable, shortened } from "#text/printable.ts";
import { hookLines } from "./guard/install.ts";
import { type Invocation, readSetup, type Setup } from "./invocation.ts";
import { EXIT, interruption, stdout } from "./process.ts";

/** What is in force here, and what it does not cover. Without --live it sends nothing anywhere. */
export async function doctor(invocation: Invocation): Promise<number> {
  const setup = await readSetup(invocation, { fallback: "standard" });
  const { workspace, config, data, temp } = setup.folders;
  const extensions = await extensionLines(setup);
  const unread = passedOver(setup.extensions.place);
  const plugin = setup.extensions.plugins?.provider;
  const sections = {
    Sandbox: sandboxLines(setup),
    Shell: shellLines(setup),
    Guards: guardLines(setup),
    Hooks: await hookLines(invocation),
    Model: plugin ? [`Provider: the plugin ${plugin.name}`] : modelLines(invocation, setup),
    Instructions: await instructionLines(setup),
    Extensions: extensions,
    "Passed over": unread.length > 0 ? unread : ["nothing"],
    Undo: undoLines(setup),
    Folders: [`Workspace: ${workspace}`, `Config: ${config}`, `Data: ${data}`, `Temp: ${temp}`],
  };
  const text = Object.entries(sections).map(
    ([title, lines]) => `${title}\n${lines.map((line) => `  ${line}\n`).join("")}`,
  );
  stdout(printable(text.join("\n")));
  return invocation.flags.live ? live(invocation, setup) : EXIT.ok;
}

async function live({ flags, env }: Invocation, setup: Setup): Promise<number> {
  const endpoint = findEndpoint(flags, env, setup.settings, setup.folders.config);
  const interrupted = interruption();
  stdout("\nLive test\n");
  const findings = await tryModel(endpoint, setup, interrupted);
  if (interrupted.aborted) return EXIT.interrupted;
  stdout(printable(findings.map(({ ok, text }) => `  ${ok ? "ok" : "FAILED"}: ${text}\n`).join("")));
  return findings.every(({ ok }) => ok) ? EXIT.ok : EXIT.error;
}

function shellLines({ env }: Setup): string[] {
  const { kind, path } = findShell(env);
  if (kind !== "cmd") return [kind === "git-bash" ? `Git Bash, at ${path}` : path];
  return [
    `cmd, at ${path}`,
    "Few of its lines count as read-only. With Git for Windows installed, commands run in Git Bash.",
  ];
}

function guardLines(setup: Setup): string[] {
  const { guards, scopes, untrusted, search } = setup;
  return [
    `Approval: ${guards.mode}${guards.confirm ? `, confirming ${guards.confirm.join(", ") || "nothing"}` : ""}`,
    `Preset: ${presetNames(setup.scopes).join(", ")}`,
    "Scopes, far to near:",
    ...scopes.map(({ origin, policy }) => `  ${origin}: ${policy.rules?.length ?? 0} rules`),
    ...untrusted.map((file) => `Not trusted, so it only tightens: ${file}`),
    `Web search: ${search ? new URL(search.url).origin : "not set up"}`,
  ];
}

/** Those of the workspace's own folder and above. Files in its subfolders are read when the work gets there. */
async function instructionLines(setup: Setup): Promise<string[]> {
  if (!setup.tuning.context.notes) return ["None is read, since CST_NO_PROJECT_NOTES is set."];
  const lines: string[] = [];
  const files = new LocalNoteFiles(
    setup.folders,
    () => setup,
    (event) => event.type === "notice" && lines.push(event.text),
  );
  for (const name of files.standing()) {
    if ((await files.read(name)) === undefined) continue;
    lines.push(name, ...files.importsOf(name).map((imported) => `  imports ${imported}`));
  }
  lines.push(...files.shadowed().map((name) => `${name} is passed over, since there is an AGENTS.md.`));
  return lines.length > 0 ? lines : ["There is no AGENTS.md, CLAUDE.md or GEMINI.md. /init writes one."];
}

/** Nothing is started, so a server's state is not known. */
async function extensionLines({ extensions, tuning }: Setup): Promise<string[]> {
  if (isMinimal(tuning)) return ["None is loaded under --tools minimal."];
  const warnings: string[] = [];
  extensions.warnTo((text) => warnings.push(text));
  await extensions.load();
  const { mcp, plugins, skills, roles } = extensions;
  const [prompts, scripts] = [findPrompts(extensions.place), findScripts(extensions.place)];
  const named = (all: readonly { name: string }[] = []): string => all.map(({ name }) => name).join(", ") || "none";
  return [
    `MCP servers: ${named(mcp?.status().filter(({ state }) => state !== "failed" && state !== "disabled"))}`,
    `Plugins: ${named(plugins?.status().filter(({ state }) => state === "loaded"))}`,
    `Skills: ${named(skills.list)}`,
    `Subagents' roles: ${named(roles.list)}`,
    `Commands: ${named(prompts)}`,
    `Scripts: ${named(scripts)}`,
    ...warnings,
  ];
}

function undoLines({ env }: Setup): string[] {
  const git = findGit(env);
  if (!git) return ["git is not installed, so undo covers the file tools only. Install git to cover commands too."];
  return [`Covers the file tools and commands, with git at ${git}`];
}

function modelLines({ flags, env }: Invocation, { settings, folders, tuning }: Setup): string[] {
  try {
    const endpoint = findEndpoint(flags, env, settings, folders.config);
    const { provider, base, wire, model, effort, contextWindow, baseFrom, server } = endpoint;
    const unknown = server ? "asked of the server (see doctor --live)" : "unknown";
    const others = listProviders(env, settings, folders.config).filter(({ name }) => name !== provider);
    return [
      `Provider: ${provider}, at ${base}, on the ${wire} wire`,
      ...(baseFrom ? [`The base comes from ${baseFrom}.`] : []),
      ...(blanksIn(base).length > 0 ? [missingBase(endpoint)] : []),
      ...(endpoint.undecided
        ? ["Several providers have a key and none is chosen, so a session asks which to use."]
        : []),
      `Model: ${model || "none chosen"}, effort ${effort}, context window ${tuning.contextTokens ?? contextWindow ?? unknown}`,
      `Key: ${keyStatus(endpoint)}`,
      `Others with a key: ${others.flatMap(({ name, key }) => (key === "set" ? name : [])).join(", ") || "none"}`,
    ];
  } catch (error) {
    return [messageOf(error)];
  }
}

function keyStatus({ keySource, needsKey, keyVariable }: Endpoint): string {
  if (keySource) return `set, from ${keySource.from}${"key" in keySource ? "" : " (not tried)"}`;
  return needsKey ? `missing. Set ${keyVariable}, or run cst-ptc setup.` : "not needed";
}

/** Long enough for a local server to load its model. */
const WAIT_SECONDS = 180;

const REQUEST: ModelRequest = {
  system: "This is a test of the connection. Make the one tool call that is asked for, and say nothing else.",
  messages: [{ type: "user", text: `Call ${RUN_CODE.name} with the code: return 6 * 7` }],
  tools: [RUN_CODE],
};

interface Finding {
  ok: boolean;
  text: string;
}

/** `--live`: one small request that asks for a tool call, sent as a session would send it. The call is never run. */
async function tryModel(endpoint: Endpoint, setup: Setup, interrupted: AbortSignal): Promise<Finding[]> {
  const late = AbortSignal.timeout(WAIT_SECONDS * 1000);
  const began = performance.now();
  let connection: Connection | undefined;
  try {
    connection = { ...withKey(endpoint, setup.env), retries: 0 };
    const reply = await connectModel(connection, setup).reply(REQUEST, () => {}, AbortSignal.any([interrupted, late]));
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    const key = connection.key ? ", and took the key" : "";
    return [
      { ok: true, text: `${connection.model} answered in ${seconds} s${key}` },
      toolCall(reply, connection),
      { ok: true, text: usage(reply) },
      ...windowFindings(connection),
    ];
  } catch (error) {
    if (interrupted.aborted) return [];
    const text = late.aborted
      ? `There was no whole reply within ${WAIT_SECONDS} s. Check the server, or try a smaller model.`
      : hinted(error, FLAG_HINTS);
    return [{ ok: false, text }, ...(connection ? windowFindings(connection) : [])];
  }
}

function toolCall({ message, cut }: Reply, connection: Connection): Finding {
  if (message.calls.some(({ name, arguments: text }) => name === RUN_CODE.name && holdsCode(text)))
    return { ok: true, text: "It made the tool call" };
  if (cut) return { ok: false, text: "The reply was cut off before a tool call. Raise the provider's max_tokens." };
  const said = JSON.stringify(shortened(hideQuotedSecrets(connection, message.text), 80));
  const cause = message.calls.length > 0 ? "Its tool call is malformed" : `It made no tool call, and said ${said}`;
  const cure = "Choose a model that can call tools, turn tool calls on in the server, or try --protocol ctl-heredoc.";
  return { ok: false, text: `${cause}. ${cure}` };
}

function holdsCode(text: string): boolean {
  try {
    const args: unknown = JSON.parse(text);
    return isFields(args) && typeof args.code === "string";
  } catch {
    return false;
  }
}

function usage({ usage }: Reply): string {
  if (!usage) return "It reported no usage, so costs are unknown";
  const cost = usage.cost === undefined ? "at an unknown price" : `for $${usage.cost.toPrecision(2)}`;
  return `It used ${usage.input} tokens in and ${usage.output} out, ${cost}`;
}

function windowFindings({ server, serverWindow }: Connection): Finding[] {
  if (!server || serverWindow === undefined) return [];
  const stated = `The server's context window is ${serverWindow} tokens`;
  if (serverWindow >= ADVISED_WINDOW) return [{ ok: true, text: stated }];
  return [{ ok: true, text: `${stated}, which is small. ${howToRaiseWindow(server)}` }];
}
