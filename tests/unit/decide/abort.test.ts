import { expect, test } from '@jest/globals';
import { job, pod, secret } from '../../harness/objects';
import { dryRun } from '../output/dry-run';

const work = job('ci-work', { completed: '2h' });
/** Three deletes in two namespaces. The pod is deleted with its Job. */
const objects = [
  work,
  pod('p', { owner: work, ended: '2h' }),
  secret('ci-1'),
  secret('ci-2', { namespace: 'other' }),
  secret('ci-young', { age: '1m' }),
];
const cap = { maxDeletes: 1, isSpentIn: () => true };
const reviewed = new Map(objects.map(({ metadata }) => [metadata.uid, { action: 'delete' }]));

test.each([
  { name: 'at the limit', options: { abortAbove: 3 }, aborted: false, deletes: 3 },
  { name: 'over the limit', options: { abortAbove: 2 }, aborted: true, deletes: 3 },
  { name: 'over a limit of 0', options: { abortAbove: 0 }, aborted: true, deletes: 3 },
  { name: 'over the limit before the cap', options: { abortAbove: 2, cap }, aborted: true, deletes: 3 },
  { name: 'at the limit before the cap', options: { abortAbove: 3, cap }, aborted: false, deletes: 1 },
  { name: 'over the limit, and reviewed', options: { abortAbove: 2, reviewed }, aborted: false, deletes: 3 },
])('a plan $name is aborted: $aborted', async ({ options, aborted, deletes }) => {
  const { plans, entries, problems } = await dryRun(objects, [{ prefix: 'ci-' }], options);
  expect(plans.map((each) => each.aborted !== undefined)).toEqual([aborted, aborted]);
  expect([...problems.errors]).toEqual(aborted ? [expect.stringMatching(/^the plan has 3 deletes/)] : []);
  expect(entries.filter(({ action }) => action === 'delete')).toHaveLength(deletes);
});
