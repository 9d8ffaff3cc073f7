// JSON Schema to TypeScript, without the spaces that would cost tokens in every request.
import { descriptionOf, type Keywords, listOf, objectOf, referredTo, requiredOf } from "#guards/calls/json-schema.ts";
import { isFields } from "#guards/fields.ts";

/** Past these, a type is written more loosely. `schemas` counts over one root. */
const MOST = { depth: 24, schemas: 1000, names: 100, fields: 300, values: 200, letters: 200 };
const PRIMITIVES = ["string", "number", "boolean", "null"];
const ANNOTATIONS = ["$schema", "$comment", "title", "description", "default", "examples"];

export interface Style {
  /** The name under which a `$ref` is declared. Without one it is written in place. */
  name(reference: string): string | undefined;
  /** Declares every object open that its schema does not close. */
  open?: boolean;
}

/** Where a type stands. */
interface Position {
  /** Descriptions of fields, for the comment that ends the line. */
  notes: Set<string>;
  depth: number;
  /** The references that are being written in place. */
  within: readonly unknown[];
  /** No name may stand here: at the top of an alias it could be circular, and in an intersection of any width. */
  nameless?: boolean;
}

/** Writes the types of one root schema. What it cannot express becomes `unknown`. */
export class TypeWriter {
  /** The schemas that were referred to by name, and so must be declared. It grows while they are written. */
  readonly named = new Map<unknown, string>();
  readonly #root: unknown;
  readonly #style: Style;
  #written = 0;
  #mentions = 0;

  constructor(root: unknown, style: Style) {
    this.#root = root;
    this.#style = style;
  }

  root(notes: Set<string>): TypeText {
    return this.#write(this.#root, { notes, depth: 0, within: [] });
  }

  alias(schema: unknown, notes: Set<string>): string {
    return this.#write(schema, { notes, depth: 0, within: [schema], nameless: true }).text;
  }

  /** The members of the root, as `name?:type`. */
  members(notes: Set<string>): string[] {
    return this.#fields(objectOf(this.#root), { notes, depth: 0, within: [] }).texts;
  }

  #write(schema: unknown, outer: Position): TypeText {
    if (typeof schema === "boolean") return schema ? ANY : NEVER;
    if (!isFields(schema) || outer.depth > MOST.depth || ++this.#written > MOST.schemas) return UNKNOWN;
    if (Object.keys(schema).every((keyword) => ANNOTATIONS.includes(keyword))) return ANY;
    const type = valuesType(schema) ?? this.#combine(schema, { ...outer, depth: outer.depth + 1 });
    return schema.nullable === true ? union([type, { text: "null" }]) : type;
  }

  /** All that the schema's keywords ask for at once. */
  #combine(schema: Keywords, position: Position): TypeText {
    const reference = schema.$ref ?? schema.$dynamicRef;
    const kinds = kindsOf(schema);
    const alternatives = [listOf(schema.anyOf), listOf(schema.oneOf)].filter((choices) => choices.length > 0);
    const all = listOf(schema.allOf);
    const count = Number(reference !== undefined) + Math.min(kinds.length, 1) + alternatives.length + all.length;
    const inner = { ...position, nameless: position.nameless || count > 1 };

