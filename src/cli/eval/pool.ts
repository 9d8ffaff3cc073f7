/** Does `work` for each item, `jobs` at a time. After a failure no more is begun, and it is thrown once the rest have ended. */
export async function inParallel<Item, Value>(
  items: readonly Item[],
  jobs: number,
  work: (item: Item) => Promise<Value>,
): Promise<Value[]> {
  const queue = items.entries();
  const values: Value[] = [];
  const failures: unknown[] = [];
  async function worker(): Promise<void> {
    for (const [at, item] of queue) {
      if (failures.length > 0) return;
      try {
        values[at] = await work(item);
      } catch (error) {
        failures.push(error);
      }
    }
  }
  await Promise.all(Array.from({ length: jobs }, worker));
  if (failures.length > 0) throw failures[0];
  return values;
}
