import { setFlagsFromString } from 'node:v8';

const MIB = 1024 * 1024;
/** With fewer, compiling takes more time than it saves. */
const MIN_WRITES = 3000;
const MEMORY_TARGET = 128 * MIB;
const COMPILER_BYTES = 10 * MIB;
/** What a run still needs after its plan: for the outcomes, and for reading and planning again. */
const BYTES_PER_OBJECT = 250;

/** Turns on the optimising compiler that `bin/sweeper.js` turned off, if many writes follow and memory allows. */
export function optimizeForWrites(writes: number, objectsRead: number): void {
  if (writes < MIN_WRITES) return;
  // Where there is no limit, Node gives 0 or a huge number.
  const limit = Math.min(process.constrainedMemory() || Infinity, MEMORY_TARGET);
  const needed = COMPILER_BYTES + objectsRead * BYTES_PER_OBJECT;
  if (process.memoryUsage.rss() + needed <= limit) setFlagsFromString('--opt');
}
