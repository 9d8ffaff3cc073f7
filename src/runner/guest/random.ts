// Every program starts from one image of memory, so QuickJS's own generator would give each the same numbers.

export type Seed = [number, number, number, number];

/** Chris Doty-Humphrey's SFC generator, from four 32-bit words. */
export function seededRandom([a, b, c, counter]: Seed): () => number {
  function word(): number {
    const sum = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return sum;
  }
  return function random() {
    return ((word() >>> 6) * 2 ** 27 + (word() >>> 5)) / 2 ** 53;
  };
}
