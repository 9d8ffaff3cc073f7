// A context over a log in memory, with a scripted model.
import { SessionContext } from "#agent/context/session-context.ts";
import { SpendingTally } from "#agent/context/tally.ts";
import { SessionLog } from "#log/log.ts";
import { Plan } from "#log/plan.ts";

export const said = (text, more = {}) => ({ message: { type: "assistant", text, calls: [] }, cut: false, ...more });

export function rig({ window, reply = () => said("A summary."), past = [], budget, compaction, noteFiles } = {}) {
  const [entries, events, requests] = [[...past], [], []];
  const log = new SessionLog({ append: (entry) => entries.push(entry), flush() {} }, past);
  const plan = new Plan((change) => log.append(change));
  const context = new SessionContext({
    log,
    plan,
    emit: (event) => events.push(event),
    tally: new SpendingTally({ tokenBudget: budget }),
    compaction: { auto: true, images: "describe", ...compaction },
    noteFiles,
  });
  const model = {
    provider: "p",
    name: "m",
    contextWindow: window,
    async reply(request, onPiece) {
      requests.push(request);
      onPiece({ type: "text", text: "streamed" });
      return reply(request);
    },
  };
  const stop = new AbortController();
  function step(text, images?) {
    const id = `c${log.length}`;
    log.append({ type: "assistant", text: "", calls: [{ id, name: "run_code", arguments: "{}" }] });
    log.append({ type: "report", id, ok: true, text, images });
  }
  function fill(steps, size = 4000) {
    log.append({ type: "user", text: "The request." });
    for (let n = 0; n < steps; n++) step(`step-${n}. ${"x".repeat(size)}`);
  }
  const prepare = () => context.prepare(model, stop.signal);
  return { log, plan, context, model, entries, events, requests, stop, step, fill, prepare };
}
