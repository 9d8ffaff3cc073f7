// Makes a program return what its author meant as its result.
import type { AnyNode, ExpressionStatement } from "acorn";
import { callText, entryName, isFunction, onlyDeclares, topFunctions, uncalled } from "./entry.ts";
import type { Script } from "./script.ts";
import { type Edit, parseScript, unwrapped } from "./syntax.ts";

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
