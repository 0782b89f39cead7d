import { setFlagsFromString } from 'node:v8';

const MIB = 1024 * 1024;
/** With fewer, compiling takes more time than it saves. */
const MIN_WRITES = 3000;
const MEMORY_TARGET = 128 * MIB;
/** The compiler takes about 15 MiB. The rest is for reading a namespace again. */
const MEMORY_NEEDED = 40 * MIB;

/** Turns on the optimising compiler that `bin/sweeper.js` turned off, if many writes follow and memory allows. */
export function optimizeForWrites(writes: number): void {
  // Where there is no limit, Node gives 0 or a huge number.
  const limit = Math.min(process.constrainedMemory() || Infinity, MEMORY_TARGET);
  if (writes >= MIN_WRITES && process.memoryUsage.rss() + MEMORY_NEEDED <= limit) setFlagsFromString('--opt');
}
