/** The digest of each file that an `intact` rule covers, by its path. */
export type Survey = (signal: AbortSignal) => Promise<ReadonlyMap<string, string>>;

/** Notices when a protected file has changed, by whatever means, so that no pass is won by changing the test. */
export class ProtectedFiles {
  readonly #survey: Survey;
  readonly #digestOf: (path: string) => string;
  #original: ReadonlyMap<string, string> = new Map();
  #surveyedThisTurn = false;
  /** Those that differed when the last turn ended. Any other difference since then is the user's own edit. */
  #tampered: readonly string[] = [];

  constructor(survey: Survey, digestOf: (path: string) => string) {
    this.#digestOf = digestOf;
    this.#survey = survey;
  }

  /** Before a turn's first change. */
  async remember(signal: AbortSignal): Promise<void> {
    if (this.#surveyedThisTurn) return;
    const kept = [...this.#original].filter(([path]) => this.#tampered.includes(path));
    this.#original = new Map([...(await this.#survey(signal)), ...kept]);
    this.#surveyedThisTurn = true;
  }

  async differing(signal: AbortSignal): Promise<string[]> {
    await this.remember(signal);
    // Not surveyed again, since a new ignore rule would make a file seem gone.
    return [...this.#original].flatMap(([path, digest]) => (this.#digestOf(path) === digest ? [] : path));
  }

  async endTurn(): Promise<void> {
    if (this.#surveyedThisTurn) this.#tampered = await this.differing(new AbortController().signal);
    this.#surveyedThisTurn = false;
  }
}
