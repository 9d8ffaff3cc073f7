// The program under check, and what its names refer to.
import { ts } from "ts-morph";
import { type TypedProgram, toolDeclarations, toolName } from "./compiler.ts";
import { bare, keyName, member, runningNodes } from "./syntax.ts";
import { readUsage, type Usage } from "./usage.ts";

export interface CheckedProgram extends TypedProgram {
  nodes: ts.Node[];
  usage: Usage;
  tools: Map<string, ts.MethodSignature>;
}

export interface Mistake {
  at: ts.Node;
  message: string;
  /** It would throw, so a program that catches the error may mean it. */
  throws: boolean;
}

export function analyse(program: TypedProgram): CheckedProgram {
  const nodes = runningNodes(program.file);
  const tools = new Map(toolDeclarations(program.sdk).map((tool) => [toolName(tool), tool]));
  return { ...program, nodes, usage: readUsage(nodes), tools };
}

export function symbolOf(name: ts.Identifier, { checker }: CheckedProgram): ts.Symbol | undefined {
  return checker.resolveName(name.text, name, ts.SymbolFlags.Value | ts.SymbolFlags.Alias, false);
}

/** The declaration of a name that keeps its first value. */
export function fixedDeclaration(node: ts.Node, checked: CheckedProgram): ts.Declaration | undefined {
  if (!ts.isIdentifier(node) || checked.usage.reassigned.has(node.text)) return undefined;
  const declarations = symbolOf(node, checked)?.declarations ?? [];
  return declarations.length === 1 ? declarations[0] : undefined;
}

export function isTools(node: ts.Node, checked: CheckedProgram): boolean {
  const name = bare(node);
  if (!ts.isIdentifier(name) || name.text !== "tools") return false;
  return fixedDeclaration(name, checked)?.getSourceFile() === checked.sdk;
}

export function calledTool(call: ts.CallExpression, checked: CheckedProgram): ts.MethodSignature | undefined {
  const name = nameInTools(bare(call.expression), checked);
  return name === undefined || checked.usage.added.has(name) ? undefined : checked.tools.get(name);
}

/** `x` for `tools.x`, and for a variable made by `const { x } = tools`. */
function nameInTools(callee: ts.Node, checked: CheckedProgram): string | undefined {
  const method = member(callee);
  if (method) return isTools(method.owner, checked) ? method.name : undefined;
  const binding = fixedDeclaration(callee, checked);
  if (!binding || !ts.isBindingElement(binding)) return undefined;
  const source = binding.parent.parent.initializer;
  return source && isTools(source, checked) ? keyName(binding.propertyName ?? binding.name) : undefined;
}
