import { expect, test } from '@jest/globals';
import { ago, claim, job, object, pod, secret } from '../../harness/objects';
import { checkAfter, textOf } from './check';

const [work, data, key] = [
  job('ci-1', { completed: '2h' }),
  claim('ci-1-data', { bound: true }),
  secret('ci-key'),
];
const marked = secret('ci-key', { age: '9d', annotations: { 'sweeper/marked': ago('2d') } });
const grace = { grace: '1d' };
const keptNamespace = object('Namespace', 'ci', { labels: { 'sweeper/keep': '' } });
const older = job('ci-0', { age: '1d', completed: '2h' });

test.each<any>([
  ['a mark, if nothing changed', 'mark: allowed', [key], [key]],
  ['a mark, if a pod now mounts it', 'mark: kept: in-use', [key], [key, pod('p', { uses: key })]],
  [
    'a mark, if a pod now names it',
    'mark: kept: named-by',
    [key],
    [key, pod('p', { annotations: { a: 'ci-key' } })],
  ],
  ['a mark, if its Namespace is now protected', 'mark: kept: protected', [key], [key, keptNamespace]],
  ['the mark of a claim, whose Job is only marked', 'mark: allowed', [work, data], [work, data]],
  [
    'the mark of a claim, if its Job is new',
    'mark: kept: job-kept, holds-data',
    [work, data],
    [job('ci-1', { incarnation: 2 }), data],
  ],
  [
    'an unmark, even if its user is gone again',
    'unmark: allowed',
    [marked, pod('p', { uses: key })],
    [marked],
  ],
  ['a delete that is due, if nothing changed', 'delete: allowed', [marked], [marked]],
  [
    'a delete that is due, if a pod now mounts it',
    'delete: kept: in-use',
    [marked],
    [marked, pod('p', { uses: key })],
  ],
  [
    'a delete, if it is now the last of its series',
    'delete: kept: recent',
    [work, older],
    [older],
    { keepLast: 1 },
  ],
])('the check before %s gives "%s"', async (_, expected, objects, later, rule = grace) => {
  const { steps, check } = await checkAfter({ objects, rule }, later);
  const step = steps.find(({ object }) => object.bound) ?? steps[0];
  expect(`${step.action}: ${textOf(await check.cancellationOf(step))}`).toBe(expected);
});
