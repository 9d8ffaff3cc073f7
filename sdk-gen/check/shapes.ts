// The SDK's simpler types, read without TypeScript's compiler, for the quick check.

/** "other" is a value of which nothing is known, or a type that is not understood here. It is never a promise. */
export type Shape =
  | { kind: "string"; value?: string }
  | { kind: "number" | "boolean" | "other" }
  | { kind: "array"; items: Shape[] }
  | { kind: "object"; fields: Map<string, Field> }
  | { kind: "record"; item: Shape }
  | { kind: "union"; choices: Shape[] };

export interface Field {
  shape: Shape;
  optional: boolean;
}

export interface Signature {
  parameter?: Field;
  result: Shape;
}

export const OTHER: Shape = { kind: "other" };

const TOKEN = /"(?:[^"\\]|\\.)*"|\/\/.*|[\w$]+|\[\]|\S/g;

/** Undefined for a tool that `sdk` lacks, or declares with syntax that is not understood here. */
export function signatureOf(sdk: string, tool: string): Signature | undefined {
  const lines = sdk.split("\n");
  const line = lines.find((declaration) => declaration.startsWith(`${tool}(`));
  try {
    return line === undefined ? undefined : new ShapeReader(lines, line.slice(tool.length), []).signature();
  } catch {
    return undefined;
  }
}

class ShapeReader {
  readonly #lines: string[];
  readonly #tokens: string[];
  /** The named types that are being read, which ends a recursion. */
  readonly #open: string[];

  constructor(lines: string[], text: string, open: string[]) {
    this.#lines = lines;
    this.#tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith("//")).reverse();
    this.#open = open;
  }

  signature(): Signature {
    this.#expect("(");
    const parameter = this.#take("a") ? this.#field() : undefined;
    this.#expect(")", ":", "Promise", "<");
    const result = this.#union();
    this.#expect(">", undefined);
    return { parameter, result };
  }

  #field(): Field {
    const optional = this.#take("?");
    this.#expect(":");
    return { optional, shape: this.#union() };
  }

  #union(): Shape {
    const first = this.#array();
    const choices = [first];
    while (this.#take("|")) choices.push(this.#array());
    return choices.length === 1 ? first : { kind: "union", choices };
  }

  #array(): Shape {
    let shape = this.#single();
    while (this.#take("[]")) shape = { kind: "array", items: [shape] };
    return shape;
  }

  #single(): Shape {
    const token = this.#tokens.pop() ?? "";
    if (token === "string" || token === "number" || token === "boolean") return { kind: token };
    if (["any", "unknown", "void", "null"].includes(token)) return OTHER;
    if (token.startsWith('"')) return { kind: "string", value: JSON.parse(token) };
    if (token === "{") return this.#object();
    if (token !== "Record") return this.#named(token);
    this.#expect("<", "string", ",");
    const item = this.#union();
    this.#expect(">");
    return { kind: "record", item };
  }

  #object(): Shape {
    const fields = new Map<string, Field>();
    do {
      const name = this.#tokens.pop() ?? "";
      if (!/^[a-z]\w*$/i.test(name)) throw new Error(`${name} is no plain field.`);
      fields.set(name, this.#field());
    } while (this.#take(","));
    this.#expect("}");
    return { kind: "object", fields };
  }

  #named(name: string): Shape {
    const start = `type ${name}=`;
    const line = this.#lines.find((declaration) => declaration.startsWith(start));
    if (!line || this.#open.includes(name)) throw new Error(`${name} is no plain type.`);
    const reader = new ShapeReader(this.#lines, line.slice(start.length), [...this.#open, name]);
    const shape = reader.#union();
    reader.#expect(undefined);
    return shape;
  }

  #take(token: string | undefined): boolean {
    if (this.#tokens.at(-1) !== token) return false;
    this.#tokens.pop();
    return true;
  }

  /** Undefined stands for the end. */
  #expect(...tokens: (string | undefined)[]): void {
    for (const token of tokens) if (!this.#take(token)) throw new Error(`${token} was expected.`);
  }
}

/** Whether a value of the shape `given` is sure to be accepted as `wanted`. */
export function fits(given: Shape, wanted: Shape): boolean {
  switch (wanted.kind) {
    case "string":
      return given.kind === "string" && (wanted.value === undefined || wanted.value === given.value);
    case "number":
    case "boolean":
      return given.kind === wanted.kind;
    case "union":
      return wanted.choices.some((choice) => fits(given, choice));
    case "array":
      return given.kind === "array" && given.items.every((item) => wanted.items.some((type) => fits(item, type)));
    case "object":
      return (
        given.kind === "object" &&
        [...given.fields.keys()].every((name) => wanted.fields.has(name)) &&
        [...wanted.fields].every(([name, { shape, optional }]) => {
          const field = given.fields.get(name);
          return field ? fits(field.shape, shape) : optional;
        })
      );
    case "record":
    case "other":
      return false;
  }
}
