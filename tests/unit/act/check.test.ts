import { expect, test } from '@jest/globals';
import { claim, job, object, pod, secret } from '../../harness/objects';
import { checkAfter, textOf } from './check';

const [work, data] = [job('ci-1', { completed: '2h' }), claim('ci-1-data', { bound: true })];
const WAITS = 'Job/ci-1 had to be deleted first, and is still there';

test.each<any>([
  { name: 'its Job, which the run deleted, still accounts for it', later: [data], is: 'allowed' },
  { name: 'so does a Job that was gone already', ofJob: { result: 'gone' }, later: [data], is: 'allowed' },
  { name: 'so does a Job that was read just before its delete', later: [work, data], is: 'allowed' },
  { name: 'a Job that a finalizer holds keeps it', ofJob: { held: true }, later: [work, data], is: WAITS },
  ...['changed', 'failed', 'skipped', 'kept'].map((result) => ({
    name: `a Job whose result is ${result} keeps it`,
    ofJob: { result },
    later: [work, data],
    is: WAITS,
  })),
  {
    name: 'a new Job of the same name keeps it',
    later: [job('ci-1', { incarnation: 2 }), data],
    is: 'kept: job-kept',
  },
  { name: 'a new pod keeps it', later: [data, pod('late', { uses: data })], is: 'kept: in-use' },
  {
    name: 'its own new mark keeps it',
    later: [claim('ci-1-data', { labels: { 'sweeper/keep': '' } })],
    is: 'kept: protected',
  },
  { name: 'if it is gone, the server is left to say so', later: [], is: 'allowed' },
])('the check before the delete of a bound PVC: $name', async ({ ofJob, later, is }) => {
  const { steps, check } = await checkAfter({ objects: [work, data] }, later);
  check.record(steps[0], { result: 'done', ...ofJob });
  expect(textOf(await check.cancellationOf(steps[1]))).toBe(is);
});

const boss = object('Widget', 'boss');
const labelled = (labels, options = {}) => job('ci-1', { completed: '2h', labels, ...options });

test.each<any>([
  {
    name: 'a new live owner keeps it',
    later: [labelled({ a: 'a' }, { owner: boss }), boss],
    is: 'kept: owner-alive',
  },
  {
    name: 'a new owner that is gone does not',
    later: [labelled({ a: 'a' }, { owner: boss })],
    is: 'allowed',
  },
  { name: 'it is skipped if no rule selects it', later: [labelled({})], is: 'no rule selects it now' },
  {
    name: 'it is skipped if another rule decides',
    later: [labelled({ b: 'b' })],
    is: 'the rule second now decides on it',
  },
  {
    name: 'it is skipped if it would take along more than was planned',
    later: [labelled({ a: 'a' }), secret('new', { owner: work })],
    is: 'it now also owns Secret/new',
  },
  {
    name: 'a finished pod more is no reason to skip it',
    later: [labelled({ a: 'a' }), pod('old', { owner: work, ended: '2h' })],
    is: 'allowed',
  },
])('the check before the delete of a Job: $name', async ({ later, is }) => {
  const rules = [{ selector: 'a' }, { name: 'second', selector: 'b' }];
  const { steps, check } = await checkAfter({ objects: [labelled({ a: 'a' })], rules }, later);
  expect(textOf(await check.cancellationOf(steps[0]))).toBe(is);
});
