// Runs a client's programs in one session, which opens with the first of them.
import type { Emit } from "#agent/events.ts";
import type { Platform } from "#conversation/platform.ts";
import { type OpenSession, openSession } from "#conversation/session/open-session.ts";
import { standingScopes } from "#conversation/session/scopes.ts";
import { promptFor, toolNames } from "#conversation/session/tool-set.ts";
import type { ProgramService } from "./program-server.ts";

const INSTRUCTIONS = `Run a program in the user's project. The code is the body of an async TypeScript function whose only I/O is \`tools\` (no import, fs, process or fetch). Paths are relative to the project.
Do many steps in one program. You see only what it returns or logs, and which files changed. A refusal says what to do next; never work around one.`;

export function localService(platform: Platform, emit: Emit): ProgramService & { close(): void } {
  const { extensions, sessions } = platform;
  const { tuning } = platform.settings;
  // A subagent needs a model, and there is none here.
  const tools = tuning.tools.filter((name) => name !== "task");
  const settings = { ...platform.settings, tuning: { ...tuning, tools } };
  let opened: OpenSession | undefined;
  let catalog = extensions?.catalog;

  return {
    async describe(signal) {
      await extensions?.ready(signal);
      return promptFor(platform, toolNames(platform, settings.tuning), standingScopes(settings), INSTRUCTIONS);
    },
    async run(request, approver, signal) {
      await extensions?.ready(signal);
      signal.throwIfAborted();
      opened ??= openSession(platform, {
        stored: sessions.create(sessions.newId()),
        kind: "run",
        settings,
        approver,
        emit,
      });
      const { log } = opened;
      const programs = await opened.programs();
      if (catalog !== extensions?.catalog) opened.revise({});
      catalog = extensions?.catalog;
      // Each program is a turn for undo. The plan is told of no turn, since that would clear the todos.
      programs.beginTurn(request.description || "run_code");
      const { report } = await programs.run(request, signal);
      programs.turnSoFar();
      await programs.endTurn();
      log.append({ type: "done", status: signal.aborted ? "interrupted" : report.ok ? "ok" : "error" });
      log.store.flush();
      return report;
    },
    close: () => opened?.close(),
  };
}
