/** `push` reserves room for 17, which adds up over tens of thousands of short lists. */
const COPIED_BELOW = 4;

/** Gathers items under each of their keys. */
export function indexBy<T>(
  items: Iterable<T>,
  keysOf: (item: T) => Iterable<string> | undefined,
): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items) for (const key of keysOf(item) ?? []) addTo(index, key, item);
  return index;
}

/** Adds an item to the list that a map has under a key. */
export function addTo<K, T>(index: Map<K, T[]>, key: K, item: T): void {
  const others = index.get(key) ?? [];
  if (others.length < COPIED_BELOW) index.set(key, others.concat([item]));
  else others.push(item);
}
