/** `push` reserves room for 17, which adds up over tens of thousands of short lists. */
const COPIED_BELOW = 4;

/** Gathers items under each of their keys. */
export function indexBy<T>(
  items: Iterable<T>,
  keysOf: (item: T) => Iterable<string> | undefined,
): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items) {
    for (const key of keysOf(item) ?? []) {
      const others = index.get(key) ?? [];
      if (others.length < COPIED_BELOW) index.set(key, others.concat([item]));
      else others.push(item);
    }
  }
  return index;
}
