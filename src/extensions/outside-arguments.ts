// Validates an MCP or plugin tool's arguments against its JSON Schema.
import type { OutputUnit, Validator } from "@cfworker/json-schema";
import { validatorFor } from "#agent/context/schema-check.ts";
import { objectOf, requiredOf } from "#guards/calls/json-schema.ts";
import { isFields } from "#guards/fields.ts";
import { oneLine } from "#sdk-gen/comment.ts";

const MOST_FAULTS = 4;
const LONGEST = { fault: 300, signature: 600 };
/** These only say that something further in is wrong. */
const SUMMARIES = ["properties", "additionalProperties", "items", "prefixItems", "allOf", "$ref"];

/** The function it gives throws an error that names the wrong field. A schema that cannot be used refuses nothing. */
export function argumentReader(tool: string, schema: unknown): (given: unknown) => unknown {
  let faultsOf: ((args: unknown) => OutputUnit[]) | undefined;
  return (given) => {
    faultsOf ??= faultFinder(schema);
    const args = given ?? {};
    const first = faultsOf(args);
    if (first.length === 0) return args;
    const mended = withoutRefusedNulls(args, first);
    const faults = faultsOf(mended);
    if (faults.length === 0) return mended;
    throw new Error(`Wrong arguments for ${tool}: ${describe(faults)}.${signature(schema)}`);
  };
}

function faultFinder(schema: unknown): (args: unknown) => OutputUnit[] {
  let validator: Validator;
  try {
    validator = validatorFor(JSON.parse(JSON.stringify(schema), modernised));
  } catch {
    return () => [];
  }
  return (args) => {
    try {
      return validator.validate(args).errors;
    } catch {
      return [];
    }
  };
}

/** A format is only a hint, and the validator knows neither OpenAPI's `nullable` nor draft 4's exclusive bounds. */
function modernised(key: string, value: unknown): unknown {
  if (key === "format" && typeof value === "string") return undefined;
  if (/^exclusiveM(in|ax)imum$/.test(key) && typeof value === "boolean") return undefined;
  if (!isFields(value) || value.nullable !== true) return value;
  return { anyOf: [{ ...value, nullable: undefined }, { type: "null" }] };
}

/** Models write `limit: null` for "no limit". */
function withoutRefusedNulls(args: unknown, faults: readonly OutputUnit[]): unknown {
  if (!isFields(args)) return args;
  const faulty = new Set(faults.map(placeOf));
  return Object.fromEntries(Object.entries(args).filter(([name, value]) => value !== null || !faulty.has(name)));
}

function placeOf({ instanceLocation }: OutputUnit): string {
  return decodeURI(instanceLocation.slice(2)).replaceAll("/", ".").replaceAll("~1", "/").replaceAll("~0", "~");
}

function describe(faults: readonly OutputUnit[]): string {
  const specific = faults.filter(({ keyword }) => !SUMMARIES.includes(keyword));
  const lines = [...Map.groupBy(specific.length > 0 ? specific : faults, placeOf)].map(([place, [first]]) => {
    const message = first?.keyword === "false" ? "it is not allowed" : (first?.error ?? "");
    return oneLine(`${place && `${place}: `}${message.replace(/\.$/, "")}`, LONGEST.fault);
  });
  const more = lines.length > MOST_FAULTS ? [`and ${lines.length - MOST_FAULTS} more`] : [];
  return [...lines.slice(0, MOST_FAULTS), ...more].join("; ");
}

function signature(schema: unknown): string {
  const required = requiredOf(schema);
  const names = Object.keys(objectOf(objectOf(schema).properties));
  const fields = names.map((name) => (required.includes(name) ? name : `${name}?`)).join(", ");
  return fields ? ` It takes one object, { ${oneLine(fields, LONGEST.signature)} }.` : "";
}
