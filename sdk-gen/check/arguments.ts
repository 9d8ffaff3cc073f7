// Mistakes in what a tool is given. It judges values as they are written, since their inferred types are widened.
import { ts } from "ts-morph";
import { toolName } from "./compiler.ts";
import { isFromTool, isPromise } from "./origin.ts";
import { type CheckedProgram, calledTool, fixedDeclaration, type Mistake } from "./program.ts";
import { bare, isCallback, isNullish, keyName, member, returnedValues } from "./syntax.ts";
import { fieldList, isOptional, missingAwait, nearestField, quote } from "./wording.ts";

type Kind = "a string" | "a number" | "a boolean" | "an array" | "an object";

/** Where a value goes. `path` is empty for the argument itself. */
interface Slot {
  type: ts.Type;
  path: string;
}

interface Fault {
  at: ts.Node;
  text: string;
}

export function argumentMistakes(node: ts.Node, checked: CheckedProgram): Mistake[] {
  if (!ts.isCallExpression(node)) return [];
  const tool = calledTool(node, checked);
  const parameter = tool?.parameters[0];
  if (!tool || !parameter) return [];
  const type = checked.checker.getTypeAtLocation(parameter);
  const given = node.arguments[0];
  const faults = given ? valueFaults(given, { type, path: "" }, checked) : [];
  if (!given && !parameter.questionToken) faults.push({ at: node, text: `it needs ${describe(type, checked)}.` });
  return faults.map(({ at, text }) => ({ at, message: `tools.${toolName(tool)}: ${text}`, throws: true }));
}

function valueFaults(written: ts.Node, slot: Slot, checked: CheckedProgram): Fault[] {
  if (isPromise(written, checked)) return [{ at: written, text: missingAwait(written) }];
  const value = definition(written, checked);
  const kind = kindOfValue(value, checked);
  const choices = slot.type.isUnion() ? slot.type.types : [slot.type];
  if (!kind || choices.some((choice) => !kindOfType(choice, checked))) return [];
  const fitting = choices.filter((choice) => kindOfType(choice, checked) === kind && admits(choice, value));
  if (fitting.length === 0) {
    const given = ts.isStringLiteralLike(value) ? quote(value) : kind;
    const text = `${slot.path || "its argument"} must be ${describe(slot.type, checked)}, not ${given}.`;
    return [{ at: written, text }];
  }
  const attempts = fitting.map((type) => innerFaults(value, { ...slot, type }, checked));
  return attempts.reduce((fewest, faults) => (faults.length < fewest.length ? faults : fewest));
}

function innerFaults(value: ts.Node, slot: Slot, checked: CheckedProgram): Fault[] {
  if (ts.isObjectLiteralExpression(value)) return objectFaults(value, slot, checked);
  const type = checked.checker.isArrayType(slot.type) ? slot.type.getNumberIndexType() : undefined;
  if (!type) return [];
  const items = ts.isArrayLiteralExpression(value) ? value.elements : mappedItems(value, checked);
  return items.flatMap((item) => valueFaults(item, { type, path: `${slot.path}[]` }, checked));
}

function objectFaults(object: ts.ObjectLiteralExpression, { type, path }: Slot, checked: CheckedProgram): Fault[] {
  const fields = type.getProperties();
  if (fields.length === 0) return [];
  const names = object.properties.map((property) => keyName(property.name));
  const lastUnnamed = names.lastIndexOf(undefined);
  const missing = fields.filter((field) => lastUnnamed < 0 && !isOptional(field) && !names.includes(field.name));
  const takes = `${path || "It"} takes ${fieldList(type)}.`;
  const faults: Fault[] = [];
  const isOpen = type.getStringIndexType() !== undefined;
  let hasUnknownField = false;
  for (const [index, property] of object.properties.entries()) {
    const name = names[index];
    const value = ts.isPropertyAssignment(property) ? property.initializer : property.name;
    if (name === undefined || !value || isNullish(value)) continue;
    const field = type.getProperty(name);
    if (field && index > lastUnnamed) {
      const slot = { type: checked.checker.getTypeOfSymbol(field), path: path ? `${path}.${name}` : name };
      faults.push(...valueFaults(value, slot, checked));
    }
    // Only the argument itself is sure to refuse a spare field; a nested object may drop it.
    if (!field && !isOpen && (path === "" || missing.length > 0)) {
      hasUnknownField = true;
      faults.push({ at: property, text: `there is no field ${name}.${nearestField(name, type)} ${takes}` });
    }
  }
  if (missing.length > 0 && !hasUnknownField) {
    faults.push({ at: object, text: `${missing.map((field) => field.name).join(" and ")} must be given. ${takes}` });
  }
  return faults;
}

