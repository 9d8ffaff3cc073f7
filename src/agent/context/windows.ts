import type { Model } from "#model/providers/provider.ts";

/** Ways in which a refusal names the window. */
const STATED = [
  /> ?(\d[\d,]*) maximum/i,
  /context (?:length|window|size|limit)(?: is| of)?(?: only)?[ (:]+(\d[\d,]*)(?![\d,]| ?\+)/i,
  /maximum (?:number of tokens allowed|prompt length is)[ (]+(\d[\d,]*)/i,
  /(?:token limit:|limit of) (\d[\d,]*)/i,
];
/** A smaller figure in a refusal is something else, such as an error's number. */
const SMALLEST_STATED = 2048;
/** A refusal of less than this, with no figure, is not trusted to give the size of the window. */
const SMALLEST_GUESS = 8000;

/** Each model's window: as configured, or smaller once its provider has refused a request. */
export class Windows {
  readonly #learned = new Map<string, number>();

  /** Infinite when it is unknown. */
  of(model: Model): number {
    const unknown = Number.POSITIVE_INFINITY;
    return Math.min(model.contextWindow ?? unknown, this.#learned.get(keyOf(model)) ?? unknown);
  }

  /** `refused` is the size of the request, which stands in for the window when the refusal names none. */
  learn(model: Model, refusal: string, refused: number): void {
    const window = statedWindow(refusal) ?? Math.max(refused, SMALLEST_GUESS);
    this.#learned.set(keyOf(model), Math.min(this.of(model), window));
  }
}

function keyOf({ provider, name }: Model): string {
  return `${provider} ${name}`;
}

function statedWindow(refusal: string): number | undefined {
  const figures = STATED.map((pattern) => Number(pattern.exec(refusal)?.[1]?.replaceAll(",", "")));
  return figures.find((figure) => figure >= SMALLEST_STATED);
}
