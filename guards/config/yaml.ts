// YAML that a person wrote, checked against a schema. An error names the file, the line and the cure.
import { type Document, isAlias, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { messageOf } from "../errors.ts";
import { nearest } from "../nearest.ts";

type Path = readonly PropertyKey[];

interface Format<Data> {
  schema: z.ZodType<Data>;
  /** What an error calls the whole file. */
  noun: string;
  Fault: new (message: string) => Error;
}

/** Reads YAML or JSON. `file` names it in errors. */
export function parseYaml<Data>(
  source: string,
  file: string,
  format: Format<Data>,
): { data: Data; lineOf(path: Path): number } {
  const { schema, Fault } = format;
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const lineOf = (path: Path): number => lineAt(offsetOf(document, path));
  const [syntax] = document.errors;
  if (syntax) throw new Fault(`${file}:${lineAt(syntax.pos[0])}: ${syntax.message}. Mend the YAML there.`);
  // YAML takes *.pem for a reference and !keep.pem for a tag, and the pattern is gone.
  visit(document, (_, node) => {
    const isPattern = isAlias(node) ? !node.resolve(document) : isNode(node) && node.tag?.startsWith("!");
    if (!isPattern || !isNode(node)) return;
    const written = isAlias(node) ? `*${node.source}` : node.tag;
    throw new Fault(
      `${file}:${lineAt(node.range?.[0] ?? 0)}: YAML misreads ${written}. Put quotes around it: "${written}".`,
    );
  });

  const parsed = schema.safeParse(dataOf(document, file, Fault), { reportInput: true });
  if (parsed.success) return { data: parsed.data, lineOf };
  // A misspelt key also leaves the right one missing, and the misspelling is what needs mending.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const key = issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  const line = lineOf([...(issue?.path ?? []), ...key]);
  throw new Fault(`${file}:${line}: ${issue ? explain(issue, format) : parsed.error.message}`);
}

function dataOf(document: Document, file: string, Fault: Format<unknown>["Fault"]): unknown {
  try {
    // A top-level key with nothing after it, as is left when every rule is commented out, counts as absent.
    const data: unknown = document.toJS() ?? {};
    if (!isMap(document.contents)) return data;
    return Object.fromEntries(Object.entries(data as object).filter(([, value]) => value !== null));
  } catch (error) {
    throw new Fault(`${file}: ${messageOf(error)}. Write the values out in place of the references.`);
  }
}

/** Where the entry at `path` starts or, if it is missing, the nearest entry around it. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

function explain(issue: z.core.$ZodIssue, format: Format<unknown>): string {
  const name = String(issue.path.findLast((part) => typeof part === "string") ?? format.noun);
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    const known = keysAt(format.schema, issue.path);
    const meant = nearest(key, known);
    return `unknown key "${key}". ${meant ? `Did you mean "${meant}"?` : `The keys here are ${known.join(", ")}.`}`;
  }
  if (issue.code === "custom") return `${issue.message}.`;
  const given = issue.input === undefined ? "is missing" : `cannot be ${JSON.stringify(issue.input).slice(0, 60)}`;
  if (issue.code === "invalid_value") return `${name} ${given}. Use one of ${issue.values.join(", ")}.`;
  if (issue.code === "invalid_type") return `${name} ${given}. Give ${KINDS[issue.expected] ?? issue.expected}.`;
  return `${name} ${given}: ${issue.message}.`;
}

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  record: "keys with values",
  boolean: "true or false",
  array: "a list",
  object: "keys with values",
};

function keysAt(whole: z.ZodType, path: Path): string[] {
  let schema: z.core.JSONSchema._JSONSchema | z.core.JSONSchema._JSONSchema[] | undefined = whole.toJSONSchema();
  for (const part of path) {
    if (typeof schema !== "object" || Array.isArray(schema)) return [];
    schema =
      typeof part === "number" ? schema.items : (schema.properties?.[String(part)] ?? schema.additionalProperties);
  }
  return typeof schema === "object" && !Array.isArray(schema) ? Object.keys(schema.properties ?? {}) : [];
}
