// The program under check, and what its names refer to.
import { ts } from "ts-morph";
import { type TypedProgram, toolDeclarations, toolName } from "./compiler.ts";
import { bare, keyName, member, runningNodes } from "./syntax.ts";
import { type Habits, readHabits } from "./usage.ts";

export interface Subject extends TypedProgram {
  nodes: ts.Node[];
  habits: Habits;
  tools: Map<string, ts.MethodSignature>;
}

export interface Mistake {
  at: ts.Node;
  message: string;
  /** It would throw, so a program that catches the error may mean it. */
  throws: boolean;
}

export function readSubject(program: TypedProgram): Subject {
  const nodes = runningNodes(program.file);
  const tools = new Map(toolDeclarations(program.sdk).map((tool) => [toolName(tool), tool]));
  return { ...program, nodes, habits: readHabits(nodes), tools };
}

export function symbolOf(name: ts.Identifier, { checker }: Subject): ts.Symbol | undefined {
  return checker.resolveName(name.text, name, ts.SymbolFlags.Value | ts.SymbolFlags.Alias, false);
}

/** The declaration of a name that keeps its first value. */
export function fixedDeclaration(node: ts.Node, subject: Subject): ts.Declaration | undefined {
  if (!ts.isIdentifier(node) || subject.habits.reassigned.has(node.text)) return undefined;
  const declarations = symbolOf(node, subject)?.declarations ?? [];
  return declarations.length === 1 ? declarations[0] : undefined;
}

export function isTools(node: ts.Node, subject: Subject): boolean {
  const name = bare(node);
  if (!ts.isIdentifier(name) || name.text !== "tools") return false;
  return fixedDeclaration(name, subject)?.getSourceFile() === subject.sdk;
}

export function calledTool(call: ts.CallExpression, subject: Subject): ts.MethodSignature | undefined {
  const name = nameInTools(bare(call.expression), subject);
  return name === undefined || subject.habits.added.has(name) ? undefined : subject.tools.get(name);
}

/** `x` for `tools.x`, and for a variable made by `const { x } = tools`. */
function nameInTools(callee: ts.Node, subject: Subject): string | undefined {
  const method = member(callee);
  if (method) return isTools(method.owner, subject) ? method.name : undefined;
  const binding = fixedDeclaration(callee, subject);
  if (!binding || !ts.isBindingElement(binding)) return undefined;
  const source = binding.parent.parent.initializer;
  return source && isTools(source, subject) ? keyName(binding.propertyName ?? binding.name) : undefined;
}
