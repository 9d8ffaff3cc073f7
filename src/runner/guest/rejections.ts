// Finds the rejections that nobody handled, which QuickJS keeps to itself.

const { apply, defineProperty } = Reflect;
const NativePromise = Promise;
const nativeThen = Promise.prototype.then;

export interface Rejections {
  /** Counts the promise as unhandled if it rejects with nothing waiting on it. */
  watch<T>(promise: T): T;
  /** The same, at less cost, for a promise that the caller has just rejected. */
  rejected(promise: object, reason: unknown): void;
  firstUnhandled(): { reason: unknown } | undefined;
}

/** `onReject` sees each reason given to `Promise.reject`. */
export function trackRejections(onReject: (reason: unknown) => void): Rejections {
  // Methods are bound now, so that what a program does to the prototypes cannot reach them.
  const handled = new WeakSet<object>();
  const markHandled = handled.add.bind(handled);
  const isHandled = handled.has.bind(handled);
  const unhandled = new Map<object, unknown>();
  const remember = unhandled.set.bind(unhandled);
  const forget = unhandled.delete.bind(unhandled);
  const forEachUnhandled = unhandled.forEach.bind(unhandled);
  let watching = false;

  function handle(promise: object): void {
    markHandled(promise);
    forget(promise);
  }

  function rejected(promise: object, reason: unknown): void {
    if (!isHandled(promise)) remember(promise, reason);
  }

  function watch<T>(promise: T): T {
    if (!(promise instanceof NativePromise)) return promise;
    watching = true;
    try {
      apply(nativeThen, promise, [undefined, (reason: unknown) => rejected(promise, reason)]);
    } finally {
      watching = false;
    }
    return promise;
  }

  function firstUnhandled() {
    let first: { reason: unknown } | undefined;
    forEachUnhandled((reason) => {
      first ??= { reason };
    });
    return first;
  }

  // Reading `constructor` is the only trace that `await` leaves on a promise.
  defineProperty(Promise.prototype, "constructor", {
    configurable: false,
    get(this: object) {
      if (!watching) handle(this);
      return NativePromise;
    },
  });
  // biome-ignore lint/suspicious/noThenProperty: this is the real `then`, watched
  Promise.prototype.then = function then(this: object, onValue: unknown, onError: unknown) {
    handle(this);
    return watch(apply(nativeThen, this, [onValue, onError]));
  };
  for (const name of ["reject", "all", "any", "race", "try", "withResolvers"] as const) {
    const native = Promise[name];
    defineProperty(Promise, name, {
      value(this: unknown, ...args: unknown[]) {
        if (name === "reject") onReject(args[0]);
        const made = apply(native, this, args);
        watch(name === "withResolvers" ? made.promise : made);
        return made;
      },
    });
  }
  return { watch, rejected, firstUnhandled };
}
