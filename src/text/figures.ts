export function duration(ms: number): string {
  if (ms < 1) return "<1ms";
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)}s` : wholeSeconds(ms);
}

/** For a running timer, where fractions of a second would flicker. */
export function wholeSeconds(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function tokenCount(tokens: number): string {
  if (tokens < 1000) return String(tokens);
  const [figure, unit] = tokens < 999_500 ? [tokens / 1000, "k"] : [tokens / 1_000_000, "M"];
  return `${Number(figure.toFixed(figure < 100 ? 1 : 0))}${unit}`;
}

/** A small sum keeps two digits that are not zero, so that only what is free reads $0.00. */
export function dollars(amount: number): string {
  const digits = amount > 0 ? Math.min(1 - Math.floor(Math.log10(amount)), 9) : 2;
  return `$${amount.toFixed(Math.max(digits, 2))}`;
}

/** With a plus when some requests had no price. Undefined when none had one. */
export function costFigure({ cost, costPartial }: { cost?: number; costPartial?: boolean }): string | undefined {
  return cost === undefined ? undefined : `${dollars(cost)}${costPartial ? "+" : ""}`;
}

/** As "2025-01-31 23:59", in this machine's time zone. */
export function localTime(time: number | string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

/** In money where the price is known, and else in tokens. */
export function spending(usage: { input: number; output: number; cost?: number; costPartial?: boolean }): string {
  return costFigure(usage) ?? `${tokenCount(usage.input + usage.output)} tokens`;
}
