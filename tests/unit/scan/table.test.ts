import { expect, test } from '@jest/globals';
import { layoutOf } from '../../../src/output/layout';
import { markdownLines } from '../../../src/scan/markdown';
import { nextSteps } from '../../../src/scan/next';
import { tableLines } from '../../../src/scan/table';
import { Problems } from '../../../src/util/problems';
import { EVERY_INCIDENT } from '../../harness/incidents';
import { requesting } from '../../harness/messy';
import { ago, object, pod, secret, times } from '../../harness/objects';
import { scanOf } from './scan';

const namespaceAt = (index) => `team-${index}-production-europe-west-with-a-long-name`;
const objects = [
  ...EVERY_INCIDENT,
  secret('marked', { annotations: { 'sweeper/marked': ago('1h') } }),
  ...times(100, (index) => [
    object('Namespace', namespaceAt(index), { labels: { 'a|b': `<b>${index % 9}` } }),
    pod('migrate-1', {
      namespace: namespaceAt(index),
      incarnation: `${index}`,
      phase: 'Pending',
      spec: requesting(`${index + 100}`, '1Gi'),
    }),
  ]),
];

async function linesOf(verbose, groupBy?) {
  const scan = await scanOf(objects, { groupBy });
  const next = nextSteps(scan, [['-A']]);
  return {
    table: tableLines(scan, next, layoutOf({ isTTY: false, columns: 0 }, {}), verbose),
    markdown: [...markdownLines(scan, next, new Problems(), verbose)].join('\n'),
  };
}

test.each([undefined, 'a|b'])(
  'the table of a messy cluster fits one screen, with --group-by %s',
  async (groupBy) => {
    const { table } = await linesOf(false, groupBy);
    expect(table.filter((line) => line.length > 80)).toEqual([]);
    expect(table.length).toBeLessThanOrEqual(24);
    expect(table.join('\n')).toMatch(/^-v lists \d+ more rows/m);
    expect(table.some((line) => line.startsWith('A|B'))).toBe(groupBy !== undefined);
  },
);

test('the largest cost comes first, and a namespace is cut before a name', async () => {
  const { table } = await linesOf(false);
  expect(table.find((line) => line.includes('/migrate-1 '))).toMatch(/….*\/migrate-1 .* 199 CPU/);
});

test('the verbose table has every family with its whole name', async () => {
  const { table } = await linesOf(true);
  expect(table.filter((line) => line.includes('-long-name/migrate-1 '))).toHaveLength(100);
});

test("a namespace's label stays text in Markdown", async () => {
  const { markdown } = await linesOf(false, 'a|b');
  expect(markdown).toMatch(/^\| a\\\|b \| left over [^]*^\| \\<b\\>0 \|/m);
});
