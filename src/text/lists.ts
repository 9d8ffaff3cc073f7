/** As "a, b and 3 more", with at most `most` of the names. */
export function firstNames(names: readonly string[], most: number): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