/** The literal that a variable stands for, if nothing can have changed it. Otherwise the expression itself. */
function definition(written: ts.Node, checked: CheckedProgram): ts.Node {
  const node = bare(written);
  const declaration = fixedDeclaration(node, checked);
  if (!declaration || !ts.isVariableDeclaration(declaration) || !declaration.initializer) return node;
  if (declaration.type) return node;
  const value = bare(declaration.initializer);
  if (ts.isStringLiteralLike(value) || ts.isNumericLiteral(value)) return value;
  if (!ts.isObjectLiteralExpression(value) && !ts.isArrayLiteralExpression(value)) return node;
  const isMention = (other: ts.Node) =>
    ts.isIdentifier(other) && other.text === keyName(node) && !isKey(other) && other.parent !== declaration;
  return checked.nodes.filter(isMention).length === 1 ? value : node;
}

function isKey(name: ts.Identifier): boolean {
  return ts.isPropertyAssignment(name.parent) && name.parent.name === name;
}

/** What the callback returns, for `list.map(callback)`. */
function mappedItems(value: ts.Node, { checker }: CheckedProgram): ts.Node[] {
  if (!ts.isCallExpression(value) || member(value.expression)?.name !== "map") return [];
  const callback = value.arguments[0];
  if (!callback || !isCallback(callback) || !checker.isArrayType(checker.getTypeAtLocation(value))) return [];
  return returnedValues(callback);
}

function kindOfValue(value: ts.Node, checked: CheckedProgram): Kind | undefined {
  if (ts.isObjectLiteralExpression(value)) {
    return value.properties.some(({ name }) => keyName(name) === "toJSON") ? undefined : "an object";
  }
  if (ts.isArrayLiteralExpression(value) || mappedItems(value, checked).length > 0) return "an array";
  if (ts.isStringLiteralLike(value) || ts.isTemplateExpression(value)) return "a string";
  if (ts.isNumericLiteral(value)) return "a number";
  if (value.kind === ts.SyntaxKind.TrueKeyword || value.kind === ts.SyntaxKind.FalseKeyword) return "a boolean";
  if (ts.isSpreadElement(value) || !isFromTool(value, checked)) return undefined;
  return kindOfType(checked.checker.getTypeAtLocation(value), checked);
}

function kindOfType(type: ts.Type, { checker }: CheckedProgram): Kind | undefined {
  if (type.flags & ts.TypeFlags.StringLike) return "a string";
  if (type.flags & ts.TypeFlags.NumberLike) return "a number";
  if (type.flags & ts.TypeFlags.BooleanLike) return "a boolean";
  if (!(type.flags & ts.TypeFlags.Object)) return undefined;
  return checker.isArrayLikeType(type) ? "an array" : "an object";
}

function admits(type: ts.Type, value: ts.Node): boolean {
  return !type.isStringLiteral() || !ts.isStringLiteralLike(value) || type.value === value.text;
}

function describe(type: ts.Type, checked: CheckedProgram): string {
  const kind = kindOfType(type, checked);
  if (kind === "an object" && type.getProperties().length > 0) return `an object, ${fieldList(type)}`;
  if (kind && kind !== "an array" && !type.isLiteral()) return kind;
  return checked.checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation);
}
