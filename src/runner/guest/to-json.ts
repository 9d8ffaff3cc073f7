/** A replacer for `JSON.stringify` that keeps what JSON would drop, blank or refuse. */
export default function toJson(): (this: unknown, key: string, value: unknown) => unknown {
  // The objects being written, outermost first: each as the program has it, and as it is written.
  const originals: unknown[] = [];
  const written: unknown[] = [];
  return function (_key, value) {
    if (typeof value !== "object" || value === null) return plainValue(value);
    while (written.length > 0 && written[written.length - 1] !== this) {
      written.pop();
      originals.pop();
    }
    if (originals.includes(value)) return "[Circular]";
    const plain = plainObject(value);
    originals.push(value);
    written.push(plain);
    return plain;
  };
}

function plainValue(value: unknown): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint" || typeof value === "symbol") return String(value);
  if (typeof value === "function") return `[Function: ${value.name || "anonymous"}]`;
  return value;
}

function plainObject(value: object): unknown {
  if (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) return value;
  if (value instanceof Map) {
    return [...value.keys()].every((key) => typeof key === "string") ? Object.fromEntries(value) : [...value];
  }
  if (value instanceof Error) {
    const { name, message, cause } = value;
    return Object.assign({ name, message, cause }, value);
  }
  if (value instanceof RegExp) return String(value);
  if (value instanceof Promise) return "[Promise: await it to get its value]";
  if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
  const isList = value instanceof Set || ArrayBuffer.isView(value);
  return isList ? Array.from(value as Iterable<unknown>) : value;
}
