// Most programs are a few awaited calls with plain arguments. This clears those without TypeScript's compiler, which
// takes a process of over 100 MB. It never finds a mistake: what it does not fully understand goes to the full check.
import { type AnyNode, type CallExpression, type MemberExpression, type Pattern, parse } from "acorn";
import { type Field, fits, OTHER, type Shape, signatureOf } from "./shapes.ts";

const STRING: Shape = { kind: "string" };
const NUMBER: Shape = { kind: "number" };
const BOOLEAN: Shape = { kind: "boolean" };
const STRINGS: Shape = { kind: "array", items: [STRING] };

const resultsOf = (names: string, result: Shape): [string, Shape][] => names.split(" ").map((name) => [name, result]);
const STRING_METHODS = new Map([
  ...resultsOf("slice substring trim trimStart trimEnd replace replaceAll toLowerCase toUpperCase", STRING),
  ...resultsOf("includes startsWith endsWith", BOOLEAN),
  ...resultsOf("split", STRINGS),
]);
const GLOBAL_CALLS = new Map([
  ...resultsOf("console.log console.error JSON.parse", OTHER),
  ...resultsOf("JSON.stringify", STRING),
]);
/** A program that declares one of these goes to the full check. */
const GLOBALS = ["tools", "inputs", "console", "JSON", "Promise", "Error"];

/** True only if the full check would find nothing in `code`. */
export function isPlainlyRight(code: string, sdk: string): boolean {
  try {
    const { body } = parse(code, { ecmaVersion: 2022, sourceType: "module", allowReturnOutsideFunction: true });
    new PlainProgram(sdk).block(body);
    return true;
  } catch {
    return false;
  }
}

function notPlain(): never {
  throw new Error("This needs the full check.");
}

/** `owner.name`, where the owner is a variable. */
function dottedName(node: AnyNode): string | undefined {
  if (node.type !== "MemberExpression" || node.computed || node.object.type !== "Identifier") return undefined;
  return `${node.object.name}.${keyOf(node.property)}`;
}

function keyOf(key: AnyNode): string {
  if (key.type === "Identifier") return key.name;
  return key.type === "Literal" && typeof key.value === "string" ? key.value : notPlain();
}

/**
 * Works out the shape of every expression, and throws at the first that is not plain. Nothing is assigned, no name is
 * declared twice, and a promise may only be awaited, returned or dropped, so a value keeps the shape that it was given.
 */
class PlainProgram {
  readonly #sdk: string;
  readonly #declared = new Set(GLOBALS);
  #visible = new Map<string, Shape>([["inputs", { kind: "record", item: STRING }]]);

  constructor(sdk: string) {
    this.#sdk = sdk;
  }

