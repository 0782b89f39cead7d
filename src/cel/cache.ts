import { getOrAdd } from '../util/index-by';
const MOST_ENTRIES = 64;

/** Remembers the latest results. The keys can come from objects, so their number is bounded. */
export function cached<T>(compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, T>();
  return (key) => {
    if (results.size >= MOST_ENTRIES && !results.has(key)) results.clear();
    return getOrAdd(results, key, () => compute(key));
  };
}
