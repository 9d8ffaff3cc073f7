// Paragraphs and two-column tables, laid out for a fixed-width font.
const WIDEST_LABEL = 22;

type Rows = readonly (readonly [label: string, text: string])[];

export function partsText(parts: readonly (string | Rows)[]): string {
  const texts = parts.map((part) => (typeof part === "string" ? part : tableText(part)));
  return texts.filter(Boolean).join("\n\n");
}

/** A long label gets a line to itself. */
function tableText(rows: Rows): string {
  const widths = rows.map(([label]) => Bun.stringWidth(label));
  const width = Math.max(0, ...widths.filter((width) => width <= WIDEST_LABEL)) + 2;
  const newLine = `\n${" ".repeat(width)}`;
  const lines = rows.map(([label, text]) => {
    const room = width - Bun.stringWidth(label);
    return `${label}${room < 2 ? newLine : " ".repeat(room)}${text.replaceAll("\n", newLine)}`.trimEnd();
  });
  return lines.join("\n");
}
