// Each time ends when the bytes that draw the result reach the terminal.
import { readFileSync } from "node:fs";
import { FileStore } from "#log/file-store.ts";
import { startModel } from "../support/model.ts";
import { startScreen } from "../support/virtual-terminal.ts";
import { benchPlace, median, repeat } from "./measure.ts";

const MESSAGES = 5000;
const IDLE_SECONDS = 5;

function open(place, args) {
  let listen = (_text) => {};
  const drawn = (wanted) =>
    new Promise((resolve) => {
      listen = (text) => text.includes(wanted) && resolve(performance.now());
    });
  const began = performance.now();
  const screen = startScreen(args, { ...place, cols: 160, rows: 50, onOutput: (text) => listen(text) });
  async function msUntil(wanted, keys) {
    const pressed = performance.now();
    screen.type(keys);
    return (await drawn(wanted)) - pressed;
  }
  async function leave() {
    screen.child.kill();
    await screen.exited;
    screen.close();
  }
  return { ...screen, msUntil, leave, ready: drawn("Build").then((at) => at - began) };
}

function fill(workspace, id) {
  const store = new FileStore(workspace, id);
  store.append({ type: "session", version: 1, id, kind: "chat", created: "", workspace, presets: [] });
  for (let turn = 0; turn < MESSAGES / 2; turn++) {
    const text = `Answer **${turn}** is in \`src/index.ts\`:\n\n- one thing\n- another\n\n\`\`\`ts\nconst n = ${turn};\n\`\`\``;
    store.append({ type: "user", text: `Question ${turn}` });
    store.append({ type: "assistant", text, calls: [] });
    store.append({ type: "done", status: "ok" });
  }
  store.close();
}

/** Linux counts it in ticks of 10 ms. */
function cpuMs(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

async function* longSession(place, flags) {
  fill(place.cwd, "long");
  const screen = open(place, [...flags, "-R", "long"]);
  yield [`Terminal: resume ${MESSAGES} messages`, await screen.ready, "ms"];
  await Bun.sleep(500);
  let typed = "#";
  screen.type(typed);
  const strokes = await repeat(async () => {
    await Bun.sleep(30);
    typed += "x";
    return screen.msUntil(typed, "x");
  }, 100);
  yield [`Terminal: a keystroke, with ${MESSAGES} messages`, median(strokes), "ms"];
  yield ["Terminal: the slowest of 100 such keystrokes", Math.max(...strokes), "ms"];
  await screen.leave();
}

async function* busySession(place) {
  const model = startModel([], { code: "while (true) {}" });
  const screen = open(place, model.flags);
  await screen.ready;
  const stops = await repeat(async () => {
    screen.say("Go");
    await Bun.sleep(600);
    return screen.msUntil("commands", "\x1b");
  }, 7);
  yield ["Terminal: Esc stops a busy program", median(stops), "ms"];
  if (process.platform === "linux") {
    // The collector goes on for a while after a turn.
    await Bun.sleep(15_000);
    const before = cpuMs(screen.child.pid);
    await Bun.sleep(IDLE_SECONDS * 1000);
    yield ["Terminal: CPU when idle", (cpuMs(screen.child.pid) - before) / IDLE_SECONDS / 10, "%"];
  }
  await screen.leave();
  await model.stop();
}

export async function* figures() {
  const place = benchPlace();
  const model = startModel([]);
  const starts = await repeat(async () => {
    const screen = open(place, model.flags);
    const ms = await screen.ready;
    await screen.leave();
    return ms;
  });
  yield ["Terminal: ready for typing", median(starts), "ms"];
  yield* longSession(place, model.flags);
  await model.stop();
  yield* busySession(place);
}
