/** Fills the specifiers in the first value from the others, as Node's `console.log` does. */
export default function format(values: unknown[], show: (value: unknown) => string): unknown[] {
  const [template, ...rest] = values;
  const text = String(template).replace(/%[sdifjoOc%]/g, (specifier) => {
    if (specifier === "%%") return "%";
    if (rest.length === 0) return specifier;
    const value = rest.shift();
    if (specifier === "%c") return "";
    try {
      return show(converted(specifier, value));
    } catch {
      return show(value);
    }
  });
  return [text, ...rest];
}

function converted(specifier: string, value: unknown): unknown {
  if (typeof value === "bigint") return value;
  if (specifier === "%d") return Number(value);
  if (specifier === "%i") return Number.parseInt(String(value), 10);
  if (specifier === "%f") return Number.parseFloat(String(value));
  return specifier === "%j" ? JSON.stringify(value) : value;
}
