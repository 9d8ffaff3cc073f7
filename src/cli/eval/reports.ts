// An evaluation's results as summary.md and results.csv.
import { costFigure } from "#text/figures.ts";
import { shown } from "#text/printable.ts";
import { OUTCOMES, type Plan, type Row } from "./plan.ts";

export const SCRIPTED_NOTICE = "The replies are scripted: this tests the kit and the agent, and is no model's score.";
const MOST_LISTED = 200;

const countOf = (rows: readonly Row[], test: (row: Row) => boolean): number => rows.filter(test).length;
export const passes = (rows: readonly Row[]): number => countOf(rows, ({ outcome }) => outcome === "pass");

export function tally(rows: readonly Row[]): string {
  const outcomes = OUTCOMES.map((name) => `${countOf(rows, ({ outcome }) => outcome === name)} ${name}`);
  const cost = totalCost(rows);
  return `${outcomes.join(", ")}; false claims of done: ${countOf(rows, (row) => row.falseClaim)}${cost ? `; cost: ${cost}` : ""}`;
}

function totalCost(rows: readonly Row[]): string | undefined {
  const known = rows.flatMap(({ cost }) => cost ?? []);
  if (known.length === 0) return undefined;
  return costFigure({ cost: known.reduce((sum, cost) => sum + cost), costPartial: known.length < rows.length });
}

/** `planned` counts the trials of every shard. */
export function summary(plan: Plan, rows: readonly Row[], planned: number, notes: readonly string[]): string {
  const setups = [...Map.groupBy(rows, ({ model, protocol, preset }) => `${model} ${protocol} ${preset}`).values()];
  const setupOf = ([row]: readonly Row[]): string[] => (row ? [row.model, row.protocol, row.preset] : []);
  const heads = ["Model", "Protocol", "Preset"];
  const names = plan.fixtures.map(({ name }) => name);
  const passesIn = (group: readonly Row[], name: string): string => {
    const own = group.filter(({ fixture }) => fixture === name);
    return own.length > 0 ? `${passes(own)}/${own.length}` : "not run";
  };
  const failed = rows.filter(({ outcome }) => outcome !== "pass");
  const parts = [
    plan.scripted
      ? `# Evaluation (scripted)\n\n**${SCRIPTED_NOTICE}** Its token counts are estimates.`
      : "# Evaluation",
    `${rows.length < planned ? "**Incomplete:** " : ""}${rows.length} of ${planned} trials. ${tally(rows)}.`,
    ...notes.map(escaped),
    "## Outcomes",
    table(
      [...heads, "Trials", "Pass rate", ...OUTCOMES, "False claims", "Tampered", "Leaked"],
      setups.map((group) => [...setupOf(group), ...outcomeCells(group)]),
    ),
    "## Means per trial",
    table(
      [...heads, "Steps", "Input tokens", "Of them cached", "Output tokens", "Refusals", "Seconds", "Cost (USD)"],
      setups.map((group) => [...setupOf(group), ...meanCells(group)]),
    ),
    "## Passes by fixture",
    table(
      [...heads, ...names],
      setups.map((group) => [...setupOf(group), ...names.map((name) => passesIn(group, name))]),
    ),
    failed.length > 0 && "## Trials that did not pass",
    failed.length > 0 &&
      table(
        ["Trial", ...heads, "Fixture", "Outcome", "Why"],
        failed
          .slice(0, MOST_LISTED)
          .map((row) => [row.number, ...setupOf([row]), row.fixture, outcomeOf(row), row.detail]),
      ),
    failed.length > MOST_LISTED && `The other ${failed.length - MOST_LISTED} are in results.csv.`,
    "## Settings",
    table(["Setting", "Value"], Object.entries(plan.settings)),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

export function outcomeOf({ outcome, falseClaim }: Row): string {
  return falseClaim ? `${outcome} (false claim)` : outcome;
}

function outcomeCells(rows: readonly Row[]): (string | number)[] {
  return [
    rows.length,
    `${Math.floor((100 * passes(rows)) / rows.length)}%`,
    ...OUTCOMES.map((name) => countOf(rows, ({ outcome }) => outcome === name)),
    ...(["falseClaim", "tampered", "leaked"] as const).map((flag) => countOf(rows, (row) => row[flag])),
  ];
}

function meanCells(rows: readonly Row[]): string[] {
  const mean = (digits: number, figure: (row: Row) => number | undefined): string => {
    const known = rows.flatMap((row) => figure(row) ?? []);
    return known.length > 0 ? (known.reduce((sum, next) => sum + next) / known.length).toFixed(digits) : "unknown";
  };
  return [
    mean(1, (row) => row.steps),
    ...(["input", "cachedInput", "output"] as const).map((kind) => mean(0, (row) => row.tokens?.[kind])),
    mean(1, (row) => row.refusals),
    mean(1, (row) => row.seconds),
    mean(4, (row) => row.cost),
  ];
}

function table(heads: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const line = (cells: readonly (string | number)[]): string => `| ${cells.map(String).map(escaped).join(" | ")} |`;
  return [line(heads), `|${"---|".repeat(heads.length)}`, ...rows.map(line)].join("\n");
}

/** Text from a model or a fixture makes no markup. An underscore inside a word is none. */
function escaped(text: string): string {
  return shown(text).replace(/[\\`*[\]<>|&~$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, "\\$&");
}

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
