/** Made on first use: most calls meet few of a policy's patterns, and few of the programs in a table. */
export function lazy<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}
