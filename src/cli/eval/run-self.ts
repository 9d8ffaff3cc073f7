// Runs this executable with --json, for a trial or a check, and leaves none of its processes behind.

import type { AgentEvent, DoneEvent } from "#agent/events.ts";
import { endWithParent } from "#extensions/mcp/end-with-parent.ts";
import { isFields } from "#guards/fields.ts";
import { eachLine } from "#integrations/mcp-server/messages.ts";
import type { Environment } from "#system/process/environment.ts";
import { signalGroup } from "#system/process/group.ts";
import { apart } from "#system/process/platform.ts";
import { selfCommand } from "#system/process/self.ts";
import { sessionProcesses, signalEach } from "#system/process/terminal/processes.ts";

interface Job {
  args: readonly string[];
  env: Environment;
  stdin: string;
  seconds: number;
  signal: AbortSignal;
}

export interface RunOutput {
  /** Pieces of text that follow each other are joined. */
  events: AgentEvent[];
  done: DoneEvent | undefined;
  exitCode: number;
  /** The last line on stderr. */
  lastError: string;
  timedOut: boolean;
  seconds: number;
}

/** From SIGTERM, at which the agent ends its own commands, to SIGKILL. */
const GRACE_MS = 2000;
const LONGEST_TEXT = 2 ** 20;

/** Rejects when `signal` aborts, once the processes have gone. */
export async function runSelf({ args, env, stdin, seconds, signal }: Job): Promise<RunOutput> {
  signal.throwIfAborted();
  const began = performance.now();
  const child = Bun.spawn([...selfCommand(), ...args, "--json"], {
    env,
    stdio: [Buffer.from(stdin), "pipe", "pipe"],
    ...apart(),
  });
  const release = endWithParent(child.pid, child.exited);
  const events: AgentEvent[] = [];
  let lastError = "";
  const read = Promise.all([
    eachLine(child.stdout, (line) => addEvent(events, line)),
    eachLine(child.stderr, (line) => {
      lastError = line.trim().replace(/^cst-ptc: /, "") || lastError;
    }),
  ]);

  const limit = AbortSignal.any([signal, AbortSignal.timeout(seconds * 1000)]);
  const stopped = new Promise<true>((resolve) => limit.addEventListener("abort", () => resolve(true)));
  const timedOut = await Promise.race([child.exited.then(() => false), stopped]);
  const ms = performance.now() - began;
  if (timedOut) {
    // Listed first: after the agent exits, commands in their own process sessions cannot be traced to it.
    const descendants = sessionProcesses(child.pid);
    signalGroup(child.pid, "SIGTERM");
    await Promise.race([child.exited, Bun.sleep(GRACE_MS)]);
    signalEach(descendants, "SIGKILL");
    child.kill("SIGKILL");
  }
  const exitCode = await child.exited;
  release();
  await Promise.race([read, Bun.sleep(GRACE_MS)]);
  signal.throwIfAborted();
  const done = events.findLast((event) => event.type === "done");
  return { events, done, exitCode, lastError, timedOut, seconds: Math.round(ms) / 1000 };
}

function addEvent(events: AgentEvent[], line: string): void {
  let event: AgentEvent;
  try {
    event = JSON.parse(line);
  } catch {
    // A kill can tear the last line.
    return;
  }
  if (!isFields(event)) return;
  const [last, next] = [pieceOf(events.at(-1)), pieceOf(event)];
  if (!last || last.kind !== next?.kind) events.push(event);
  else if (last.piece.text.length < LONGEST_TEXT) {
    last.piece.text += next.piece.text;
    if (last.piece.text.length >= LONGEST_TEXT) last.piece.text += "\n[Cut: the rest was not kept.]";
  }
}

function pieceOf(event: AgentEvent | undefined, owner = 0): { kind: string; piece: { text: string } } | undefined {
  if (event?.type === "subagent_event") return pieceOf(event.event, event.id + 1);
  const isPiece = event?.type === "text" || event?.type === "reasoning" || event?.type === "progress";
  return isPiece ? { kind: `${owner} ${event.type}`, piece: event } : undefined;
}
