import { expect, test } from '@jest/globals';
import { labelOf } from '../../../src/util/text';
import { job, pod, secret } from '../../harness/objects';
import { byLabel, sweep } from './sweep';

const done = (name, options = {}) => job(name, { completed: '2h', ...options });
const [first, second] = [done('ci-1'), done('ci-2')];
const worker = pod('worker', { owner: first, ended: '2h' });

test.each<any>([
  {
    name: 'dependents at every depth, selected or not',
    objects: [first, worker, secret('key', { owner: worker }), secret('ci-1-key', { owner: first })],
    lists: { 'Job/ci-1': ['Pod/worker', 'Secret/ci-1-key', 'Secret/key'] },
  },
  {
    name: 'not an object whose other owner stays',
    objects: [first, job('ci-2'), secret('key', { owner: [first, second] })],
    lists: {},
  },
  {
    name: 'an object whose other owner is gone',
    objects: [first, secret('key', { owner: [first, second] })],
    lists: { 'Job/ci-1': ['Secret/key'] },
  },
  {
    name: 'an object whose owners are all deleted, under each of them',
    objects: [first, second, secret('key', { owner: [first, second] })],
    lists: { 'Job/ci-1': ['Secret/key'], 'Job/ci-2': ['Secret/key'] },
  },
  {
    name: 'not an object whose other owner is over the cap',
    objects: [first, second, secret('key', { owner: [first, second] })],
    maxDeletes: 1,
    lists: {},
  },
  {
    name: 'nothing with the orphan finalizer',
    objects: [done('ci-1', { finalizers: ['orphan'] }), worker],
    lists: {},
  },
  {
    name: 'nothing below a dependent that has the orphan finalizer',
    objects: [
      first,
      pod('worker', { owner: first, ended: '2h', finalizers: ['orphan'] }),
      secret('key', { owner: worker }),
    ],
    lists: { 'Job/ci-1': ['Pod/worker'] },
  },
  { name: 'nothing in a rule that reports', objects: [first, worker], rule: { action: 'report' }, lists: {} },
])('a delete takes along $name', async ({ lists, ...situation }) => {
  const taking = (await sweep(situation)).decisions.filter(({ takesAlong }) => takesAlong?.length);
  expect(byLabel(taking, ({ takesAlong }) => takesAlong.map(labelOf).sort())).toEqual(lists);
});

test('a never-started Job with the orphan finalizer stays, since its Pending pod would be left behind', async () => {
  const waiting = job('ci-1', { finalizers: ['orphan'] });
  const objects = [waiting, pod('pending', { owner: waiting, phase: 'Pending' })];
  const { decisions } = await sweep({ objects, rule: { neverStarted: '2h' } });
  expect(decisions).toMatchObject([{ action: 'keep', reasons: [{ code: 'active-pod' }] }]);
});
