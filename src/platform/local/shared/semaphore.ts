interface Waiter {
  owner: object;
  admit(): void;
}

/** So many permits, given out in the order asked for. An owner has one at most, however often it asks. */
export class Semaphore {
  readonly #count: number;
  readonly #owners = new Set<object>();
  #waiters: Waiter[] = [];

  constructor(count: number) {
    this.#count = count;
  }

  get free(): number {
    return this.#count - this.#owners.size;
  }

  has(owner: object): boolean {
    return this.#owners.has(owner);
  }

  /** Rejects when `signal` aborts first. */
  take(owner: object, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        this.#waiters = this.#waiters.filter((other) => other !== waiter);
        reject(signal.reason);
      };
      const admit = (): void => {
        signal.removeEventListener("abort", giveUp);
        resolve();
      };
      const waiter = { owner, admit };
      signal.addEventListener("abort", giveUp);
      this.#waiters.push(waiter);
      this.#advance();
    });
  }

  /** Takes a permit even if none is free. Nobody else is admitted until that is made up for. */
  seize(owner: object): void {
    this.#owners.add(owner);
    this.#advance();
  }

  give(owner: object): void {
    this.#owners.delete(owner);
    this.#advance();
  }

  #advance(): void {
    this.#waiters = this.#waiters.filter(({ owner, admit }) => {
      if (this.free <= 0 && !this.has(owner)) return true;
      this.#owners.add(owner);
      admit();
      return false;
    });
  }
}