  block(statements: readonly AnyNode[]): void {
    this.#scoped(() => {
      for (const statement of statements) this.#statement(statement);
    });
  }

  #scoped(work: () => void): void {
    const outer = this.#visible;
    this.#visible = new Map(outer);
    work();
    this.#visible = outer;
  }

  #statement(node: AnyNode): void {
    if (node.type === "ExpressionStatement") this.#awaited(node.expression);
    else if (node.type === "BlockStatement") this.block(node.body);
    else if (node.type === "ReturnStatement" || node.type === "ThrowStatement") {
      if (node.argument) this.#awaited(node.argument);
    } else if (node.type === "IfStatement") {
      this.#value(node.test);
      for (const branch of [node.consequent, node.alternate]) if (branch) this.block([branch]);
    } else if (node.type === "VariableDeclaration" && node.kind !== "var") {
      for (const { id, init } of node.declarations) this.#declare(id, this.#value(init ?? notPlain()));
    } else if (node.type === "ForOfStatement" && node.left.type === "VariableDeclaration" && node.left.kind !== "var") {
      const [list, { id }] = [this.#value(node.right), node.left.declarations[0] ?? notPlain()];
      this.#scoped(() => {
        this.#declare(id, itemOf(list));
        this.#statement(node.body);
      });
    } else if (node.type !== "EmptyStatement") notPlain();
  }

  #declare(pattern: Pattern, shape: Shape): void {
    if (pattern.type === "Identifier" && !this.#declared.has(pattern.name)) {
      this.#declared.add(pattern.name);
      this.#visible.set(pattern.name, shape);
    } else if (pattern.type === "ObjectPattern") {
      for (const part of pattern.properties) {
        if (part.type !== "Property" || part.computed) notPlain();
        this.#declare(part.value, fieldOf(shape, keyOf(part.key)));
      }
    } else if (pattern.type === "ArrayPattern") {
      for (const part of pattern.elements) if (part) this.#declare(part, itemOf(shape));
    } else notPlain();
  }

  /** Where a promise may stand. Gives the shape of its result. */
  #awaited(node: AnyNode): Shape {
    if (node.type !== "CallExpression") return this.#value(node);
    const { callee, arguments: given } = node;
    const [name, [first]] = [dottedName(callee), given];
    if (name?.startsWith("tools.")) return this.#toolCall(name.slice("tools.".length), given);
    if (name === "Promise.all" && given.length === 1 && first?.type === "ArrayExpression") {
      return { kind: "array", items: first.elements.map((item) => this.#awaited(item ?? notPlain())) };
    }
    const isCatch = callee.type === "MemberExpression" && !callee.computed && keyOf(callee.property) === "catch";
    if (!isCatch || given.length !== 1 || first?.type !== "ArrowFunctionExpression") return this.#value(node);
    if (callee.object.type !== "CallExpression" || !dottedName(callee.object.callee)?.startsWith("tools.")) notPlain();
    this.#awaited(callee.object);
    this.#scoped(() => {
      for (const parameter of first.params) this.#declare(parameter, OTHER);
      if (first.body.type === "BlockStatement") this.block(first.body.body);
      else this.#value(first.body);
    });
    return OTHER;
  }

  #toolCall(tool: string, given: CallExpression["arguments"]): Shape {
    const { parameter, result } = signatureOf(this.#sdk, tool) ?? notPlain();
    const [argument, ...spare] = given.map((node) => this.#value(node));
    const accepted = argument ? parameter && fits(argument, parameter.shape) : (parameter?.optional ?? true);
    return accepted && spare.length === 0 ? result : notPlain();
  }

  /** Where a promise may not stand. */
  #value(node: AnyNode): Shape {
    switch (node.type) {
      case "Literal":
        if (typeof node.value === "string") return { kind: "string", value: node.value };
        return typeof node.value === "number" ? NUMBER : typeof node.value === "boolean" ? BOOLEAN : OTHER;
      case "TemplateLiteral":
        for (const part of node.expressions) this.#value(part);
        return STRING;
      case "Identifier":
        return this.#visible.get(node.name) ?? notPlain();
      case "AwaitExpression":
        return this.#awaited(node.argument);
      case "ArrayExpression":
        return { kind: "array", items: node.elements.map((item) => this.#value(item ?? notPlain())) };
      case "ObjectExpression":
        return { kind: "object", fields: this.#fields(node.properties) };
      case "MemberExpression":
        return this.#member(node);
      case "CallExpression":
        return this.#call(node);
      case "NewExpression":
        if (node.callee.type !== "Identifier" || node.callee.name !== "Error") notPlain();
        return this.#someValue(node.arguments);
      case "UnaryExpression":
        return node.operator === "delete" ? notPlain() : this.#someValue([node.argument]);
      case "BinaryExpression": {
        // TypeScript may read `a < b > (c)` as a call with a type argument.
        if (node.operator.startsWith("<")) notPlain();
        const sides = [this.#value(node.left), this.#value(node.right)];
        return node.operator === "+" && sides.some(({ kind }) => kind === "string") ? STRING : OTHER;
      }
      case "LogicalExpression":
        return this.#someValue([node.left, node.right]);
      case "ConditionalExpression":
        return this.#someValue([node.test, node.consequent, node.alternate]);
      default:
        return notPlain();
    }
  }

  #someValue(operands: readonly AnyNode[]): Shape {
    for (const operand of operands) this.#value(operand);
    return OTHER;
  }

  #fields(properties: readonly AnyNode[]): Map<string, Field> {
    const fields = new Map<string, Field>();
    for (const part of properties) {
      if (part.type !== "Property" || part.computed || fields.has(keyOf(part.key))) notPlain();
      fields.set(keyOf(part.key), { shape: this.#value(part.value), optional: false });
    }
    return fields;
  }

  #member({ object, property, computed }: MemberExpression): Shape {
    const owner = this.#value(object);
    if (!computed) return fieldOf(owner, keyOf(property));
    if (property.type !== "Literal") notPlain();
    return typeof property.value === "number" ? itemOf(owner) : fieldOf(owner, keyOf(property));
  }

  #call({ callee, arguments: given }: CallExpression): Shape {
    this.#someValue(given);
    const known = GLOBAL_CALLS.get(dottedName(callee) ?? "");
    if (known) return known;
    if (callee.type !== "MemberExpression" || callee.computed) notPlain();
    const [owner, name] = [this.#value(callee.object), keyOf(callee.property)];
    if (owner.kind === "string") return STRING_METHODS.get(name) ?? notPlain();
    if (owner.kind !== "array") notPlain();
    return name === "join" ? STRING : name === "slice" ? owner : notPlain();
  }
}

function fieldOf(owner: Shape, name: string): Shape {
  if (name === "length" && (owner.kind === "string" || owner.kind === "array")) return NUMBER;
  if (owner.kind === "record" && !(name in Object.prototype)) return owner.item;
  return (owner.kind === "object" && owner.fields.get(name)?.shape) || notPlain();
}

/** Items that differ are of no known shape, unless all are strings. */
function itemOf(list: Shape): Shape {
  if (list.kind !== "array") notPlain();
  const [first = OTHER, ...others] = list.items;
  if (others.length === 0) return first;
  return list.items.every(({ kind }) => kind === "string") ? STRING : OTHER;
}
