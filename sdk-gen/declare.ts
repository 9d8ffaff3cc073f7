// Declarations of tools. It also runs in the product, for outside tools, so it loads neither zod nor ts-morph.
import { descriptionOf, objectOf } from "#guards/calls/json-schema.ts";
import type { DeclaredTool, Sdk } from "./assemble.ts";
import { comment } from "./comment.ts";
import { isIdentifier, memberName, type Style, type TypeText, TypeWriter } from "./type-text.ts";

export interface ToolSchemas {
  name: string;
  description: string;
  input: unknown;
  output?: unknown;
}

/** Declarations of named types, by name. */
type NamedTypes = Map<string, string>;

/** The type of a root schema, and all that it needs declared. */
interface RootType extends TypeText {
  types: NamedTypes;
  notes: Set<string>;
}

/** A definition with a type's name keeps it. */
const OWN_NAMES: Style = {
  name(reference) {
    const name = reference.slice(reference.lastIndexOf("/") + 1);
    return isIdentifier(name) && /^[A-Z]/.test(name) ? name : undefined;
  },
};

/** Declares one built-in tool, and gives the declarations of the named types it needs. */
export function declareTool(tool: ToolSchemas): { tool: DeclaredTool; types: NamedTypes } {
  const input = rootType(tool.input, OWN_NAMES);
  const output = rootType(tool.output ?? true, OWN_NAMES);
  return {
    tool: toolLine(tool, input, tool.output ? output : { ...output, text: "void" }),
    types: new Map([...input.types, ...output.types]),
  };
}

export function declareErrorClass(name: string, schema: unknown): string {
  const notes = new Set<string>();
  const fields = new TypeWriter(schema, OWN_NAMES).members(notes).join(";");
  return `declare class ${name} extends Error{${fields}}${comment(descriptionOf(schema), notes)}`;
}

export function declareConstant(name: string, schema: unknown): string {
  const { text, notes } = rootType(schema, OWN_NAMES);
  return `declare const ${name}:${text}${comment(descriptionOf(schema), notes)}`;
}

function rootType(schema: unknown, style: Style): RootType {
  const writer = new TypeWriter(schema, style);
  const notes = new Set<string>();
  const written = writer.root(notes);
  const types: NamedTypes = new Map();
  for (const [definition, name] of writer.named) {
    const ownNotes = new Set<string>();
    const text = writer.alias(definition, ownNotes);
    types.set(name, `type ${name}=${text}${comment(descriptionOf(definition), ownNotes)}`);
  }
  return { ...written, types, notes };
}

function toolLine(tool: ToolSchemas, input: RootType, output: RootType): DeclaredTool {
  const takesNothing = input.text === "object" && objectOf(tool.input).properties;
  const parameter = takesNothing ? "" : `a${input.needsField ? "" : "?"}:${input.text}`;
  const ending = comment(tool.description, new Set([...input.notes, ...output.notes]));
  return {
    name: tool.name,
    declaration: `${memberName(tool.name)}(${parameter}):Promise<${output.text}>${ending}`,
    types: [...new Set([...input.types.keys(), ...output.types.keys()])],
  };
}

const LONGEST_NAME = 40;

/**
 * Declares every tool, whatever its schemas hold. The tools' names must differ.
 * With `open`, arguments may have any field that the schema does not forbid: true to it, but longer.
 */
export function declareOutside(tools: readonly ToolSchemas[], open = false): Sdk {
  const types: NamedTypes = new Map();
  const declared = tools.map((tool) =>
    toolLine(tool, sharingTypes(tool.input, types, open), sharingTypes(tool.output ?? true, types, false)),
  );
  return { globals: [], types: Object.fromEntries(types), tools: declared };
}

/** Equal types of one name are declared once. If one differs from an earlier type of its name, all of this schema's get a suffix. */
function sharingTypes(schema: unknown, shared: NamedTypes, open: boolean): RootType {
  const plain = rootType(schema, { name: namer(""), open });
  const clashes = [...plain.types].some(([name, text]) => (shared.get(name) ?? text) !== text);
  const root = clashes ? rootType(schema, { name: namer(`_${shared.size}`), open }) : plain;
  for (const [name, text] of root.types) shared.set(name, text);
  return root;
}

/** The `$` keeps these names apart from those of the language and of the built-in tools. */
function namer(mark: string): Style["name"] {
  const taken = new Set<string>();
  return (reference) => {
    const words = reference.slice(reference.lastIndexOf("/") + 1).match(/[A-Za-z\d]+/g) ?? ["Root"];
    const capitalised = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1));
    const stem = capitalised.join("").slice(0, LONGEST_NAME);
    const name = taken.has(stem) ? `${stem}$${taken.size}` : stem;
    taken.add(name);
    return `$${name}${mark}`;
  };
}
