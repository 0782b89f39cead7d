// Runs the built CLI with a test's timeouts, and on a clock that the test controls.
import { statSync } from 'node:fs';
import { main } from '../../dist/main.js';

const [options, ...args] = process.argv.slice(2);
const { clockFile, timeouts } = JSON.parse(options);

/** Real time counts so little that a run on a busy machine makes the same requests as on a quiet one. */
const CLOCK_SPEED = 0.01;

/** A test moves the clock on by one second for each byte that it adds to the file. */
const skippedMs = () => (clockFile ? statSync(clockFile).size * 1000 : 0);

process.exit(await main(args, { clock: () => performance.now() * CLOCK_SPEED + skippedMs(), timeouts }));