    const parts: TypeText[] = [];
    if (typeof reference === "string") parts.push(this.#refer(reference, inner));
    if (kinds.length > 0) parts.push(union(kinds.map((kind) => this.#kind(kind, schema, inner))));
    for (const part of all) parts.push(this.#write(part, inner));
    for (const choices of alternatives) parts.push(union(choices.map((choice) => this.#write(choice, inner))));
    const specific = parts.filter(({ text }) => text !== "object");
    return intersection(specific.some(({ text }) => text.includes("{")) ? specific : parts);
  }

  #refer(reference: string, position: Position): TypeText {
    const schema = referredTo(reference, this.#root);
    if (!isFields(schema)) return this.#write(schema, position);
    const name = position.nameless ? undefined : (this.named.get(schema) ?? this.#style.name(reference));
    if (name === undefined) {
      return position.within.includes(schema)
        ? UNKNOWN
        : this.#write(schema, { ...position, within: [...position.within, schema] });
    }
    if (!this.named.has(schema) && this.named.size >= MOST.names) return UNKNOWN;
    this.named.set(schema, name);
    this.#mentions++;
    return { text: name, needsField: requiredOf(schema).length > 0 };
  }

  #kind(kind: unknown, schema: Keywords, position: Position): TypeText {
    const inside = { ...position, nameless: false };
    if (kind === "object") return this.#object(schema, inside);
    if (kind === "array") return { text: this.#array(schema, inside) };
    if (kind === "integer") return { text: "number" };
    if (kind === "boolean") return { text: kind, width: 2 };
    return typeof kind === "string" && PRIMITIVES.includes(kind) ? { text: kind } : UNKNOWN;
  }

  #object(schema: Keywords, position: Position): TypeText {
    const { texts, whole } = this.#fields(schema, position);
    const others = [...Object.values(objectOf(schema.patternProperties)), schema.additionalProperties].filter(Boolean);
    if (texts.length > 0) {
      const open = !whole || others.length > 0 || (this.#style.open && schema.additionalProperties !== false);
      const text = `{${[...texts, ...(open ? ["[key:string]:any"] : [])].join(",")}}`;
      return { text, needsField: requiredOf(schema).length > 0 };
    }
    if (others.length === 0) return { text: "object" };
    const before = this.#mentions;
    const { text } = union(others.map((other) => this.#write(other, position)));
    // A type cannot refer to itself through `Record`.
    return { text: this.#mentions === before ? `Record<string,${text}>` : `{[key:string]:${text}}` };
  }

  #fields(schema: Keywords, position: Position): { texts: string[]; whole: boolean } {
    const fields = new Map(Object.entries(objectOf(schema.properties)));
    const required = new Set(requiredOf(schema));
    for (const name of required) if (!fields.has(name)) fields.set(name, true);
    const room = this.#written > MOST.schemas ? 0 : MOST.fields;
    const kept = [...fields].filter(([name]) => name.length <= MOST.letters).slice(0, room);
    const texts = kept.map(([name, field]) => {
      if (descriptionOf(field)) position.notes.add(`${name}: ${descriptionOf(field)}`);
      return `${memberName(name)}${required.has(name) ? "" : "?"}:${this.#write(field, position).text}`;
    });
    return { texts, whole: kept.length === fields.size };
  }

  #array({ items, prefixItems, additionalItems }: Keywords, position: Position): string {
    const leading = Array.isArray(items) ? items : listOf(prefixItems);
    const rest = Array.isArray(items) ? additionalItems : items;
    if (leading.length === 0) return arrayOf(this.#write(rest ?? true, position));
    if (leading.length > MOST.fields) return arrayOf(UNKNOWN);
    const members = leading.map((item) => this.#write(item, position).text);
    if (!rest) return `[${members.join(",")}]`;
    const before = this.#mentions;
    const further = this.#write(rest, position);
    // A type cannot refer to itself through the rest element of a tuple.
    return `[${members.join(",")},...${arrayOf(this.#mentions === before ? further : UNKNOWN)}]`;
  }
}

/** The kinds that it names or, failing that, implies. */
function kindsOf(schema: Keywords): unknown[] {
  if (schema.type !== undefined) return [...new Set([schema.type].flat())];
  const { properties, additionalProperties, patternProperties, items, prefixItems } = schema;
  if (properties || patternProperties || isFields(additionalProperties) || requiredOf(schema).length > 0) {
    return ["object"];
  }
  return items || prefixItems ? ["array"] : [];
}

function valuesType(schema: Keywords): TypeText | undefined {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (!Array.isArray(values)) return undefined;
  return union(values.map((value) => valueType(value, values.length <= MOST.values)));
}

function valueType(value: unknown, exact: boolean): TypeText {
  if (value === null || typeof value === "boolean") return { text: literal(value) };
  if (typeof value !== "string" && typeof value !== "number") return UNKNOWN;
  return { text: exact && String(value).length <= MOST.letters ? literal(value) : typeof value };
}

export interface TypeText {
  text: string;
  /** The loosest operator at its top, which decides where it needs parentheses. */
  operator?: "|" | "&";
  /** How many choices the compiler will make of it, when more than one. */
  width?: number;
  /** No empty object fits it. */
  needsField?: boolean;
}

const ANY: TypeText = { text: "any" };
const UNKNOWN: TypeText = { text: "unknown" };
const NEVER: TypeText = { text: "never" };

/** The compiler multiplies out an intersection of unions. Parts that would take it past this are left out. */
const WIDEST = 256;

const fitsAll = ({ text }: TypeText): boolean => text === ANY.text || text === UNKNOWN.text;

function union(given: readonly TypeText[]): TypeText {
  const choices = distinct(given);
  if (choices.length <= 1) return choices[0] ?? NEVER;
  return (
    choices.find(fitsAll) ?? {
      text: choices.map(({ text }) => text).join("|"),
      operator: "|",
      width: choices.reduce((sum, { width = 1 }) => sum + width, 0),
      needsField: choices.every(({ needsField }) => needsField),
    }
  );
}

function intersection(given: readonly TypeText[]): TypeText {
  const parts: TypeText[] = [];
  let width = 1;
  for (const part of distinct(given)) {
    const widened = width * (part.width ?? 1);
    if (fitsAll(part) || (parts.length > 0 && widened > WIDEST)) continue;
    parts.push(part);
    width = widened;
  }
  if (parts.length <= 1) return parts[0] ?? given[0] ?? UNKNOWN;
  const text = parts.map(({ text, operator }) => (operator === "|" ? `(${text})` : text)).join("&");
  return { text, operator: "&", width, needsField: parts.some(({ needsField }) => needsField) };
}

function arrayOf({ text, operator }: TypeText): string {
  return operator ? `(${text})[]` : `${text}[]`;
}

export function isIdentifier(name: string): boolean {
  return /^[A-Za-z_$][\w$]*$/.test(name);
}

export function memberName(name: string): string {
  // Unquoted, `new(...)` would declare a constructor.
  return isIdentifier(name) && name !== "new" ? name : literal(name);
}

function literal(value: string | number | boolean | null): string {
  // JSON leaves these two line ends unescaped.
  return JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
}

function distinct(all: readonly TypeText[]): TypeText[] {
  return [...new Map(all.map((one) => [one.text, one])).values()];
}
