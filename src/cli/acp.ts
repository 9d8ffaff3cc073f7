// `cst-ptc acp`: the agent for an editor, on standard input and output.
import { once } from "node:events";
import { resolve } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { serveEditor } from "#ui/editor/agent.ts";
import type { Launch } from "#ui/editor/sessions.ts";
import { type Invocation, loadSetup } from "./invocation.ts";
import { complain, EXIT, interruption, stdinIsPiped, stdout } from "./process.ts";

export async function acp(invocation: Invocation): Promise<number> {
  const { flags, words } = invocation;
  // To sign the user in, an editor adds this word to the command that it was given.
  if (words.join() === "setup") return (await import("./setup.ts")).setup({ ...invocation, words: [] });
  if (words.length > 0) throw new ConfigError("acp takes no words. The editor sends the prompts.");
  if (!stdinIsPiped()) complain("acp is for an editor to start, and waits for its JSON-RPC. Ctrl+D leaves.");

  const launch: Launch = {
    flags,
    workspace: resolve(flags.workspace ?? "."),
    loadSetup: (workspace, servers, resume) =>
      loadSetup({ ...invocation, flags: { ...flags, workspace, resume } }, "standard", servers),
  };
  const agent = serveEditor(launch, Bun.stdin.stream(), stdout);
  // Each session's servers wait for the exit too.
  process.setMaxListeners(0);
  process.on("exit", agent.close);
  const interrupted = once(interruption(), "abort").then(agent.finish);
  return Promise.race([agent.ended.then(() => EXIT.ok), interrupted.then(() => EXIT.interrupted)]);
}
