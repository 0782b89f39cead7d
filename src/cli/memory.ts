import { readFileSync } from 'node:fs';
import { getHeapStatistics } from 'node:v8';
import { collectGarbage } from '../util/garbage';

const MIB = 1024 * 1024;
const MEASURE_EVERY_MS = 5;
/** Reading one large object can leave tens of megabytes of garbage before anyone calls the check. */
const TIMER_MS = 10;
/** The rest of a limit is left for the report. */
const USABLE_SHARE = 0.85;
/** The share of a limit that garbage may add, or a run near its limit would do nothing but collect it. */
const GARBAGE_SHARE = 0.03;
/** Buffers that were read from the network and are dead. V8 would let tens of megabytes gather. */
const MAX_DEAD_BUFFERS = 3 * MIB;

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

/**
 * Calls `onShortage` once, with the fix, before the kernel or V8 would end the process without a word. It checks on
 * a timer, and whenever the returned function is called, which is cheap: call it in every long loop, and with
 * `bytesToCome` before a large allocation.
 */
export function watchMemory(onShortage: (message: string) => void): (bytesToCome?: number) => void {
  const limits = [
    {
      name: "Node's heap limit (--max-old-space-size)",
      bytes: heapLimit(),
      used: () => getHeapStatistics().used_heap_size,
    },
    {
      name: "the container's memory limit",
      bytes: process.constrainedMemory(),
      used: anonymousMemory,
    },
  ]
    // Where there is no limit, Node gives 0 or a huge number.
    .filter(({ bytes }) => bytes > 0 && bytes < Number.MAX_SAFE_INTEGER)
    .map((limit) => ({ ...limit, live: 0 }));
  let measuredAt = -Infinity;
  let announced = 0;
  let liveBuffers = getHeapStatistics().external_memory;
  let short = false;

  const check = (bytesToCome = 0): void => {
    announced += bytesToCome;
    if (announced < MIB && performance.now() - measuredAt < MEASURE_EVERY_MS) return;
    measuredAt = performance.now();
    announced = 0;
    const buffers = getHeapStatistics().external_memory;
    liveBuffers = Math.min(liveBuffers, buffers);
    const nearLimit = limits.some(
      ({ bytes, used, live }) =>
        used() + bytesToCome > Math.max(bytes * USABLE_SHARE, live) + bytes * GARBAGE_SHARE,
    );
    if (!nearLimit && buffers - liveBuffers < MAX_DEAD_BUFFERS) return;

    const exceeded = (): (typeof limits)[number] | undefined => {
      collectGarbage();
      for (const limit of limits) limit.live = limit.used();
      measuredAt = performance.now();
      liveBuffers = getHeapStatistics().external_memory;
      return limits.find(({ bytes, live }) => live + bytesToCome > bytes * USABLE_SHARE);
    };
    // V8 frees in the background. A second collection waits for the first to finish.
    const limit = exceeded() && !short && exceeded();
    if (!limit) return;
    short = true;
    const fix = `split the run by namespace, or raise ${limit.name}. With --from, split the file`;
    onShortage(`the run is too large for ${Math.round(limit.bytes / MIB)} MiB of memory: ${fix}`);
  };
  setInterval(check, TIMER_MS).unref();
  return check;
}
