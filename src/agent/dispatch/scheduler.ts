const READS_AT_ONCE = 16;

interface Job {
  alone: boolean | (() => boolean);
  start(alone: boolean): void;
}

/** Starts work in the order it was added. Reads overlap; anything else waits for all before it, and holds up all after. */
export class Scheduler {
  #queue: Job[] = [];
  #next = 0;
  #running = 0;
  #runningAlone = false;

  constructor(private readonly atOnce = READS_AT_ONCE) {}

  /** `alone` may be a function. It is called once the earlier work that runs alone has finished. */
  add<T>(alone: Job["alone"], work: (alone: boolean) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const start = (isAlone: boolean): void => {
        work(isAlone)
          .then(resolve, reject)
          .finally(() => this.#finished());
      };
      this.#queue.push({ alone, start });
      this.#advance();
    });
  }

  /** Resolves once everything added so far is over. */
  drained(): Promise<void> {
    return this.add(true, async () => {});
  }

  #finished(): void {
    this.#running--;
    this.#runningAlone = false;
    this.#advance();
  }

  #advance(): void {
    for (let job = this.#queue[this.#next]; job; job = this.#queue[this.#next]) {
      if (this.#runningAlone) return;
      if (typeof job.alone === "function") job.alone = job.alone();
      if (this.#running >= (job.alone ? 1 : this.atOnce)) return;
      this.#next++;
      this.#running++;
      this.#runningAlone = job.alone;
      job.start(job.alone);
    }
    this.#queue = [];
    this.#next = 0;
  }
}
