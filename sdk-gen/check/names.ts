// Names that the sandbox does not have: unknown variables, unknown tools, and Node's globals.
import { ts } from "ts-morph";
import { editDistance, nearest } from "#guards/nearest.ts";
import { type CheckedProgram, isTools, type Mistake, symbolOf } from "./program.ts";
import { bare, member } from "./syntax.ts";

/** In the sandbox, though neither the language's library nor the SDK declares them. */
const GUEST_GLOBALS = [
  ...["console", "performance", "URL", "URLSearchParams", "TextEncoder", "TextDecoder", "atob", "btoa"],
  ...["structuredClone", "setTimeout", "clearTimeout", "setInterval", "clearInterval", "setImmediate"],
  ...["clearImmediate", "queueMicrotask", "Iterator", "Float16Array", "InternalError", "arguments", "undefined"],
  ...["globalThis", "ToolError", "inputs", "state", "atomic"],
];

const NO_MODULES = "a program has no modules. Use tools.read_file, tools.write_file, tools.run_shell and the rest.";
const ADVICE = new Map([
  ["require", NO_MODULES],
  ["fs", NO_MODULES],
  ["process", "use tools.run_shell for the environment and commands. Paths are relative to the workspace."],
  ["__dirname", "paths in tools.read_file and the other tools are relative to the workspace."],
  ["fetch", "use tools.web_fetch({ url })."],
  ["Buffer", "tools.read_file and tools.write_file use strings. For bytes, use TextEncoder, atob and btoa."],
]);

export function nameMistakes(node: ts.Node, checked: CheckedProgram): Mistake[] {
  const message = nameFault(node, checked);
  return message ? [{ at: node, message, throws: true }] : [];
}

function nameFault(node: ts.Node, checked: CheckedProgram): string | undefined {
  if (ts.isIdentifier(node)) return isVariableUse(node) ? variableFault(node, checked) : undefined;
  if (!ts.isCallExpression(node)) return undefined;
  if (node.expression.kind === ts.SyntaxKind.ImportKeyword) return `import does not work: ${NO_MODULES}`;
  const method = member(bare(node.expression));
  return method && isTools(method.owner, checked) ? toolFault(method.name, checked) : undefined;
}

function isVariableUse(node: ts.Identifier): boolean {
  const { parent } = node;
  if (ts.isShorthandPropertyAssignment(parent)) return true;
  if (ts.isExportSpecifier(parent) || ts.isQualifiedName(parent)) return false;
  return !["name", "propertyName", "label"].some((role) => Reflect.get(parent, role) === node);
}

function variableFault(node: ts.Identifier, checked: CheckedProgram): string | undefined {
  const name = node.text;
  const { usage, checker } = checked;
  if (GUEST_GLOBALS.includes(name) || name === "tools" || usage.probed.has(name)) return undefined;
  const symbol = symbolOf(node, checked);
  if (symbol) {
    const isImported = ts.findAncestor(symbol.declarations?.[0], ts.isImportDeclaration);
    return isImported ? `${name} cannot be imported: ${NO_MODULES}` : undefined;
  }
  if (usage.reassigned.has(name) || checked.nodes.some((other) => definesGlobal(other, name, checked))) {
    return undefined;
  }
  if (ADVICE.has(name)) return `${name} is not defined: ${ADVICE.get(name)}`;
  if (checked.tools.has(name)) return `${name} is not defined. Write tools.${name}.`;
  const inScope = checker.getSymbolsInScope(node, ts.SymbolFlags.Value).map((known) => known.name);
  const near = nearest(name, [...inScope, ...GUEST_GLOBALS]);
  const cure = near ? `Did you mean ${near}?` : "Declare it: only state lasts from one program to the next.";
  return `${name} is not defined. ${cure}`;
}

/** Outside strict mode, a function outlives its block; and `eval` or `with` can define anything. */
function definesGlobal(node: ts.Node, name: string, { usage }: CheckedProgram): boolean {
  if (ts.isFunctionDeclaration(node)) return node.name?.text === name;
  if (ts.isWithStatement(node)) return true;
  if (!ts.isIdentifier(node)) return false;
  if (node.text === "globalThis") return usage.added.has(name) || usage.extended.includes(node);
  return node.text === "eval";
}

function toolFault(name: string, { tools, usage }: CheckedProgram): string | undefined {
  if (name in Object.prototype || usage.tested.has(name) || usage.added.has(name)) return undefined;
  const ranked = [...tools.keys()].map((real) => ({ real, distance: toolDistance(name, real) }));
  const closest = ranked.sort((a, b) => a.distance - b.distance)[0];
  if (closest?.distance === 0) return undefined;
  return `tools.${name} does not exist.${closest ? ` The nearest is tools.${closest.real}.` : ""}`;
}

/** Case and separators do not count, and a name that holds the other is closer than any misspelling. */
function toolDistance(name: string, real: string): number {
  const plain = (text: string) => text.slice(0, 100).toLowerCase().replace(/[_-]/g, "");
  const related = plain(real).includes(plain(name)) || plain(name).includes(plain(real));
  return editDistance(plain(name), plain(real)) / (related ? 100 : 1);
}
