// The validator reports a mistake in a schema only when a value reaches it. These checks find such mistakes up front.
import {
  dereference,
  type Schema,
  type SchemaDraft,
  schemaArrayKeyword,
  schemaKeyword,
  schemaMapKeyword,
  Validator,
} from "@cfworker/json-schema";

const TYPES = ["null", "boolean", "object", "array", "number", "integer", "string"];

const isObject = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const SHAPES: { keywords: string[]; what: string; fits(value: unknown): boolean }[] = [
  {
    keywords: ["type"],
    what: `among ${TYPES.join(", ")}`,
    fits: (value) => [value].flat().every((type) => TYPES.some((known) => known === type)),
  },
  { keywords: ["required", "enum", "allOf", "anyOf", "oneOf", "prefixItems"], what: "an array", fits: Array.isArray },
  { keywords: Object.keys(schemaMapKeyword), what: "an object", fits: isObject },
  { keywords: ["$ref", "pattern", "format"], what: "a string", fits: (value) => typeof value === "string" },
  {
    keywords: ["minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems"],
    what: "a number",
    fits: (value) => typeof value === "number",
  },
];

export function validatorFor(given: unknown): Validator {
  const schema = structuredClone(given);
  const all = subschemas(schema, "#");
  for (const one of all) adapt(one);
  const root = isObject(schema) ? schema : schema === true;
  const known = dereference(root);
  const lost = all.find(({ __absolute_ref__: target }) => target !== undefined && known[target] === undefined);
  if (lost) throw new Error(`the $ref "${lost.$ref}" names nothing in this schema`);
  return new Validator(root, draftOf(root), false);
}

/** The schema and all those within it. Throws at the first that is malformed. */
function subschemas(schema: unknown, place: string): Schema[] {
  if (typeof schema === "boolean") return [];
  if (!isObject(schema)) throw new Error(`${place} must be an object or a boolean`);
  for (const { keywords, what, fits } of SHAPES) {
    const wrong = keywords.find((keyword) => keyword in schema && !fits(schema[keyword]));
    if (wrong) throw new Error(`${place}/${wrong} must be ${what}`);
  }
  const inner = Object.entries(schema).flatMap(([keyword, value]) => {
    const holdsMany = Object.hasOwn(Array.isArray(value) ? schemaArrayKeyword : schemaMapKeyword, keyword);
    if (holdsMany) return Object.entries(value).flatMap(([key, one]) => subschemas(one, `${place}/${keyword}/${key}`));
    return Object.hasOwn(schemaKeyword, keyword) ? subschemas(value, `${place}/${keyword}`) : [];
  });
  return [schema, ...inner];
}

/** Rewrites what the validator would reject or ignore. */
function adapt(schema: Schema): void {
  if (schema.pattern) schema.pattern = unicodePattern(schema.pattern);
  if (schema.patternProperties) {
    const entries = Object.entries(schema.patternProperties);
    schema.patternProperties = Object.fromEntries(entries.map(([pattern, one]) => [unicodePattern(pattern), one]));
  }
  // Within one schema resource, dynamic references are plain ones.
  if (schema.$dynamicAnchor) schema.$anchor ??= schema.$dynamicAnchor;
  if (schema.$dynamicRef) schema.$ref ??= schema.$dynamicRef;
}

/** Patterns are compiled in Unicode mode, which forbids the `\_` and `[\w-.]` that many schemas have. */
function unicodePattern(pattern: string): string {
  const strict = pattern.replace(/\\([wds]-|.)/gi, (whole, escaped: string) => {
    if (escaped.length === 2) return `\\${escaped[0]}\\x2d`;
    return /[-_ !"#%&',:;<=>@`~]/.test(escaped) ? `\\x${escaped.charCodeAt(0).toString(16)}` : whole;
  });
  try {
    RegExp(strict, "u");
    return strict;
  } catch {
    throw new Error(`the pattern ${pattern} is not a regular expression`);
  }
}

function draftOf(schema: Schema | boolean): SchemaDraft {
  const named = isObject(schema) ? String(schema.$schema) : "";
  if (named.includes("draft-04")) return "4";
  if (/draft-0[67]/.test(named)) return "7";
  return named.includes("2019-09") ? "2019-09" : "2020-12";
}
