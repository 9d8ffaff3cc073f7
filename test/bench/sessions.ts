import { FileStore } from "#log/file-store.ts";
import { SessionLog } from "#log/log.ts";
import { Marks } from "#log/marks.ts";
import { resume } from "#log/resume.ts";
import { listSessions } from "#log/stored-sessions.ts";
import { benchPlace, median, repeat } from "./measure.ts";

/** Turns of ten entries, with one program and a report of 1 KB in each. */
function fill(workspace, id, events) {
  const store = new FileStore(workspace, id);
  store.append({ type: "session", version: 1, id, kind: "chat", created: "", workspace, presets: [] });
  const code = 'return await tools.read_file({ path: "src/index.ts" });'.repeat(4);
  const request = { type: "request", provider: "p", model: "m" };
  for (let turn = 0; turn < events / 10; turn++) {
    const program = `call_${turn}`;
    const entries = [
      { type: "user", text: `Question ${turn}` },
      request,
      { type: "assistant", text: "", calls: [{ id: program, name: "run_code", arguments: JSON.stringify({ code }) }] },
      { type: "program", id: program, code, description: "Read" },
      { type: "call", program, tool: "read_file", args: { path: "src/index.ts" }, decision: "allow", ok: true, ms: 1 },
      { type: "result", program, ok: true, changed: [], ms: 2 },
      { type: "report", id: program, ok: true, text: "const one = 1;\n".repeat(70) },
      request,
      { type: "assistant", text: "It is read. ".repeat(20), calls: [] },
      { type: "done", status: "ok" },
    ];
    for (const entry of entries) store.append(entry);
  }
  store.close();
}

async function medianMs(work) {
  const once = () => {
    Bun.gc(true);
    const began = performance.now();
    work();
    return performance.now() - began;
  };
  return median(await repeat(once, 7));
}

export async function* figures() {
  const { cwd: workspace, env } = benchPlace();
  for (const events of [10_000, 100_000]) {
    const id = `s${events}`;
    fill(workspace, id, events);
    const open = () => {
      const store = new FileStore(workspace, id, { existing: true });
      const { past } = store;
      resume({ log: new SessionLog(store, past), past, marks: new Marks(env.HOME, id), workspace, notice() {} });
      store.close();
    };
    yield [`Open a session of ${events} events`, await medianMs(open), "ms"];
  }
  for (let i = 0; i < 98; i++) fill(workspace, `small${i}`, 100);
  yield ["List 100 sessions, those two among them", await medianMs(() => listSessions(workspace)), "ms"];
}
