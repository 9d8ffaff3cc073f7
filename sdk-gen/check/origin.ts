// TypeScript's guess at a loose variable may be wrong. A type is sure only if its value can be followed back to a tool.
import { ts } from "ts-morph";
import { type CheckedProgram, calledTool, fixedDeclaration } from "./program.ts";
import { bare, calleeName, hasModifier, isCallback, member, returnedValues } from "./syntax.ts";

/** Methods whose result is made by their callback, and methods that mix in values from elsewhere. */
const MAPPING = ["map", "flatMap", "then"];
const MIXING = ["reduce", "reduceRight", "concat", "catch", "fill", "with", "toSpliced"];
/** Methods whose callback's first parameter is an item of the owner. */
const VISITING = /^(then|map|flatMap|forEach|filter|find\w*|some|every|sort|toSorted)$/;
const GATHERING = ["Promise.all", "Promise.allSettled"];

/** `path` holds the nodes on the way here, which ends a recursion. */
export function isFromTool(written: ts.Node, checked: CheckedProgram, path: ts.Node[] = []): boolean {
  const node = bare(written);
  if (path.includes(node)) return false;
  const follow = (source: ts.Node) => isFromTool(source, checked, [...path, node]);
  const sources = sourcesOf(node, checked);
  if (sources === "tool") return true;
  return sources.length > 0 && sources.every(follow);
}

/** Whether `written` is surely a promise: one that a tool or an async function gave. */
export function isPromise(written: ts.Node, checked: CheckedProgram): boolean {
  const node = bare(written);
  if (checked.checker.getTypeAtLocation(node).getSymbol()?.name !== "Promise") return false;
  if (isFromTool(node, checked)) return true;
  const declaration = fixedDeclaration(node, checked);
  const value = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : node;
  const callee = value && ts.isCallExpression(value) ? localFunction(value.expression, checked) : undefined;
  return callee !== undefined && hasModifier(callee, ts.SyntaxKind.AsyncKeyword);
}

/** What a value, or the value of a declaration, is taken from. Empty if that is unknown. */
function sourcesOf(node: ts.Node, checked: CheckedProgram): readonly ts.Node[] | "tool" {
  if (ts.isAwaitExpression(node) || ts.isSpreadElement(node) || ts.isElementAccessExpression(node)) {
    return [node.expression];
  }
  if (ts.isPropertyAccessExpression(node)) return checked.usage.added.has(node.name.text) ? [] : [node.expression];
  if (ts.isArrayLiteralExpression(node)) return node.elements;
  if (ts.isCallExpression(node)) return calledTool(node, checked) ? "tool" : callSources(node, checked);
  if (ts.isBindingElement(node)) return node.initializer || node.dotDotDotToken ? [] : [node.parent.parent];
  if (ts.isParameter(node)) return node.type || node.initializer ? [] : parameterSources(node);
  if (ts.isVariableDeclaration(node)) {
    if (node.type) return [];
    const loop = node.parent.parent;
    if (ts.isForOfStatement(loop)) return [loop.expression];
    return node.initializer ? [node.initializer] : [];
  }
  const declaration = fixedDeclaration(node, checked);
  return declaration ? [declaration] : [];
}

function callSources(call: ts.CallExpression, checked: CheckedProgram): readonly ts.Node[] {
  if (call.typeArguments) return [];
  if (GATHERING.includes(calleeName(call))) return call.arguments;
  const method = member(call.expression);
  if (method && !MAPPING.includes(method.name)) return MIXING.includes(method.name) ? [] : [method.owner];
  if (method && call.arguments.length !== 1) return [];
  const maker = localFunction((method && call.arguments[0]) ?? call.expression, checked);
  return maker && !maker.type ? returnedValues(maker) : [];
}

function parameterSources(parameter: ts.ParameterDeclaration): ts.Node[] {
  const callback = parameter.parent;
  const call = callback.parent;
  if (!ts.isCallExpression(call) || call.arguments[0] !== (callback as ts.Node)) return [];
  const method = member(call.expression);
  if (!method) return [];
  const position = callback.parameters.indexOf(parameter);
  const isItem = position === 0 ? VISITING.test(method.name) : position === 1 && /^(reduce|sort)$/.test(method.name);
  return isItem ? [method.owner] : [];
}

function localFunction(written: ts.Node, checked: CheckedProgram) {
  const node = bare(written);
  if (isCallback(node)) return node;
  const declaration = fixedDeclaration(node, checked);
  if (!declaration || ts.isFunctionDeclaration(declaration)) return declaration;
  const value = ts.isVariableDeclaration(declaration) && !declaration.type ? declaration.initializer : undefined;
  return value && isCallback(value) ? value : undefined;
}
