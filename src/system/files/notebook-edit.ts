// Edits a Jupyter notebook by cell. Only the JSON of what changes is written anew, so the rest keeps its very bytes.
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { applyEdit, type Edit } from "./edit.ts";
import { splitLines, usualEnd } from "./lines.ts";
import { nearestMatch } from "./nearest-match.ts";
import { type Cell, cellAt, joined, type Notebook, parseNotebook } from "./notebook-view.ts";

type Edited = ReturnType<typeof applyEdit>;

export interface CellChange {
  /** From 1. */
  cell: number;
  /** Without one, the cell's source is replaced. */
  action?: "insert_code" | "insert_markdown" | "delete";
  source: string;
}

/** `old_string` is looked for in the cells' source, or in that of cell `only`. Text of the JSON itself can be edited too. */
export function editNotebook(stored: string, edit: Edit, subject: string, only?: number): Edited {
  const notebook = parseNotebook(stored);
  if (only !== undefined) cellAt(subject, notebook, only);
  if (!notebook) return applyEdit(stored, edit, subject);
  const sources = notebook.cells.map((cell, at) => ({ number: at + 1, text: joined(cell.source) }));
  const searched = only === undefined ? sources : sources.slice(only - 1, only);
  const holding = searched.filter(({ text }) => text.replaceAll("\r\n", "\n").includes(edit.old_string));
  if (holding.length === 0) {
    if (only === undefined && stored.replaceAll("\r\n", "\n").includes(edit.old_string.replaceAll("\r\n", "\n")))
      return applyEdit(stored, edit, subject);
    const nearest = nearestMatch(searched.map(({ text }) => text).join("\n"), edit.old_string);
    throw new Error(`${subject}: old_string was not found in ${only ? `cell ${only}` : "any one cell"}. ${nearest}`);
  }
  if (holding.length > 1 && !edit.replace_all) {
    const numbers = holding.map(({ number }) => number).join(", ");
    throw new Error(`${subject}: old_string occurs in cells ${numbers}. Give cell to pick one, or set replace_all.`);
  }
  const cells = cellsNode(stored);
  let [result, replacements] = [stored, 0];
  // From the end, so that the places of earlier cells stay as they were parsed.
  for (const { number, text } of holding.reverse()) {
    const edited = applyEdit(text, edit, `${subject}, cell ${number}`);
    result = withSource(result, cells, number, edited.stored);
    replacements += edited.replacements;
  }
  return { stored: result, replacements };
}

export function changeCell(stored: string, { cell, action, source }: CellChange, name: string): string {
  const notebook = parseNotebook(stored);
  const appends = action?.startsWith("insert") && notebook?.cells.length === cell - 1;
  if (!appends) cellAt(name, notebook, cell);
  const cells = cellsNode(stored);
  if (!action) return withSource(stored, cells, cell, source);
  const [before, own, after] = [cell - 2, cell - 1, cell].map((at) => cells.children?.[at]);
  if (action === "delete") {
    if (own && after) return spliced(stored, own.offset, after.offset, "");
    return before && own ? spliced(stored, endOf(before), endOf(own), "") : replaced(stored, cells, []);
  }
  const fresh = newCell(action === "insert_code" ? "code" : "markdown", source, notebook);
  const neighbour = own ?? before;
  if (!neighbour) return replaced(stored, cells, [fresh]);
  const [json, comma] = [jsonAt(stored, neighbour, fresh), `,${breakBefore(stored, neighbour)}`];
  if (own) return spliced(stored, own.offset, own.offset, json + comma);
  return spliced(stored, endOf(neighbour), endOf(neighbour), comma + json);
}

/** With its keys sorted, as Jupyter writes them. Cells have an id from version 4.5. */
function newCell(type: string, source: string, notebook: Notebook | undefined): Cell & Record<string, unknown> {
  const id = (notebook?.nbformat_minor ?? 0) >= 5 ? { id: crypto.randomUUID().slice(0, 8) } : {};
  const lines = splitLines(source);
  if (type !== "code") return { cell_type: type, ...id, metadata: {}, source: lines };
  return { cell_type: type, execution_count: null, ...id, metadata: {}, outputs: [], source: lines };
}

function cellsNode(stored: string): Node {
  return nodeAt(parseTree(stored), ["cells"]);
}

function nodeAt(parent: Node | undefined, path: (string | number)[]): Node {
  const node = parent && findNodeAtLocation(parent, path);
  if (!node) throw new Error("The notebook's JSON repeats a key. Save it again with Jupyter, or use write_file.");
  return node;
}

function withSource(stored: string, cells: Node, number: number, source: string): string {
  const node = nodeAt(cells, [number - 1, "source"]);
  return replaced(stored, node, node.type === "string" ? source : splitLines(source));
}

function replaced(stored: string, node: Node, value: unknown): string {
  return spliced(stored, node.offset, endOf(node), jsonAt(stored, node, value));
}

/** A value's JSON, indented as the file is at this node. */
function jsonAt(stored: string, node: Node, value: unknown): string {
  const unit = /^\s*\{\r?\n([ \t]*)/.exec(stored)?.[1];
  return JSON.stringify(value, null, unit).replaceAll("\n", breakBefore(stored, node));
}

/** The line end and indentation before the node's line. Empty in a file of one line. */
function breakBefore(stored: string, { offset }: Node): string {
  const start = stored.lastIndexOf("\n", offset) + 1;
  return start === 0 ? "" : usualEnd(stored) + (/^[ \t]*/.exec(stored.slice(start, offset))?.[0] ?? "");
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function spliced(text: string, from: number, to: number, replacement: string): string {
  return text.slice(0, from) + replacement + text.slice(to);
}
