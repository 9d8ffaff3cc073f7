/** The time by which recorded changes are ordered, in milliseconds since 1970. */
export function now(): number {
  const fine = performance.timeOrigin + performance.now();
  // The fine clock stands still while the machine sleeps.
  return Math.abs(fine - Date.now()) < 5 ? fine : Date.now();
}
