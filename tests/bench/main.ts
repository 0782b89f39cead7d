import { availableParallelism, cpus } from 'node:os';
import { startControlPlane } from '../harness/control-plane';
import { SCENARIOS } from './scenarios';

/** `npm run bench -- orphans` runs only the rows whose name has that text. */
const wanted = SCENARIOS.filter(({ work }) => work.includes(process.argv[2] ?? ''));

try {
  console.log(`Node ${process.version}, ${availableParallelism()} cores (${cpus()[0]?.model})\n`);
  console.log('| work | target | measured | met |\n|---|---|---|---|');
  for (const { work, target, run } of wanted) {
    const { cluster, stop } = await startControlPlane();
    const { measured, met } = await run(cluster);
    stop();
    console.log(`| ${work} | ${target} | ${measured} | ${met ? 'yes' : 'no'} |`);
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
process.exit();
