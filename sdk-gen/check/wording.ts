import { ts } from "ts-morph";
import { editDistance, nearest } from "#guards/nearest.ts";

const LONGEST_QUOTE = 60;

export function quote(node: ts.Node): string {
  const text = node.getText().replace(/\s+/g, " ");
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
}

/** An object type, as `{ path, limit? }`. */
export function fieldList(type: ts.Type): string {
  const names = type.getProperties().map((field) => (isOptional(field) ? `${field.name}?` : field.name));
  return `{ ${names.join(", ")} }`;
}

export function isOptional(field: ts.Symbol): boolean {
  return (field.flags & ts.SymbolFlags.Optional) !== 0;
}

/** A sentence that offers the field of `type` nearest to `name`, or nothing. */
export function nearestField(name: string, type: ts.Type): string {
  const names = type.getApparentProperties().map((field) => field.name);
  const near = nearest(name, names);
  // Short names are all near each other: file is no misspelling of line.
  const isClose = near !== undefined && editDistance(name, near) <= name.length / 3;
  return isClose ? ` Did you mean ${near}?` : "";
}

export function missingAwait(promise: ts.Node): string {
  return `${quote(promise)} is a promise: await is missing. Write (await ${quote(promise)}).`;
}
