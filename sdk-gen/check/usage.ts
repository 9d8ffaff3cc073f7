// What a program does that makes its inferred types unreliable. It is recorded by name and not by symbol, so a
// clash of names can hide a mistake but never invent one.
import { ts } from "ts-morph";
import { bare, calleeName, isNullish, keyName, lastName, member, runningNodes, uncast } from "./syntax.ts";

const { SyntaxKind } = ts;
const LOGICAL = [SyntaxKind.QuestionQuestionToken, SyntaxKind.BarBarToken, SyntaxKind.AmpersandAmpersandToken];
const INSERTING = ["push", "unshift", "splice", "fill"];
const EXTENDING = /^(Object|Reflect)\.(assign|set|defineProperty|defineProperties|setPrototypeOf)$/;
const PROBING = /^(Array\.isArray|Boolean|Object\.hasOwn|Reflect\.has|.*\.hasOwnProperty)$/;

export interface Usage {
  /** Variables that are given a new value. */
  reassigned: Set<string>;
  /** Fields that are put on some object. */
  added: Set<string>;
  /** Objects that get fields whose names only the run will tell. */
  extended: ts.Node[];
  /** Fields and variables whose presence is tested. */
  tested: Set<string>;
  /** Variables under `typeof`, and fields that are tested: either may be a global that is known to be missing. */
  probed: Set<string>;
  /** Functions that catch errors, and functions that are called where errors are caught. */
  catching: Set<string>;
  tried: Set<string>;
}

export function readUsage(nodes: ts.Node[]): Usage {
  const usage: Usage = {
    reassigned: new Set(),
    added: new Set(),
    extended: [],
    tested: new Set(),
    probed: new Set(),
    catching: new Set(),
    tried: new Set(),
  };
  for (const node of nodes) {
    noteWrites(node, usage);
    noteTests(node, usage);
    noteCatching(node, usage);
  }
  return usage;
}

/** Whether an error thrown at `node` looks to be caught on purpose. */
export function isCaught(node: ts.Node, usage: Usage): boolean {
  const catches = (inner: ts.Node) => {
    const { parent } = inner;
    if (!parent) return false;
    if (isTryBlock(inner) || usage.tried.has(functionName(inner) ?? "")) return true;
    if (!ts.isCallExpression(parent)) return false;
    if (parent.expression === inner) return handlesRejection(parent);
    return usage.catching.has(calleeName(parent)) || calleeName(parent) === "Promise.allSettled";
  };
  return ts.findAncestor(node, catches) !== undefined;
}

function noteWrites(node: ts.Node, usage: Usage): void {
  if (ts.isBinaryExpression(node) && isAssignment(node.operatorToken.kind)) {
    noteTarget(node.left, usage);
    if (!ts.isIdentifier(node.left)) noteKeys(node.right, usage);
  } else if (ts.isForOfStatement(node) || ts.isForInStatement(node)) {
    if (!ts.isVariableDeclarationList(node.initializer)) noteTarget(node.initializer, usage);
  } else if (ts.isDeleteExpression(node)) {
    noteTarget(node.expression, usage);
  } else if (ts.isCallExpression(node)) {
    if (INSERTING.includes(lastName(node.expression) ?? "")) {
      for (const argument of node.arguments) noteKeys(argument, usage);
    }
    if (EXTENDING.test(calleeName(node)) && node.arguments[0]) {
      usage.extended.push(uncast(node.arguments[0]));
      for (const argument of node.arguments.slice(1)) noteKeys(argument, usage);
    }
  }
}

function noteTarget(written: ts.Node, usage: Usage): void {
  const target = uncast(written);
  const field = member(target);
  if (field) usage.added.add(field.name);
  else if (ts.isIdentifier(target)) usage.reassigned.add(target.text);
  else if (ts.isElementAccessExpression(target)) usage.extended.push(uncast(target.expression));
  else ts.forEachChild(target, (part) => noteTarget(part, usage));
}

function noteKeys(written: ts.Node, usage: Usage): void {
  const value = uncast(written);
  if (ts.isStringLiteralLike(value)) usage.added.add(value.text);
  if (!ts.isObjectLiteralExpression(value)) return;
  for (const { name } of value.properties) usage.added.add(keyName(name) ?? "");
}

function noteTests(node: ts.Node, usage: Usage): void {
  for (const operand of testedOperands(node)) {
    const value = uncast(operand);
    const name = ts.isStringLiteralLike(value) ? value.text : lastName(value);
    if (name === undefined) continue;
    usage.tested.add(name);
    if (ts.isTypeOfExpression(node) || !ts.isIdentifier(value)) usage.probed.add(name);
  }
}

function testedOperands(node: ts.Node): readonly ts.Node[] {
  if (ts.isTypeOfExpression(node) || ts.isIfStatement(node) || ts.isWhileStatement(node)) return [node.expression];
  if (ts.isConditionalExpression(node)) return [node.condition];
  if (ts.isPrefixUnaryExpression(node)) return node.operator === SyntaxKind.ExclamationToken ? [node.operand] : [];
  if (ts.isOptionalChain(node) && "questionDotToken" in node && node.questionDotToken) return [node.expression];
  if (ts.isCallExpression(node)) return PROBING.test(calleeName(node)) ? node.arguments : [];
  if (!ts.isBinaryExpression(node)) return [];
  const { left, right, operatorToken } = node;
  if (LOGICAL.includes(operatorToken.kind) || isNullish(left) || isNullish(right)) return [left, right];
  return [SyntaxKind.InKeyword, SyntaxKind.InstanceOfKeyword].includes(operatorToken.kind) ? [left] : [];
}

function noteCatching(node: ts.Node, usage: Usage): void {
  if (isTryBlock(node)) {
    for (const call of runningNodes(node).filter(ts.isCallExpression)) usage.tried.add(calleeName(call));
    usage.tried.delete("");
  }
  if (isTryBlock(node) || (ts.isCallExpression(node) && handlesRejection(node))) {
    const owner = ts.findAncestor(node, (outer) => functionName(outer) !== undefined);
    const name = owner && functionName(owner);
    if (name) usage.catching.add(name);
  }
}

function isTryBlock(node: ts.Node): boolean {
  const { parent } = node;
  return parent !== undefined && ts.isTryStatement(parent) && parent.tryBlock === node && !!parent.catchClause;
}

function handlesRejection(call: ts.CallExpression): boolean {
  const method = member(bare(call.expression))?.name;
  return method === "catch" || (method === "then" && call.arguments.length > 1);
}

function functionName(node: ts.Node): string | undefined {
  if (ts.isFunctionDeclaration(node)) return node.name?.text;
  return ts.isFunctionLike(node) && ts.isVariableDeclaration(node.parent) ? keyName(node.parent.name) : undefined;
}

function isAssignment(kind: ts.SyntaxKind): boolean {
  return kind >= SyntaxKind.FirstAssignment && kind <= SyntaxKind.LastAssignment;
}
