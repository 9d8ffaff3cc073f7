// The imported policy as YAML, and the list of its differences from the originals.
import { Document, visit } from "yaml";
import { POLICY_VERSION } from "#guards/policy/schema.ts";
import { printable } from "#text/printable.ts";
import type { NamedEntry } from "./reconcile.ts";

const LONGEST_QUOTE = 160;

export function policyText(entries: readonly NamedEntry[]): string {
  const roots = [...new Set(entries.flatMap(({ root }) => root ?? []))];
  const lock = [...new Set(entries.flatMap(({ lock }) => lock ?? []))];
  const files = Map.groupBy(
    entries.filter(({ root, lock }) => !root && !lock),
    ({ file }) => file,
  );
  const sections = [...files].map(([file, own]) => `  # From ${oneLine(file)}\n\n${own.map(entryText).join("\n")}`);
  return [
    "# Made by cst-ptc guard import. Read it, save it as .agent/policy.yaml, then run cst-ptc trust.\n",
    yaml({ version: POLICY_VERSION, ...(roots.length > 0 && { roots }), ...(lock.length > 0 && { lock }) }),
    `rules:\n${sections.join("\n")}`,
  ].join("");
}

export function reportText(entries: readonly NamedEntry[]): string {
  const noted = entries.flatMap(({ notes, file, original }) =>
    notes.map(({ change, why }) => ({ heading: `${change}: ${oneLine(why)}.`, item: `${file}: ${original}` })),
  );
  const groups = Map.groupBy(noted, ({ heading }) => heading);
  const lines = [...groups.keys()]
    .sort()
    .flatMap((heading) => [heading, ...(groups.get(heading) ?? []).map(({ item }) => `  ${quote(item)}`)]);
  const carried = entries.filter(({ rule, root, lock }) => rule || root || lock);
  const differing = carried.filter(({ notes }) => notes.length > 0).length;
  const summary = `Carried over ${carried.length} of ${entries.length} entries, ${differing} of them with a difference.`;
  return `${[...lines, summary].join("\n")}\n`;
}

function entryText({ original, notes, rule }: NamedEntry): string {
  const comments = [quote(original), ...notes.map(({ change, why }) => `${change}: ${oneLine(why)}.`)];
  const text = comments.map((comment) => `# ${comment}\n`).join("") + (rule ? yaml([rule]) : "");
  return text.replace(/^(?=.)/gm, "  ");
}

/** Lists of words stay on one line, and so does every string. */
function yaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(key, node) {
      node.flow = key === "value";
    },
    Scalar(_, node) {
      if (typeof node.value === "string" && oneLine(node.value) !== node.value) node.type = "QUOTE_DOUBLE";
    },
  });
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
  return printable(text).replace(/[\u2028\u2029]/g, (separator) => `\\u${separator.charCodeAt(0).toString(16)}`);
}

function quote(text: string): string {
  const line = oneLine(text);
  return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}… (cut)` : line;
}

/** A line break in a comment would let the rest of it count as policy. */
function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ");
}
