// Mistakes in the use of a result: a field that it does not have, and a missing `await`.
import { ts } from "ts-morph";
import { isFromTool, isPromise } from "./origin.ts";
import type { CheckedProgram, Mistake } from "./program.ts";
import { calleeName, keyName, member } from "./syntax.ts";
import { fieldList, missingAwait, nearestField, quote } from "./wording.ts";

/** Calls that make nothing useful of a promise. */
const NEEDS_VALUE = /^(JSON\.(parse|stringify)|Object\.(keys|values|entries)|Array\.from|Promise\.all)$/;

interface Read {
  at: ts.Node;
  /** An expression, or the declaration that destructures it. */
  owner: ts.Node;
  name: string;
  throws: boolean;
}

export function resultMistakes(node: ts.Node, checked: CheckedProgram): Mistake[] {
  const read = readAt(node, checked);
  const message = read && readFault(read, checked);
  if (read && message) return [{ at: read.at, message, throws: read.throws }];
  return neededValues(node)
    .filter((value) => isPromise(value, checked))
    .map((value) => ({ at: value, message: missingAwait(value), throws: false }));
}

function readAt(node: ts.Node, { usage }: CheckedProgram): Read | undefined {
  const field = member(node);
  if (field) {
    const isUsed = ts.isCallExpression(node.parent) ? node.parent.expression === node : !!member(node.parent);
    return { ...field, at: ts.isPropertyAccessExpression(node) ? node.name : node, throws: isUsed };
  }
  if (!ts.isBindingElement(node) || !ts.isObjectBindingPattern(node.parent)) return undefined;
  const name = keyName(node.propertyName ?? node.name);
  const isSpare = node.initializer || node.dotDotDotToken || usage.tested.has(keyName(node.name) ?? "");
  if (name === undefined || isSpare) return undefined;
  const declaration = node.parent.parent;
  const value = ts.isVariableDeclaration(declaration) && !declaration.type ? declaration.initializer : undefined;
  return { at: node, owner: value ?? declaration, name, throws: false };
}

function readFault({ at, owner, name }: Read, checked: CheckedProgram): string | undefined {
  const { checker, usage } = checked;
  if (usage.added.has(name) || /^(__|\d)/.test(name)) return undefined;
  const isExpression = ts.isExpression(owner);
  const type = checker.getTypeAtLocation(isExpression ? owner : at.parent);
  if (mayHave(type, name, checker)) return undefined;
  if (isExpression && isPromise(owner, checked)) return missingAwait(owner);
  if (usage.tested.has(name) || !isFromTool(owner, checked)) return undefined;
  const shape = describe(type, checked);
  if (!shape || isExtended(type, checked)) return undefined;
  const label = isExpression ? quote(owner) : "The value";
  return `${label} has no field ${name}: it is ${shape}.${nearestField(name, type)}`;
}

function mayHave(type: ts.Type, name: string, checker: ts.TypeChecker): boolean {
  if (type.isUnion()) return type.types.some((choice) => mayHave(choice, name, checker));
  if (type.flags & ts.TypeFlags.Any) return true;
  const apparent = checker.getApparentType(type);
  return checker.getPropertyOfType(apparent, name) !== undefined || apparent.getStringIndexType() !== undefined;
}

function isExtended(type: ts.Type, { usage, checker }: CheckedProgram): boolean {
  return usage.extended.some((target) => checker.getTypeAtLocation(target) === type);
}

/** Nothing for a type whose fields are not all known. */
function describe(type: ts.Type, checked: CheckedProgram): string | undefined {
  const { checker } = checked;
  if (type.flags & ts.TypeFlags.StringLike) return "a string, so use it as it is";
  if (type.flags & ts.TypeFlags.NumberLike) return "a number";
  if (type.flags & ts.TypeFlags.BooleanLike) return "a boolean";
  if (type.flags & ts.TypeFlags.Void) return "nothing, since the tool only succeeds or throws";
  if (type.getSymbol()?.name === "Promise") return "a promise, so await it first";
  const item = checker.isArrayType(type) ? type.getNumberIndexType() : undefined;
  if (item?.getSymbol()?.name === "Promise") return "an array of promises, so use await Promise.all(…)";
  if (item) return `itself an array of ${isSdkObject(item, checked) ? fieldList(item) : checker.typeToString(item)}`;
  return isSdkObject(type, checked) ? fieldList(type) : undefined;
}

function isSdkObject(type: ts.Type, { sdk }: CheckedProgram): boolean {
  return type.getSymbol()?.declarations?.[0]?.getSourceFile() === sdk && type.getProperties().length > 0;
}

/** The operands of `node` for which a promise cannot stand. */
function neededValues(node: ts.Node): readonly ts.Node[] {
  if (ts.isForOfStatement(node) || ts.isSpreadElement(node) || ts.isSpreadAssignment(node)) return [node.expression];
  if (ts.isTemplateExpression(node) && !ts.isTaggedTemplateExpression(node.parent)) {
    return node.templateSpans.map((span) => span.expression);
  }
  if (ts.isElementAccessExpression(node) && ts.isNumericLiteral(node.argumentExpression)) return [node.expression];
  if (ts.isVariableDeclaration(node) && ts.isArrayBindingPattern(node.name) && node.initializer) {
    return [node.initializer];
  }
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken) {
    // A sum is never a promise, and typing each link of a long chain is slow.
    return [node.left, node.right].filter((operand) => !ts.isBinaryExpression(operand));
  }
  return ts.isCallExpression(node) && NEEDS_VALUE.test(calleeName(node)) ? node.arguments.slice(0, 1) : [];
}
