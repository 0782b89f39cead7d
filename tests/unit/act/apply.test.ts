import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { apply } from '../../../src/act/apply';
import { goesApart, nextQueue } from '../../../src/act/schedule';
import { FreshSnapshots } from '../../../src/read/fresh-snapshots';
import { job, secret, times } from '../../harness/objects';
import { sweep } from '../decide/sweep';
import { faultyClient, refused } from './faulty-client';

/** Carries out a plan for each list of objects, as if each were a namespace. A write takes `seconds`. */
async function run(
  lists,
  { answer, concurrency = 4, mayWrite = true, events = false, seconds = 0, stopAfter }: any = {},
) {
  const state = { now: 0, underWay: 0, most: 0 };
  const { client, sent, stop } = faultyClient(async (request) => {
    state.most = Math.max(state.most, ++state.underWay);
    if (sent.length === stopAfter) stop();
    await nextTurn();
    state.underWay--;
    state.now += seconds * 1000;
    return answer?.(request);
  });
  const swept = await Promise.all(lists.map((objects) => sweep({ objects })));
  const plans = swept.map(({ plan }, index) => ({
    ...plan,
    snapshot: { ...plan.snapshot, namespace: `n${index}`, endedAt: seconds ? 0 : Infinity },
  }));
  const [outcomes, collected, recorded] = [{} as any, {}, []];
  const clock = () => state.now;
  const readAgain = async (earlier) => earlier.map((each) => ({ ...each, endedAt: state.now }));
  await apply(
    plans.map(async (plan) => [plan]),
    {
      client,
      clock,
      concurrency,
      markTime: 0,
      selection: swept[0].selection,
      complete: swept[0].complete,
      fresh: new FreshSnapshots(readAgain, clock, false),
      events: { record: async ({ object }) => void recorded.push(object.name) } as any,
      mayWrite: async () => mayWrite,
      mayCreateEvents: () => events,
      onOutcome({ object }, outcome, lost) {
        outcomes[object.name] = outcome;
        if (lost.length > 0) collected[object.name] = lost.map(({ name }) => name);
      },
    },
  );
  const results = Object.fromEntries(
    Object.entries<any>(outcomes).map(([name, { result }]) => [name, result]),
  );
  return {
    names: sent.map((request) => request.slice('DELETE '.length)),
    outcomes,
    results,
    collected,
    recorded,
    most: state.most,
  };
}

const done = (name) => job(name, { completed: '2h' });
const secrets = (stem, count) => times(count, (index) => secret(`ci-${stem}-${index}`));
const work = [done('ci-1'), secret('ci-1-token')];

test('a step starts after its prerequisite has ended, and other steps go on meanwhile', async () => {
  const { names } = await run([[...work, secret('ci-z', { age: '2h' })]]);
  expect(names).toEqual(['ci-1', 'ci-z', 'ci-1-token']);
});

test.each([
  { name: 'fails', error: refused(403), result: 'failed' },
  { name: 'meets a change', error: refused(409, 'Conflict'), result: 'changed' },
])('a step is skipped if its prerequisite $name', async ({ error, result }) => {
  const { names, results } = await run([work], { answer: () => error });
  expect([names, results]).toEqual([['ci-1'], { 'ci-1': result, 'ci-1-token': 'skipped' }]);
});

test('nothing is written where the account may not', async () => {
  const { names, outcomes } = await run([work], { mayWrite: false });
  expect([names, outcomes['ci-1'].note]).toEqual([[], 'a permission is missing']);
});

test('no more steps are under way than --concurrency allows', async () => {
  const { names, most } = await run([secrets('a', 10), secrets('b', 10)]);
  expect([names.length, most]).toEqual([20, 4]);
});

test('steps that wait for their prerequisites leave room for others', async () => {
  const jobs = times(8, (id) => {
    const idle = `${id + 2}h`;
    const data = ['a', 'b'].map((part) => secret(`ci-${id}-${part}`, { age: idle }));
    return [job(`ci-${id}`, { age: idle, completed: idle }), ...data];
  });
  expect((await run([jobs])).names.slice(0, 4)).toEqual(['ci-7', 'ci-6', 'ci-5', 'ci-4']);
});

test('a namespace keeps its turn until it must be read again', async () => {
  const { names } = await run([secrets('a', 6), secrets('b', 2)], { concurrency: 1, seconds: 5 });
  expect(names.map((name) => name[3]).join('')).toBe('aaabbaaa');
});

