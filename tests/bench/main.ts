import { availableParallelism, cpus } from 'node:os';
import { startControlPlane } from '../harness/control-plane';
import { BACKUPS } from './backups';
import { GROWTH } from './growth';
import { MEMORY } from './memory';
import { SPEED } from './speed';

/**
 * Each yields rows of work, target, what was measured, and whether it is met. One that has a parameter gets a control
 * plane of its own.
 */
const SCENARIOS = { ...SPEED, ...GROWTH, ...MEMORY, ...BACKUPS };

/** `npm run bench -- orphans owners` runs only those scenarios. */
const wanted = Object.entries(SCENARIOS).filter(
  ([name]) => process.argv.length < 3 || process.argv.includes(name),
);

try {
  console.log(`Node ${process.version}, ${availableParallelism()} cores (${cpus()[0]?.model})\n`);
  console.log('| work | target | measured | met |\n|---|---|---|---|');
  for (const [, run] of wanted) {
    const plane = run.length > 0 ? await startControlPlane() : undefined;
    for await (const [work, target, measured, met] of run(plane))
      console.log(`| ${work} | ${target} | ${measured} | ${met ? 'yes' : 'no'} |`);
    plane?.stop();
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
process.exit();
