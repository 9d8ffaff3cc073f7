import type { Look } from "../look.ts";

export const SPINNER_MS = 120;

export function spinner({ glyph, paint }: Look): string {
  return paint.accent(glyph.spinner.charAt(Math.floor(Date.now() / SPINNER_MS) % glyph.spinner.length));
}
