import { readFileSync } from 'node:fs';
import { getHeapStatistics } from 'node:v8';
import { formatCount } from '../text/phrases';

const MIB = 1024 * 1024;
/** What deciding and reporting add for each object that was read. */
const BYTES_TO_JUDGE = 250;
const USABLE_SHARE = 0.85;

/** What the kernel cannot reclaim. The resident size would also count Node's own binary. */
function anonymousMemory(): number {
  try {
    return Number(/RssAnon:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'latin1'))?.[1]) * 1024;
  } catch {
    return NaN;
  }
}

/** V8's own figure includes the young generation, where nothing stays. */
function heapLimit(): number {
  const options = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const given = [...options.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  return given ? Number(given) * MIB : getHeapStatistics().heap_size_limit * USABLE_SHARE;
}

/** Says so, with the cure, if the objects read so far leave no room to judge them. */
export function memoryShortage(objectsHeld: number): string | undefined {
  const limits = [
    {
      limit: heapLimit(),
      used: getHeapStatistics().used_heap_size,
      name: "Node's heap limit (--max-old-space-size)",
    },
    {
      limit: process.constrainedMemory() || Infinity,
      used: anonymousMemory(),
      name: "the container's memory limit",
    },
  ];
  const short = limits.find(({ limit, used }) => used + objectsHeld * BYTES_TO_JUDGE > limit * USABLE_SHARE);
  if (!short) return undefined;
  const size = `${Math.round(short.limit / MIB)} MiB of memory (stopped at ${formatCount(objectsHeld)} objects)`;
  return `the cluster is too large for ${size}: split the run by namespace, or raise ${short.name}`;
}
