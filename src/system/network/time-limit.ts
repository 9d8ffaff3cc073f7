/** Time that is shared by several steps, and does not run between them. */
export class TimeLimit {
  private left: number;

  constructor(
    private readonly milliseconds: number,
    private readonly signal: AbortSignal,
  ) {
    this.left = milliseconds;
  }

  /** The step's signal fires when the time is up, and when the caller's does. */
  async spend<T>(subject: string, step: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const late = new AbortController();
    const message = `${subject} took longer than the limit of ${this.milliseconds / 1000} s. Try again later.`;
    const timer = setTimeout(() => late.abort(new Error(message)), Math.max(this.left, 0));
    const start = performance.now();
    try {
      const result = await step(AbortSignal.any([this.signal, late.signal]));
      this.signal.throwIfAborted();
      return result;
    } finally {
      clearTimeout(timer);
      this.left -= performance.now() - start;
    }
  }
}
