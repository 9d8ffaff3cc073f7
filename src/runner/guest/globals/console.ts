// The rest of the console, beside the prelude's `log`.
import type { Runtime } from "../port.ts";

export default function install({ load, now, print, show }: Runtime): void {
  const counts = new Map<string, number>();
  const starts = new Map<string, number>();
  let indent = "";

  function log(...values: unknown[]): void {
    const formats = values.length > 1 && typeof values[0] === "string" && values[0].includes("%");
    const filled = formats ? load("format")(values, show) : values;
    if (indent === "") print(...filled);
    else print(indent + filled.map(show).join(" ").replaceAll("\n", `\n${indent}`));
  }

  function group(...label: unknown[]): void {
    if (label.length > 0) log(...label);
    indent += "  ";
  }

  function timeLog(label = "default", ...values: unknown[]): void {
    const start = starts.get(label);
    log(start === undefined ? `${label}: no such timer` : `${label}: ${(now() - start).toFixed(1)}ms`, ...values);
  }

  Object.assign(console, {
    log,
    info: log,
    warn: log,
    error: log,
    debug: log,
    group,
    groupCollapsed: group,
    groupEnd() {
      indent = indent.slice(2);
    },
    dir: (value: unknown) => log(value),
    trace: (...values: unknown[]) => log("Trace:", ...values),
    table: (rows: unknown, columns?: string[]) => log(isObject(rows) ? table(rows, columns, show) : rows),
    assert(holds: unknown, ...values: unknown[]) {
      if (!holds) log(values.length > 0 ? "Assertion failed:" : "Assertion failed", ...values);
    },
    count(label = "default") {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log(`${label}: ${counts.get(label)}`);
    },
    countReset: (label = "default") => void counts.delete(label),
    time: (label = "default") => void starts.set(label, now()),
    timeLog,
    timeEnd(label = "default") {
      timeLog(label);
      starts.delete(label);
    },
    clear() {},
  });
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** Without padding or borders, which cost a model tokens. */
function table(data: object, columns: string[] | undefined, show: Runtime["show"]): string {
  const entries = data instanceof Map ? [...data] : Object.entries(data instanceof Set ? [...data] : data);
  const rows = entries.map(([index, row]) => ({ index, cells: isObject(row) ? row : { value: row } }));
  const names = columns ?? [...new Set(rows.flatMap(({ cells }) => Object.keys(cells)))];
  const lines = rows.map(({ index, cells }) => [
    index,
    ...names.map((name) => (name in cells ? Reflect.get(cells, name) : "")),
  ]);
  return [["(index)", ...names], ...lines].map((line) => line.map(show).join(" | ")).join("\n");
}
