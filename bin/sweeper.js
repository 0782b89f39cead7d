#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';

// By default V8 trades memory for speed, and a large cluster would not fit in 128 MiB.
// These only take effect if they are set before the bundle loads.
setFlagsFromString('--semi-space-growth-factor=1');
setFlagsFromString('--heap-growing-percent=20');
// With so small a heap, waking other threads for each collection costs more than their help saves.
setFlagsFromString('--no-parallel-scavenge');
// The optimising compilers take 10 MiB, and more time than a short run wins back.
setFlagsFromString('--no-opt');
setFlagsFromString('--no-maglev');

const bundle = new URL('../dist/main.js', import.meta.url);
if (!existsSync(bundle)) {
  console.error('error: sweeper is not built: run `npm ci` in its checkout');
  process.exit(1);
}
const { main } = await import(bundle.href);
process.exit(await main(process.argv.slice(2)));
