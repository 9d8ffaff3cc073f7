import type { Runtime } from "../port.ts";

const { parse, stringify } = JSON;
/** `state` is written to the session's log after each program that changes it. */
const MAX_BYTES = 1024 * 1024;
const MAX_NAMED = 5;

export default function install(runtime: Runtime): void {
  const { inputs = {}, state: before = "{}" } = runtime.settings.data ?? {};
  Object.assign(globalThis, { inputs, state: parse(before) });
  runtime.saveState = () => {
    try {
      const json = stateJson(Reflect.get(globalThis, "state"), runtime);
      if (json !== before) runtime.send(`{"type":"state","json":${stringify(json)}}`);
      return undefined;
    } catch (error) {
      const cause = error instanceof Error ? error.message : runtime.show(error);
      return `The program ran, but state keeps its earlier value: ${cause}`;
    }
  };
}

function stateJson(state: unknown, runtime: Runtime): string {
  if (typeof state !== "object" || state === null || Array.isArray(state)) {
    throw new Error("it must stay an object. Set its fields instead.");
  }
  const toJson = runtime.load("to-json")();
  const altered = new Set<string>();
  const json = stringify(state, function (this: Record<string, unknown>, key, value) {
    const plain = toJson.call(this, key, value);
    const original = this[key];
    const lostInList = original === undefined && Array.isArray(this);
    if (plain !== original || lostInList || isInstance(original)) altered.add(`${key} (${kindOf(original)})`);
    return plain;
  });
  if (json.length > MAX_BYTES || (json.length * 3 > MAX_BYTES && byteLength(json) > MAX_BYTES)) {
    throw new Error("it is over its size limit of 1 MB. Keep less in it, or write the data to a file.");
  }
  if (altered.size > 0) {
    const more = altered.size > MAX_NAMED ? ` and ${altered.size - MAX_NAMED} more` : "";
    const names = [...altered].slice(0, MAX_NAMED).join(", ");
    runtime.print(`Note: state holds only JSON, so these are kept as plain data or text: ${names}${more}.`);
  }
  return json;
}

function isInstance(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return ![Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(value));
}

function kindOf(value: unknown): string {
  if (typeof value === "number") return String(value);
  if (typeof value !== "object") return typeof value;
  return isInstance(value) ? String(value?.constructor?.name) : "circular";
}

function byteLength(json: string): number {
  return unescape(encodeURIComponent(json)).length;
}
