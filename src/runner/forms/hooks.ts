import type { AnyNode, Function as FunctionNode } from "acorn";
import { children, type Edit, variableName, walk } from "./syntax.ts";

export const HOOKS = "__hooks";

/**
 * QuickJS tells its host neither of a rejection that nobody handles nor where a non-Error was thrown, so the program
 * is made to show the prelude each promise it makes and each value it throws. The edits come out in source order
 * wherever two fall at the same place.
 */
export function hookEdits(tree: AnyNode, text: string): Edit[] {
  const edits: Edit[] = [];
  const visit = (node: AnyNode, parent?: AnyNode) => {
    // QuickJS notes no line for a declaration, as it does for an expression, and would blame an earlier one.
    const inBlock = parent?.type === "Program" || parent?.type === "BlockStatement" || parent?.type === "SwitchCase";
    if (inBlock && node.type === "VariableDeclaration") edits.push({ at: node.start, text: ";0;" });
    const hook = hookFor(node, parent, text);
    if (hook) edits.push(...hook.before);
    for (const child of children(node)) visit(child, node);
    if (hook) edits.push(hook.after);
  };
  visit(tree);
  return [...edits, ...loaderEdits(tree, text)];
}

function hookFor(node: AnyNode, parent: AnyNode | undefined, text: string) {
  const around = (inner: AnyNode, open: string, close: string) => ({
    before: [{ at: inner.start, text: open }] as Edit[],
    after: { at: inner.end, text: close },
  });
  if (node.type === "ThrowStatement") return around(node.argument, ` ${HOOKS}.thrown((`, "))");
  if (node.type === "NewExpression" && node.callee.type === "Identifier" && node.callee.name === "Promise") {
    return around(node, `${HOOKS}.watch(`, ")");
  }
  // A function that is a statement by itself is never called.
  if (!isAsyncFunction(node) || parent?.type === "ExpressionStatement") return undefined;
  // An async function cannot reach its own promise, so it becomes a plain one that calls an async arrow.
  const hook =
    node.body.type === "BlockStatement"
      ? around(node.body, `{return ${HOOKS}.watch((async()=>`, ")())}")
      : around(node.body, `${HOOKS}.watch((async()=>`, ")())");
  hook.before.unshift(withoutAsync(node, parent, text));
  return hook;
}

function isAsyncFunction(node: AnyNode): node is AnyNode & FunctionNode {
  return "async" in node && node.async && !node.generator;
}

function withoutAsync(node: AnyNode, parent: AnyNode | undefined, text: string): Edit {
  const inClass = parent?.type === "MethodDefinition" && parent.value === node;
  const inObject = parent?.type === "Property" && parent.method && parent.value === node;
  const at = text.indexOf("async", inClass || inObject ? parent.start : node.start);
  // The semicolon keeps a computed name from joining the field before it.
  return { at, remove: "async".length, text: inClass && !parent.static ? ";" : "" };
}

/** Sends `import(...)`, and a `require(...)` that is not the program's own, to the prelude for advice. */
function loaderEdits(tree: AnyNode, text: string): Edit[] {
  if (!/import|require/.test(text)) return [];
  const imports: Edit[] = [];
  const requires: Edit[] = [];
  let declared = false;
  walk(tree, (node, parent) => {
    const edit = { at: node.start, text: `${HOOKS}.` };
    if (node.type === "ImportExpression") imports.push(edit);
    if (variableName(node, parent) !== "require") return;
    if (parent?.type === "CallExpression" && parent.callee === node) requires.push(edit);
    else if (parent && ("id" in parent || parent.type === "Property")) declared = true;
  });
  return declared ? imports : [...imports, ...requires];
}
