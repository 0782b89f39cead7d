const MOST_ENTRIES = 64;

/** Remembers the latest results. The keys can come from objects, so their number is bounded. */
export function cached<T>(compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, T>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      if (results.size >= MOST_ENTRIES) results.clear();
      result = compute(key);
      results.set(key, result);
    }
    return result;
  };
}
