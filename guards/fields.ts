/** A JSON object, as it was read. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An object, or one that came as JSON text. Anything else has no fields. */
export function fieldsOf(value: unknown): Fields {
  try {
    const parsed: unknown = typeof value === "string" ? JSON.parse(value) : value;
    return isFields(parsed) ? parsed : {};
  } catch {
    return {};
  }
}
