import type { TurnStatus } from "#log/entry.ts";

export const EXIT: Record<TurnStatus | "usage", number> = {
  ok: 0,
  error: 1,
  usage: 2,
  unproven: 3,
  blocked: 3,
  interrupted: 130,
};

/** However the process ends, short of SIGKILL, the log is flushed and the session's processes go with it. */
export function closeOnExit<Held extends { close(): void }>(session: Held): Held {
  process.on("exit", () => session.close());
  return session;
}

/** The first signal cancels the work, which then ends in good order. A second one does not wait for that. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => (controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort()));
  }
  return controller.signal;
}
