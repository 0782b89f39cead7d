import { expect, test } from '@jest/globals';
import { buildSync } from 'esbuild';
import { mustRun } from '../../harness/processes';

/** The size of the young generation in MiB: at the start, and after the call and many more surviving objects. */
async function sizesAround({ selected, others = 0, limit = 0 }) {
  const contents = `
    import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
    import { optimizeFor } from './optimizer';
    const size = () => getHeapSpaceStatistics().find((each) => each.space_name === 'new_space').space_size / 2 ** 20;
    const allocate = () => (globalThis.survivors = Array.from({ length: 500_000 }, () => ({})));
    setFlagsFromString('--semi-space-growth-factor=1');
    process.memoryUsage.rss = () => 70 * 2 ** 20;
    process.constrainedMemory = () => ${limit} * 2 ** 20;
    const objects = [...Array(${selected}).fill(['a rule']), ...Array(${others}).fill([])];
    allocate();
    const before = size();
    optimizeFor({ snapshots: [{ objects }], selection: { rulesOf: (rules) => rules } }, objects.length);
    allocate();
    console.log(JSON.stringify([before, size()]));`;
  // Loading the source with tsx would already grow it.
  const stdin = { contents, resolveDir: 'src/cli' };
  const [{ text }] = buildSync({ stdin, bundle: true, platform: 'node', write: false }).outputFiles;
  return JSON.parse(await mustRun(process.execPath, [], { input: text }));
}

test('with many selected objects, the young generation grows to 4 MiB and no further', async () => {
  const [before, after] = await sizesAround({ selected: 3000 });
  expect(after).toBe(Math.max(before, 4));
});

test.each([
  { name: 'few selected objects among many', selected: 2999, others: 5000 },
  { name: 'too many objects for 128 MiB', selected: 3000, others: 80_000 },
  { name: 'a small container', selected: 3000, limit: 80 },
])('with $name, it keeps its size', async (run) => {
  const [before, after] = await sizesAround(run);
  expect(after).toBe(before);
});
