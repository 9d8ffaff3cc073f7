// Imports, exports and namespaces, none of which the body of a function can have.
import type { AnyNode, ExportNamedDeclaration, FunctionDeclaration, Program } from "acorn";
import { moduleAdvice } from "../advice.ts";
import { applyEdits, children, type Edit, FormError, replace, tokensOf, walk } from "./syntax.ts";

export const SDK_GLOBALS = ["tools", "inputs", "state", "atomic", "ToolError"];
/** The variable that takes a default export with no name of its own. */
const DEFAULT = "__default";
const NAMESPACE = "__namespace_";

/** Sucrase drops a namespace with all its code, so each passes through it as a function with a marked name. */
export function markNamespaces(text: string): string {
  if (!/\b(?:namespace|module)[ \t]+[\w$.]+\s*\{/.test(text)) return text;
  const tokens = tokensOf(text);
  const edits = tokens.flatMap((token, index) => {
    const [name, next] = [tokens[index + 1], tokens[index + 2]?.text];
    if (!["namespace", "module"].includes(token.text) || name?.type.label !== "name") return [];
    if (tokens[index - 1]?.text === "declare" || text.slice(token.end, name.start).includes("\n")) return [];
    if (next === ".") throw new FormError("A namespace's name cannot have dots here: nest them.", text, name.start);
    return next === "{" ? replace(text, token.start, name.end, `function ${NAMESPACE}${name.text}()`) : [];
  });
  return applyEdits(text, edits);
}

/** The edits that leave plain statements, and the name of the default export. */
export function moduleEdits(tree: Program, text: string, tools: readonly string[]) {
  const edits: Edit[] = [];
  let exported: string | undefined;
  if (!/import|export|__namespace_/.test(text)) return { edits, exported };
  walk(tree, (node) => {
    // An inner namespace closes before the outer one takes it as a member.
    if (isNamespace(node)) edits.unshift(...namespaceEdits(node, text));
    if (node.type === "MetaProperty" && node.meta.name === "import") {
      throw new FormError(moduleAdvice("import.meta", tools), text, node.start);
    }
    if (node.type === "ImportDeclaration" && importsOnlySdk(node.specifiers)) {
      edits.push(replace(text, node.start, node.end, ";"));
    } else if (node.type !== "ImportExpression" && "source" in node && node.source) {
      throw new FormError(moduleAdvice(String(node.source.value), tools), text, node.start);
    } else if (node.type === "ExportNamedDeclaration") {
      const asDefault = node.specifiers.find((specifier) => nameOf(specifier.exported) === "default");
      if (asDefault) exported = nameOf(asDefault.local);
      edits.push(replace(text, node.start, node.declaration?.start ?? node.end, ";"));
    } else if (node.type === "ExportDefaultDeclaration") {
      const { declaration } = node;
      const declared = "id" in declaration ? declaration.id?.name : undefined;
      exported = declared ?? nameOf(declaration) ?? DEFAULT;
      if (declaration.type === "Identifier") edits.push(replace(text, node.start, node.end, ";"));
      else edits.push(replace(text, node.start, declaration.start, declared ? ";" : `;const ${DEFAULT}=`));
      edits.push({ at: node.end, text: ";" });
    }
  });
  // What is only added at a place goes before what is replaced there.
  return { edits: edits.toSorted((a, b) => (a.remove ?? 0) - (b.remove ?? 0)), exported };
}

function importsOnlySdk(specifiers: { local: { name: string } }[]): boolean {
  return specifiers.length > 0 && specifiers.every(({ local }) => SDK_GLOBALS.includes(local.name));
}

function nameOf(node: AnyNode): string | undefined {
  return node.type === "Identifier" ? node.name : undefined;
}

function isNamespace(node: AnyNode): node is FunctionDeclaration {
  return node.type === "FunctionDeclaration" && node.id?.name.startsWith(NAMESPACE) === true;
}

function namespaceEdits({ id, start, body, end }: FunctionDeclaration, text: string): Edit[] {
  const space = id.name.slice(NAMESPACE.length);
  const statements: AnyNode[] = body.body;
  const members = statements
    .filter((statement) => statement.type === "ExportNamedDeclaration")
    .flatMap((statement) => exportedNames(statement).map((name) => ({ at: statement.end, text: member(space, name) })));
  return [replace(text, start, body.start, `var ${space}=${space}||{};(()=>`), ...members, { at: end, text: ")();" }];
}

function member(space: string, name: string): string {
  return `;Object.defineProperty(${space},"${name}",{get:()=>${name},set:(__new)=>{${name}=__new},enumerable:true,configurable:true});`;
}

function exportedNames({ declaration }: ExportNamedDeclaration): string[] {
  if (!declaration) return [];
  if (declaration.type === "VariableDeclaration") return declaration.declarations.flatMap(({ id }) => boundNames(id));
  return [declaration.id.name.replace(NAMESPACE, "")];
}

function boundNames(pattern: AnyNode): string[] {
  if (pattern.type === "Identifier") return [pattern.name];
  if (pattern.type === "Property") return boundNames(pattern.value);
  if (pattern.type === "AssignmentPattern") return boundNames(pattern.left);
  return children(pattern).flatMap(boundNames);
}
