import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import type { Reading } from '../read/source';

const MIB = 1024 * 1024;
/** With fewer, compiling takes more time than it saves. */
const MIN_SELECTED = 3000;
const MEMORY_TARGET = 128 * MIB;
/** For the compiler and the larger young generation. */
const BYTES_FOR_SPEED = 12 * MIB;
/** What a run needs after its reading: for the plan and its outcomes, and for reading and planning again. */
const BYTES_PER_OBJECT = 650;
/** In a smaller one, the requests in flight are copied at almost every collection. */
const YOUNG_GENERATION_BYTES = 4 * MIB;
const FILLER_BYTES = 32 * 1024;

function youngGenerationBytes(): number {
  return getHeapSpaceStatistics().find((space) => space.space_name === 'new_space')?.space_size ?? Infinity;
}

/** A running process cannot set this size. V8 multiplies it by the factor whenever enough objects have survived. */
function growYoungGeneration(): void {
  setFlagsFromString('--semi-space-growth-factor=2');
  const survivors: unknown[] = [];
  while (Math.max(youngGenerationBytes(), survivors.length * FILLER_BYTES) < YOUNG_GENERATION_BYTES)
    survivors.push(new Array(FILLER_BYTES / 8));
  setFlagsFromString('--semi-space-growth-factor=1');
}

/**
 * Turns on the optimising compiler that `bin/sweeper.js` turned off, and enlarges the young generation, if many writes
 * may follow and memory allows. Says whether it did.
 */
export function optimizeFor(
  { snapshots, selection }: Pick<Reading, 'snapshots' | 'selection'>,
  objectsRead: number,
): boolean {
  let selected = 0;
  for (const { objects } of snapshots)
    for (const object of objects) if (selection.rulesOf(object).length > 0) selected++;
  if (selected < MIN_SELECTED) return false;
  // Where there is no limit, Node gives 0 or a huge number.
  const limit = Math.min(process.constrainedMemory() || Infinity, MEMORY_TARGET);
  const needed = process.memoryUsage.rss() + BYTES_FOR_SPEED + objectsRead * BYTES_PER_OBJECT;
  if (needed > limit) return false;
  setFlagsFromString('--opt');
  growYoungGeneration();
  return true;
}
