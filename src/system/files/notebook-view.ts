// A Jupyter notebook as text, cell by cell, without its pictures and its JSON.
import { COLOUR_CODES } from "#text/printable.ts";

/** The format keeps text as one string, or as a list of lines. */
type Text = string | string[];

interface Output {
  text?: Text;
  data?: Record<string, Text>;
  ename?: string;
  evalue?: string;
  traceback?: string[];
}

export interface Cell {
  cell_type: string;
  source: Text;
  outputs?: Output[];
}

export interface Notebook {
  cells: Cell[];
  nbformat: number;
  nbformat_minor?: number;
}

/** Characters of one cell's outputs, in a view of the whole notebook. */
const LONGEST_OUTPUT = 1500;

export const VIEW_HEADING = "A notebook, shown by cell";
const HOW_TO_EDIT =
  "(programs get its JSON). read_file with cell gives one in full. In edit_file, old_string matches inside cells, and cell with new_string alone replaces that cell's source; action inserts at cell, or deletes it.";

/** Undefined for any other text. */
export function parseNotebook(text: string): Notebook | undefined {
  if (!/^\s*\{/.test(text) || !text.includes('"nbformat"')) return undefined;
  try {
    const notebook = JSON.parse(text);
    const isCell = (cell: Cell): boolean => typeof cell.cell_type === "string" && isText(cell.source);
    return notebook.nbformat >= 4 && notebook.cells.every(isCell) ? notebook : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined when `text` is not a whole notebook. */
export function notebookView(text: string): string | undefined {
  const cells = parseNotebook(text)?.cells.map((cell, at) => cellView(cell, at + 1, LONGEST_OUTPUT));
  return cells && [`${VIEW_HEADING} ${HOW_TO_EDIT}`, ...cells].join("\n");
}

export function cellView(cell: Cell, number: number, longestOutput = Number.POSITIVE_INFINITY): string {
  const source = `<cell ${number} ${cell.cell_type}>\n${joined(cell.source)}\n</cell ${number}>`;
  const output = (Array.isArray(cell.outputs) ? cell.outputs : []).map(outputText).join("\n");
  if (!output) return source;
  const half = longestOutput / 2;
  const shown =
    output.length > longestOutput
      ? `${output.slice(0, half)}\n[… cut here: read cell ${number} for all …]\n${output.slice(-half)}`.toWellFormed()
      : output;
  return `${source}\n<output ${number}>\n${shown}\n</output ${number}>`;
}

/** The cell with this number, counted from 1. */
export function cellAt(name: string, notebook: Notebook | undefined, number: number): Cell {
  if (!notebook) throw new Error(`${name} is not a Jupyter notebook of version 4. Leave out cell.`);
  const cell = notebook.cells[number - 1];
  if (!cell) throw new Error(`${name} has ${notebook.cells.length} cells, counted from 1, so no cell ${number}.`);
  return cell;
}

export function joined(text: Text): string {
  return Array.isArray(text) ? text.join("") : text;
}

function isText(value: unknown): value is Text {
  return [value].flat().every((line) => typeof line === "string");
}

function outputText(output: Output | null): string {
  const { text, data, ename, evalue, traceback } = output ?? {};
  const failure = ename && (Array.isArray(traceback) && traceback.length > 0 ? traceback : [`${ename}: ${evalue}`]);
  const plain = failure ? failure.join("\n") : (text ?? data?.["text/plain"] ?? data?.["text/markdown"]);
  const pictures = Object.keys(data ?? {}).filter((type) => !isText(plain) || type.startsWith("image/"));
  const lines = [
    isText(plain) && joined(plain).replace(COLOUR_CODES, "").trimEnd(),
    ...pictures.map((type) => `[${type}]`),
  ];
  return lines.filter(Boolean).join("\n");
}
