// The post-tool event: what a call has read, and what it has proved.
import { awaitedCommands, passesOf } from "#guards/conditions.ts";
import { Evidence } from "#guards/evidence.ts";
import { hostCall, judge } from "./host-call.ts";
import type { Occasion } from "./occasion.ts";

const LOOKING_MS = 20_000;

export async function after(occasion: Occasion): Promise<undefined> {
  const { host, event, cwd, state } = occasion;
  const chain = await occasion.chain();
  const awaited = chain.rules.all.flatMap(({ source }) => awaitedCommands(source, { goal: state.goal }));
  if (awaited.length === 0 && !chain.rules.awaitsReads) return;
  const call = await hostCall(host, host.toolUse(event), cwd);
  const judgement = judge(chain, call, {});

  const evidence = new Evidence(state.evidence);
  evidence.noteReads(chain, judgement.effects);
  const paths = evidence.read.slice(state.evidence.read.length);
  if (paths.length > 0) state.note({ type: "read", paths });
  const commands = passesOf(call.effects, judgement.effects, chain.layout.workspace, awaited);
  if (commands.length > 0)
    state.note({ type: "run", commands, passed: await host.succeeded(event), files: await filesNow(occasion) });
}

/** Differs whenever a file has changed, whoever changed it. */
export async function filesNow({ folders }: Occasion): Promise<string> {
  const [{ fingerprint }, { ripgrep }] = await Promise.all([
    import("#system/files/fingerprint.ts"),
    import("#system/files/ripgrep.ts"),
  ]);
  return fingerprint({ root: folders.workspace, searcher: ripgrep }, AbortSignal.timeout(LOOKING_MS));
}
