import { expect, test } from '@jest/globals';
import { amountOf, storageOf } from '../../../src/read/facts';
import { costText, noCost, podCostOf } from '../../../src/scan/cost';
import { shellWord } from '../../../src/scan/next';
import { volume } from '../../harness/messy';
import { pod } from '../../harness/objects';

test.each([
  ['500m', 0.5],
  ['1.5Gi', 1.5 * 2 ** 30],
  ['2G', 2e9],
  ['1e3', 1000],
  [2, 2],
  ['9e999', 2 ** 63],
  ['-1', 0],
  ['much', 0],
  [undefined, 0],
])('the quantity %s is %s', (quantity, amount) => expect(amountOf(quantity)).toBe(amount));

const asks = (cpu, rest = {}) => ({ resources: { requests: { cpu } }, ...rest });
const sidecar = asks('1', { restartPolicy: 'Always' });

test.each([
  ['the sum of its containers', { containers: [asks('1'), asks('250m'), {}] }, 1250],
  ['its largest init container', { containers: [asks('1')], initContainers: [asks('3'), asks('2')] }, 3000],
  ['its sidecars too', { containers: [asks('1')], initContainers: [sidecar] }, 2000],
  ['a sidecar beside a later init container', { initContainers: [sidecar, asks('3')] }, 4000],
  [
    'its own request and overhead',
    { ...asks('4'), containers: [asks('1')], overhead: { cpu: '100m' } },
    4100,
  ],
])('a pod requests %s', (_, spec, millicores) => {
  expect(podCostOf(pod('a', { spec })).cpuMillicores).toBe(millicores);
});

test('the capacity of a claim counts before its request', () => {
  expect(storageOf(volume('a', '1Ki'))).toBe(1024);
  expect(storageOf(volume('a', '1Ki', { status: { capacity: { storage: '2Ki' } } }))).toBe(2048);
});

test.each([
  [{}, ''],
  [{ storageBytes: 3.6 * 2 ** 40 }, '3.6 TiB'],
  [{ storageBytes: 512 }, '512 B'],
  [{ cpuMillicores: 250, memoryBytes: 2 ** 29 }, '0.25 CPU, 512 MiB RAM'],
])('the cost %j reads "%s"', (cost, text) => expect(costText({ ...noCost(), ...cost })).toBe(text));

test.each([
  ['team=a', 'team=a'],
  ['ci-*', "'ci-*'"],
  ["it's $HOME", "'it'\\''s $HOME'"],
  ['a\nb', "$'a\\u000ab'"],
])('a shell gets %j as %s', (text, word) => expect(shellWord(text)).toBe(word));
