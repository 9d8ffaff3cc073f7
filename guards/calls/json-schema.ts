// Reading a JSON Schema that nobody has checked: any keyword may hold anything.
import { isFields } from "../fields.ts";

export type Keywords = Readonly<Record<string, unknown>>;

export function objectOf(value: unknown): Keywords {
  return isFields(value) ? value : {};
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function descriptionOf(schema: unknown): string {
  const { description } = objectOf(schema);
  return typeof description === "string" ? description : "";
}

export function requiredOf(schema: unknown): string[] {
  return listOf(objectOf(schema).required).filter((name) => typeof name === "string");
}

/** What a `$ref` names within `root`: by a pointer, or by the anchor or id of a definition. */
export function referredTo(reference: string, root: unknown): unknown {
  const { $id, $defs, definitions } = objectOf(root);
  const local = typeof $id === "string" && reference.startsWith(`${$id}#`) ? reference.slice($id.length) : reference;
  if (local === "#" || local === $id) return root;
  if (local.startsWith("#/")) return local.slice(2).split("/").map(unescaped).reduce(child, root);
  const candidates = [root, ...Object.values(objectOf($defs)), ...Object.values(objectOf(definitions))];
  const anchor = local.replace(/^#/, "");
  return candidates.filter(isFields).find((one) => one.$id === local || (one.$anchor ?? one.$dynamicAnchor) === anchor);
}

function child(parent: unknown, key: string): unknown {
  return typeof parent === "object" && parent !== null && Object.hasOwn(parent, key)
    ? Reflect.get(parent, key)
    : undefined;
}

function unescaped(step: string): string {
  try {
    return decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~");
  } catch {
    return step;
  }
}
