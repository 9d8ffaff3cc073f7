import { descriptionOf, objectOf } from "#guards/calls/json-schema.ts";
import type { DeclaredTool } from "./assemble.ts";
import { comment } from "./comment.ts";
import { type Style, TypeWriter } from "./type-text.ts";
import { isIdentifier, memberName, type Written } from "./written.ts";

export interface ToolSchemas {
  name: string;
  description: string;
  input: unknown;
  output?: unknown;
}

/** Declarations of named types, by name. */
export type NamedTypes = Map<string, string>;

/** The type of a root schema, and all that it needs declared. */
export interface RootType extends Written {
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

export function rootType(schema: unknown, style: Style): RootType {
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

export function toolLine(tool: ToolSchemas, input: RootType, output: RootType): DeclaredTool {
  const takesNothing = input.text === "object" && objectOf(tool.input).properties;
  const parameter = takesNothing ? "" : `a${input.needsField ? "" : "?"}:${input.text}`;
  const ending = comment(tool.description, new Set([...input.notes, ...output.notes]));
  return {
    name: tool.name,
    declaration: `${memberName(tool.name)}(${parameter}):Promise<${output.text}>${ending}`,
    types: [...new Set([...input.types.keys(), ...output.types.keys()])],
  };
}