test('after a stop, one more step says so and none is sent', async () => {
  const { names, results } = await run([secrets('a', 5)], { concurrency: 1, stopAfter: 1 });
  expect([names.length, Object.values(results)]).toEqual([1, ['done', 'skipped']]);
});

test.each([
  { events: true, recorded: ['ci-a-1'] },
  { events: false, recorded: [] },
])('only a step that was done gets an Event, if the account may: $events', async ({ events, recorded }) => {
  const answer = (request) => (request.endsWith('0') ? refused(403) : undefined);
  expect((await run([secrets('a', 2)], { events, answer })).recorded).toEqual(recorded);
});

test('after three failed writes the rest are tried once, and after twenty they share one error', async () => {
  const { names, outcomes } = await run([secrets('a', 25)], { concurrency: 1, answer: () => refused(500) });
  const errors = new Set(Object.values<any>(outcomes).map(({ error }) => error));
  expect([names.length, errors.size]).toEqual([3 * 3 + 22, 21]);
});

test('a bug ends the run, and no further step starts', async () => {
  const names = [];
  const answer = (request) => (names.push(request), new TypeError('a bug'));
  await expect(run([secrets('a', 5)], { concurrency: 1, answer })).rejects.toThrow('a bug');
  expect(names).toHaveLength(1);
});

test.each([
  { name: 'both are deleted', failing: [], collected: { 'ci-2': ['key'] } },
  { name: 'the first delete fails', failing: ['DELETE ci-1'], collected: {} },
  { name: 'the second delete fails', failing: ['DELETE ci-2'], collected: {} },
])('what two Jobs own is collected only with the last of them: $name', async ({ failing, collected }) => {
  const owners = [done('ci-1'), done('ci-2')];
  const answer = (request) => (failing.includes(request) ? refused(403) : undefined);
  expect((await run([[...owners, secret('key', { owner: owners })]], { answer })).collected).toEqual(
    collected,
  );
});

describe('whose turn it is', () => {
  const queue = (size, more = {}): any => ({
    next: { action: 'delete' },
    underWay: { size },
    waiting: 0,
    ...more,
  });
  const failing = (size, how = 'failed') => queue(size, { isApart: true, failing: how });

  test.each([
    { name: 'the first with work', queues: [queue(1, { next: undefined }), queue(0), queue(0)], next: 1 },
    { name: 'none while all steps are under way', queues: [queue(5), queue(3)], next: -1 },
    { name: 'one whose steps wait for others', queues: [queue(23, { waiting: 16 })], next: 0 },
    { name: 'none while twice as many steps wait', queues: [queue(24, { waiting: 23 })], next: -1 },
    { name: 'deletes before reports', queues: [queue(0, { next: { action: 'report' } }), queue(0)], next: 1 },
    { name: 'reports when nothing else waits', queues: [queue(0, { next: { action: 'report' } })], next: 0 },
    {
      name: 'the others, although a failing one has all its steps under way',
      queues: [failing(8), queue(0)],
      next: 1,
    },
    { name: 'a failing one, up to a quarter', queues: [failing(1), queue(8)], next: 0 },
    { name: 'no failing one beyond a quarter', queues: [failing(2)], next: -1 },
    {
      name: 'no failing one beyond a half for all of them',
      queues: [failing(2), failing(2), failing(0)],
      next: -1,
    },
    {
      name: 'one that has recovered, at full speed',
      queues: [queue(7, { isApart: true }), queue(8)],
      next: 0,
    },
    {
      name: 'not one that has recovered and is at full speed',
      queues: [queue(8, { isApart: true })],
      next: -1,
    },
  ])('$name', ({ queues, next }) => {
    expect(queues.indexOf(nextQueue(queues, 8))).toBe(next);
  });

  test.each([
    { how: 'failed', throttled: 9, apart: true },
    { how: 'throttled', throttled: 3, apart: true },
    { how: 'throttled', throttled: 4, apart: false },
    { how: undefined, throttled: 0, apart: false },
  ])(
    'a namespace that is $how beside $throttled throttled ones goes apart: $apart',
    ({ how, throttled, apart }) => {
      const others = [failing(0), ...times(throttled, () => failing(0, 'throttled'))];
      expect(goesApart(queue(0, { failing: how }), others)).toBe(apart);
    },
  );
});
