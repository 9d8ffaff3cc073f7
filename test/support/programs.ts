/** Whether tests that need this program must be skipped. In CI, which installs it, that is a failure instead. */
export function lacks(program, works = Boolean(Bun.which(program))) {
  if (works) return false;
  if (process.env.CI) throw new Error(`${program} is missing or does not work, and CI skips none of its tests.`);
  console.warn(`${program} is missing or does not work, so the tests that need it are skipped.`);
  return true;
}
