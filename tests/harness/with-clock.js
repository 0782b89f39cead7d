// Runs the built CLI on a clock that is one second ahead for each byte in a file.
import { statSync } from 'node:fs';
import { main } from '../../dist/main.js';

const [file, ...args] = process.argv.slice(2);
process.exit(await main(args, { clock: () => performance.now() + statSync(file).size * 1000 }));
