const WIDTH = 100;
/** Well within the guest's stack. */
const MAX_DEPTH = 40;
/** Stands for a line break inside a string until the end, so that indenting leaves the string as it is. */
const RAW_BREAK = "\0";

/** Any value as text, in the manner of Node's `inspect`. Getters are not run, and lists are not shortened. */
export default function inspect(value: unknown): string {
  return show(value, []).replaceAll(RAW_BREAK, "\n");
}

function show(value: unknown, parents: object[]): string {
  if (typeof value === "string") return showString(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function: ${value.name || "anonymous"}]`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (parents.includes(value)) return "[Circular]";
  if (parents.length >= MAX_DEPTH) return "[nested too deeply to show]";
  const path = [...parents, value];
  return showObject(value, (member) => show(member, path));
}

function showObject(value: object, inner: (member: unknown) => string): string {
  if (Array.isArray(value)) return group("[", Array.from(value, inner), "]");
  const name: string = Object.getPrototypeOf(value)?.constructor?.name ?? "";
  if (value instanceof Map) {
    const entries = Array.from(value, ([key, member]) => `${inner(key)} => ${inner(member)}`);
    return group(`${name}(${value.size}) {`, entries, "}");
  }
  if (value instanceof Set) return group(`${name}(${value.size}) {`, Array.from(value, inner), "}");
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (value instanceof RegExp) return String(value);
  if (value instanceof Promise) return "Promise { await it to get its value }";
  if (value instanceof Error) return showError(value, inner);
  if (value instanceof ArrayBuffer || value instanceof DataView) return `${name} { byteLength: ${value.byteLength} }`;
  if (ArrayBuffer.isView(value)) {
    const items = Array.from(value as Uint8Array, inner);
    return group(`${name}(${items.length}) [`, items, "]");
  }
  if (value instanceof Number || value instanceof String || value instanceof Boolean) {
    return `[${name}: ${inner(value.valueOf())}]`;
  }
  if (name === "URL" || name === "URLSearchParams") return `${name} { ${quote(String(value))} }`;
  const label = name || Reflect.get(value, Symbol.toStringTag) || "Object";
  return group(label === "Object" ? "{" : `${label} {`, fields(value, inner), "}");
}

function showError(error: Error, inner: (member: unknown) => string): string {
  const details = fields(error, inner);
  for (const key of ["cause", "errors"]) {
    const hidden = Object.getOwnPropertyDescriptor(error, key);
    if (hidden && !hidden.enumerable) details.push(`[${key}]: ${inner(hidden.value)}`);
  }
  const head = error.message ? `${error.name}: ${error.message}` : error.name;
  return details.length > 0 ? group(`${head} {`, details, "}") : head;
}

function fields(value: object, inner: (member: unknown) => string): string[] {
  return Reflect.ownKeys(value).flatMap((key) => {
    const field = Object.getOwnPropertyDescriptor(value, key);
    if (!field?.enumerable) return [];
    return `${keyText(key)}: ${field.get ? "[Getter]" : inner(field.value)}`;
  });
}

function keyText(key: string | symbol): string {
  if (typeof key === "symbol") return `[${String(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : quote(key);
}

/** Many lines are shown raw: escaped, they cost more to read and are copied wrongly into edits. */
function showString(text: string): string {
  const raw = text.trimEnd().includes("\n") && !text.includes(RAW_BREAK);
  return raw ? `\`${text.replaceAll("\n", RAW_BREAK)}\`` : quote(text);
}

function quote(text: string): string {
  const json = JSON.stringify(text);
  return text.includes("'") ? json : `'${json.slice(1, -1).replaceAll('\\"', '"')}'`;
}

/** On one line if it fits; otherwise indented, with as many members to a line as fit. */
function group(open: string, members: string[], close: string): string {
  if (members.length === 0) return open + close;
  const lines: string[] = [];
  let line = "";
  for (const member of members) {
    if (line && line.length + member.length > WIDTH) {
      lines.push(line);
      line = "";
    }
    line += line ? `, ${member}` : member;
  }
  if (lines.length === 0 && !line.includes("\n")) return `${open} ${line} ${close}`;
  lines.push(line);
  return `${open}\n  ${lines.join(",\n").replaceAll("\n", "\n  ")}\n${close}`;
}
