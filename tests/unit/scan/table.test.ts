import { expect, test } from '@jest/globals';
import { POD } from '../../../src/kube/kinds';
import { layoutOf } from '../../../src/output/layout';
import { tableLines } from '../../../src/scan/table';
import { times } from '../../harness/objects';

const cost = { storageBytes: 2 ** 42, cpuMillicores: 120_500, memoryBytes: 2 ** 39 };
const namespaceAt = (index) => `team-${index}-production-europe-west-with-a-long-name`;
const scan: any = {
  origin: { file: 'dump.yaml' },
  scope: { namespaces: 'all', excluded: ['kube-system'] },
  totals: { read: 10_000, leftOver: 9000, ...cost },
  marked: [],
  presets: times(20, (index) => ({ name: `preset-${index}`, delete: 1000, report: 1000, nudge: 0, ...cost })),
  families: times(300, (index) => ({
    ...{
      namespace: namespaceAt(index),
      kind: POD,
      pattern: 'migrate-*',
      state: 'stuck',
      reason: 'Unschedulable',
    },
    ...{ members: [{ name: 'migrate-1' }], dependents: 0, oldestSeconds: 1e7, ...cost },
  })),
  namespaces: times(300, (index) => ({ name: namespaceAt(index), read: 3000, leftOver: 3000, ...cost })),
};
const linesOf = (verbose) => [
  ...tableLines(scan, { title: '', commands: [] }, layoutOf({ isTTY: false, columns: 0 }, {}), verbose),
];

test('the table of a large cluster fits one screen, and cuts a namespace before a name', () => {
  const lines = linesOf(false);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(lines.length).toBeLessThanOrEqual(40);
  expect(lines.join('\n')).toMatch(/….*\/migrate-\* [^]*and 294 more/);
});

test('the verbose table has every family with its whole name', () => {
  expect(linesOf(true).filter((line) => line.includes('-long-name/migrate-* '))).toHaveLength(300);
});
