// Finds the function that a program defines as its work but never calls.
import type { AnyNode, Function as FunctionNode, Program } from "acorn";
import { SDK_GLOBALS } from "./modules.ts";
import { children, unwrapped, variableName, walk } from "./syntax.ts";

type Functions = Map<string, FunctionNode>;

export function isFunction(node: AnyNode): node is AnyNode & FunctionNode {
  return "params" in node;
}

export function topFunctions(tree: Program): Functions {
  const functions: Functions = new Map();
  for (const statement of tree.body) {
    if (statement.type === "FunctionDeclaration") functions.set(statement.id.name, statement);
    if (statement.type !== "VariableDeclaration") continue;
    for (const { id, init } of statement.declarations) {
      const value = init && unwrapped(init);
      if (id.type === "Identifier" && value && isFunction(value)) functions.set(id.name, value);
    }
  }
  return functions;
}

/** The functions that nothing names, apart from their own declarations and bodies, and the node `ignored`. */
export function uncalled(tree: Program, functions: Functions, ignored?: AnyNode): Functions {
  const left = new Map(functions);
  if (left.size === 0) return left;
  walk(tree, (node, parent) => {
    const name = variableName(node, parent) ?? "";
    const own = left.get(name);
    if (!own || node === ignored || (parent && "id" in parent && parent.id === node)) return;
    if (node.start < own.start || node.end > own.end) left.delete(name);
  });
  return left;
}

/** Of the uncalled functions, the one to call: a `main`, or the only likely one where the top level does nothing. */
export function entryName(tree: Program, candidates: Functions): string | undefined {
  if (candidates.has("main")) return "main";
  if (!onlyDeclares(tree) || doesWork(tree)) return undefined;
  const callable = [...candidates].filter(([, node]) => !node.generator && node.params.every(canBeGiven));
  const likely = callable.length > 1 ? callable.filter(([, node]) => node.async) : callable;
  return likely.length === 1 ? likely[0]?.[0] : likely.find(([name]) => name === "run")?.[0];
}

export function onlyDeclares(tree: Program): boolean {
  return tree.body.every(({ type }) => type.endsWith("Declaration") || type === "EmptyStatement");
}

function doesWork(node: AnyNode): boolean {
  if (isFunction(node)) return false;
  if (node.type === "AwaitExpression") return true;
  if (node.type === "CallExpression" && node.callee.type === "MemberExpression") {
    if (variableName(node.callee.object, node.callee) === "tools") return true;
  }
  return children(node).some(doesWork);
}

function canBeGiven(parameter: AnyNode): boolean {
  return ["AssignmentPattern", "RestElement"].includes(parameter.type) || argumentFor(parameter) !== "undefined";
}

/** The parentheses that call a function, giving it the parts of the SDK that its parameters name. */
export function callText({ params }: FunctionNode): string {
  return `(${params.map(argumentFor).join(",")})`;
}

function argumentFor(parameter: AnyNode): string {
  if (parameter.type === "Identifier" && SDK_GLOBALS.includes(parameter.name)) return parameter.name;
  if (parameter.type !== "ObjectPattern") return "undefined";
  const keys = parameter.properties.map((field) => ("key" in field && "name" in field.key ? field.key.name : ""));
  const known = keys.filter((key) => SDK_GLOBALS.includes(key));
  return known.length > 0 ? `{${known.join(",")}}` : "undefined";
}
