// Makes a program return what its author meant as its result.
import type { AnyNode, ExpressionStatement, Function as FunctionNode, Program } from "acorn";
import { SDK_GLOBALS } from "./modules.ts";
import type { Script } from "./script.ts";
import { children, type Edit, parseScript, unwrapped, variableName, walk } from "./syntax.ts";

const RESULT = "__result";

/** `exported` names the default export. */
export function resultEdits(script: Script, exported: string | undefined): Edit[] {
  const { tree, text } = script;
  const atEnd = (statement: string) => [{ at: text.length, text: `\n;${statement}` }];
  const functions = topFunctions(tree);
  if (exported !== undefined && !functions.has(exported)) {
    return atEnd(`return typeof ${exported}==="function"?${exported}():${exported}`);
  }
  const last = lastStatement(tree.body);
  const value = last?.type === "ExpressionStatement" ? unwrapped(last.expression) : undefined;
  if (last?.type === "ExpressionStatement" && value && isFunction(value)) return returning(last, callText(value));

  const unused = uncalled(tree, functions, value);
  const named = [value?.type === "Identifier" ? value.name : undefined, exported].find((name) =>
    unused.has(name ?? ""),
  );
  const name = named ?? entryName(tree, unused);
  const entry = unused.get(name ?? "");
  if (entry) return atEnd(`return ${name}${callText(entry)}`);
  if (unused.size > 0 && onlyDeclares(tree)) {
    return atEnd(`console.log(${JSON.stringify(`Note: defined but never called: ${[...unused.keys()].join(", ")}.`)})`);
  }

  // As in `main(); console.log("started")`.
  const work = lastStatement(tree.body.filter((statement) => rootName(statement) !== "console"));
  if (work !== last && work?.type === "ExpressionStatement" && rootName(work) === (exported ?? "main")) {
    return [...around(work, `;const ${RESULT}=(`, ");"), ...atEnd(`return ${RESULT}`)];
  }
  return last?.type === "BlockStatement" && isObjectLiteral(text.slice(last.start, last.end))
    ? [{ at: last.start, text: ";return " }]
    : tailEdits(last);
}

function lastStatement(body: AnyNode[]): AnyNode | undefined {
  return body.findLast(({ type }) => type !== "EmptyStatement" && type !== "FunctionDeclaration");
}

/** Returns from each expression that can be the last to run. */
function tailEdits(statement: AnyNode | null | undefined): Edit[] {
  switch (statement?.type) {
    case "ExpressionStatement":
      return isChange(unwrapped(statement.expression)) ? [] : returning(statement);
    case "BlockStatement":
      return tailEdits(lastStatement(statement.body));
    case "IfStatement":
      return [...tailEdits(statement.consequent), ...tailEdits(statement.alternate)];
    case "TryStatement":
      return [...tailEdits(statement.block), ...tailEdits(statement.handler?.body)];
    default:
      return [];
  }
}

/** The value of `state.rows = rows` is not meant to be shown. */
function isChange(node: AnyNode): boolean {
  if (node.type === "UnaryExpression") return node.operator === "delete";
  return node.type === "AssignmentExpression" || node.type === "UpdateExpression";
}

function returning(statement: ExpressionStatement, call = ""): Edit[] {
  return around(statement, " return (", `)${call}`);
}

/** A leading `void` goes, so that `void main()` gives its value too. */
function around({ expression }: ExpressionStatement, open: string, close: string): Edit[] {
  const voided = expression.type === "UnaryExpression" && expression.operator === "void";
  const remove = voided && unwrapped(expression.argument).type === "CallExpression" ? "void".length : 0;
  return [
    { at: expression.start, text: open, remove },
    { at: expression.end, text: close },
  ];
}

/** The name that a chain of calls starts from. */
function rootName(node: AnyNode): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type === "ExpressionStatement") return rootName(node.expression);
  if (node.type === "AwaitExpression" || node.type === "UnaryExpression") return rootName(node.argument);
  if (node.type === "CallExpression") return rootName(node.callee);
  return node.type === "MemberExpression" ? rootName(node.object) : undefined;
}

/** `{ a, b }` and `{ a: 1 }` parse as blocks. */
function isObjectLiteral(block: string): boolean {
  try {
    parseScript(`(${block})`);
    return true;
  } catch {
    return false;
  }
}

type Functions = Map<string, FunctionNode>;

function isFunction(node: AnyNode): node is AnyNode & FunctionNode {
  return "params" in node;
}

function topFunctions(tree: Program): Functions {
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
function uncalled(tree: Program, functions: Functions, ignored?: AnyNode): Functions {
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
function entryName(tree: Program, candidates: Functions): string | undefined {
  if (candidates.has("main")) return "main";
  if (!onlyDeclares(tree) || doesWork(tree)) return undefined;
  const callable = [...candidates].filter(([, node]) => !node.generator && node.params.every(canBeGiven));
  const likely = callable.length > 1 ? callable.filter(([, node]) => node.async) : callable;
  return likely.length === 1 ? likely[0]?.[0] : likely.find(([name]) => name === "run")?.[0];
}

function onlyDeclares(tree: Program): boolean {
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
function callText({ params }: FunctionNode): string {
  return `(${params.map(argumentFor).join(",")})`;
}

function argumentFor(parameter: AnyNode): string {
  if (parameter.type === "Identifier" && SDK_GLOBALS.includes(parameter.name)) return parameter.name;
  if (parameter.type !== "ObjectPattern") return "undefined";
  const keys = parameter.properties.map((field) => ("key" in field && "name" in field.key ? field.key.name : ""));
  const known = keys.filter((key) => SDK_GLOBALS.includes(key));
  return known.length > 0 ? `{${known.join(",")}}` : "undefined";
}
