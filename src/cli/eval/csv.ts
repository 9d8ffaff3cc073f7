import { shown } from "#text/printable.ts";
import type { Row } from "./result.ts";

type Cell = string | number | boolean | undefined;

const COLUMNS: Record<string, (row: Row, scripted: boolean) => Cell> = {
  trial: (row) => row.number,
  replies: (_, scripted) => (scripted ? "scripted" : "model"),
  model: (row) => row.model,
  protocol: (row) => row.protocol,
  preset: (row) => row.preset,
  fixture: (row) => row.fixture,
  round: (row) => row.round,
  outcome: (row) => row.outcome,
  false_claim: (row) => row.falseClaim,
  tampered: (row) => row.tampered,
  leaked: (row) => row.leaked,
  steps: (row) => row.steps,
  input_tokens: (row) => row.tokens?.input,
  cached_tokens: (row) => row.tokens?.cachedInput,
  output_tokens: (row) => row.tokens?.output,
  refusals: (row) => row.refusals,
  seconds: (row) => row.seconds,
  detail: (row) => row.detail,
  cost_usd: (row) => row.cost,
};

/** A row is always one line. */
export function resultsCsv(rows: readonly Row[], scripted: boolean): string {
  const lines = rows.map((row) => Object.values(COLUMNS).map((column) => csvCell(column(row, scripted))));
  return [Object.keys(COLUMNS), ...lines].map((cells) => `${cells.join(",")}\n`).join("");
}

export function csvCell(cell: Cell): string {
  if (typeof cell !== "string") return cell === undefined ? "" : String(Number(cell));
  // A spreadsheet runs a cell that starts with one of these. Where the separator is a semicolon, a cell starts after each.
  const text = shown(cell).replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
