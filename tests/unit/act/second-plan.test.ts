import { describe, expect, test } from '@jest/globals';
import { checkFor } from '../../../src/act/check';
import { Progress } from '../../../src/decide/recheck';
import { FreshSnapshots } from '../../../src/read/fresh-snapshots';
import { labelOf } from '../../../src/util/text';
import { ago, claim, job, NOW, object, pod, secret, times } from '../../harness/objects';
import { completerOf, snapshotOf, sweep } from '../decide/sweep';
import { checkAfter, textOf } from './check';

const done = (name, options = {}) => job(name, { age: '9d', completed: '9d', ...options });
const due = { age: '9d', annotations: { 'sweeper/marked': ago('2d') } };
const work = done('ci-1', due);
const grace = { grace: '1d' };
const stepFor = (steps, label) => steps.find(({ object }) => labelOf(object) === label);

describe.each([
  { name: 'with all steps in the second plan', oneByOne: false },
  { name: 'with only one step in it', oneByOne: true },
])('$name', ({ oneByOne }) => {
  test.each<any>([
    {
      name: 'a Job is deleted with a Secret that is still due',
      later: [work, secret('ci-key', { ...due, owner: work })],
      is: 'allowed',
    },
    {
      name: 'a Job waits for a Secret that it owns and that was just written',
      later: [work, secret('ci-key', { ...due, owner: work, written: '1s' })],
      is: 'kept: in-grace',
    },
    {
      name: 'a Job waits for a Secret that it owns and that lost its mark',
      later: [work, secret('ci-key', { age: '9d', owner: work })],
      is: 'kept: in-grace',
    },
    {
      name: 'a Job that lost its own mark is not deleted',
      later: [done('ci-1'), secret('ci-key', { ...due, owner: work })],
      is: 'its rule would now mark it',
    },
  ])('$name', async ({ later, is }) => {
    const objects = [work, secret('ci-key', { ...due, owner: work })];
    const { steps, check } = await checkAfter({ objects, rule: grace }, later, { oneByOne });
    expect(textOf(await check.cancellationOf(stepFor(steps, 'Job/ci-1')))).toBe(is);
  });

  test('a mark counts on the Job that waits with it', async () => {
    const marked = done('ci-1', { annotations: { 'sweeper/marked': ago('1h') } });
    const objects = [marked, claim('ci-1-data', { bound: true })];
    const { steps, check } = await checkAfter({ objects, rule: grace }, objects, { oneByOne });
    expect([steps.length, textOf(await check.cancellationOf(steps[0]))]).toEqual([1, 'allowed']);
  });
});

test('a new mark counts from the time of the fresh snapshot, however long the run has taken', async () => {
  const objects = [secret('ci-key')];
  const { steps, check } = await checkAfter({ objects, rule: { grace: '10s' } }, objects, { now: NOW + 15 });
  expect([steps[0].action, textOf(await check.cancellationOf(steps[0]))]).toEqual(['mark', 'allowed']);
});

test('a Job that appears during the run stays, and so does the Secret that it uses', async () => {
  const key = secret('ci-key');
  const { steps, check } = await checkAfter({ objects: [key] }, [key, done('ci-late', { uses: key })]);
  expect(textOf(await check.cancellationOf(steps[0]))).toBe('kept: in-use');
});

test('a delete that now needs another one waits until that has happened', async () => {
  const [key, other] = [secret('ci-key', { age: '20d' }), done('ci-2')];
  const { steps, check } = await checkAfter({ objects: [key, other] }, [key, done('ci-2', { uses: key })]);
  const step = stepFor(steps, 'Secret/ci-key');
  expect(textOf(await check.cancellationOf(step))).toBe(
    'Job/ci-2 had to be deleted first, and is still there',
  );
  check.record(stepFor(steps, 'Job/ci-2'), { result: 'done' });
  expect(textOf(await check.cancellationOf(step))).toBe('allowed');
});

test('what the run has deleted is not judged again', async () => {
  const [first, token] = [done('ci-1'), secret('ci-1-token')];
  const later = [done('ci-1', { labels: { 'sweeper/keep': '' } }), token];
  const { steps, check } = await checkAfter({ objects: [first, token] }, later);
  check.record(steps[0], { result: 'done' });
  expect(textOf(await check.cancellationOf(steps[1]))).toBe('allowed');
});

test.each([
  { name: 'is gone from the snapshot', stillRead: false },
  { name: 'was read just before its delete', stillRead: true },
])('a new dependent stops the delete of its last owner, if the other owner $name', async ({ stillRead }) => {
  const [first, second] = [done('ci-1'), done('ci-2')];
  const later = [...(stillRead ? [first] : []), second, secret('new', { owner: [first, second] })];
  const { steps, check } = await checkAfter({ objects: [first, second] }, later);
  check.record(steps[0], { result: 'done' });
  expect(textOf(await check.cancellationOf(steps[1]))).toBe('it now also owns Secret/new');
});

test('the end of a chain of owners is deleted after its first owner has gone', async () => {
  const top = secret('ci-top');
  const middle = secret('ci-middle', { owner: top });
  const bottom = secret('bottom', { owner: middle });
  const { steps, check } = await checkAfter({ objects: [top, middle, bottom] }, [middle, bottom]);
  check.record(steps[0], { result: 'done' });
  expect(textOf(await check.cancellationOf(steps[1]))).toBe('allowed');
});

test('the second plan does not search, and reads only the owners of steps', async () => {
  const owned = (name, owner) => done(name, { owner: object('Widget', owner) });
  const situation = { objects: [owned('ci-1', 'a')], rule: { kinds: ['jobs'] } };
  const later = [owned('ci-1', 'a'), owned('ci-new', 'b'), secret('new', { owner: done('ci-1') })];
  const { steps, check, asked, searches } = await checkAfter(situation, later);
  await check.cancellationOf(steps[0]);
  expect({ asked, searches }).toEqual({ asked: ['Widget/a'], searches: [] });
});

describe('when planning again takes time', () => {
  /** Each look-up of an owner takes `seconds`, on the run's clock. */
  async function checkWith(objects, { seconds = 0, rule = {}, readable = true }) {
    const { plan, rules, selection, steps } = await sweep({ objects, rule });
    const state = { now: 15_000, reads: 0, asked: [], sizes: [] };
    const clock = () => state.now + state.asked.length * seconds * 1000;
    const readAgain = async () => {
      state.reads++;
      return readable
        ? [{ ...snapshotOf(objects, rules, selection), beganAt: clock(), endedAt: clock() }]
        : [];
    };
    const fresh = new FreshSnapshots(readAgain, clock, false);
    fresh.add(plan.snapshot);
    const complete = completerOf({ objects }, selection, state.asked);
    let started = 0;
    const unfinished = (count) => {
      const next = steps.slice(started, started + count);
      state.sizes.push(next.length);
      return next;
    };
    const checkStep = checkFor(new Progress(plan, selection), unfinished, { fresh, complete, clock });
    const check = (step) => {
      started = steps.indexOf(step);
      return checkStep(step);
    };
    return { state, steps, check };
  }
  const owned = times(100, (index) => secret(`ci-${index}`, { owner: object('Widget', `w-${index}`) }));
  const boss = job('ci-1', { owner: object('Widget', 'w') });
  const waiting = [boss, pod('p', { owner: boss, phase: 'Pending' })];

  test('one plan serves all steps of a snapshot', async () => {
    const { state, steps, check } = await checkWith(owned, {});
    for (const step of steps) expect((await check(step)).cancelled).toBeUndefined();
    expect([state.reads, state.asked.length]).toEqual([1, 100]);
  });

  test('a plan that is ready too late is made again, for fewer steps', async () => {
    const { state, steps, check } = await checkWith(owned, { seconds: 1 });
    expect((await check(steps[0])).cancelled).toBeUndefined();
    expect([state.reads, state.asked.length]).toEqual([2, 107]);
  });

  test('plans grow again when their steps are done before the snapshot is too old', async () => {
    const { state, steps, check } = await checkWith(owned, { seconds: 0.15 });
    for (const step of steps.slice(0, 22)) expect((await check(step)).cancelled).toBeUndefined();
    expect(state.sizes).toEqual([100, 7, 14, 28]);
  });

  test('a snapshot that has served steps and then gets too old does not make the next plan smaller', async () => {
    const { state, steps, check } = await checkWith(owned, {});
    await check(steps[0]);
    const checking = check(steps[1]);
    state.now += 15_000;
    expect((await checking).cancelled).toBeUndefined();
    expect(state.sizes).toEqual([100, 99]);
  });

  test('a step whose own plan is always too late is skipped, with an error', async () => {
    const { state, steps, check } = await checkWith(owned.slice(0, 1), { seconds: 15 });
    expect((await check(steps[0])).cancelled).toMatchObject({
      result: 'skipped',
      error: expect.stringContaining('takes too long'),
    });
    expect(state.reads).toBe(3);
  });

  test('the pods of a never-started Job are read again if they are over 2 s old by then', async () => {
    const { state, steps, check } = await checkWith(waiting, { seconds: 3, rule: { neverStarted: '2h' } });
    expect((await check(steps[0])).cancelled).toBeUndefined();
    expect(state.reads).toBe(3);
  });

  test.each([
    { name: 'a delete counts for 14 s', objects: owned.slice(0, 1), seconds: 14 },
    { name: 'a never-started Job counts for 2 s', objects: waiting, seconds: 2 },
  ])('the check of $name', async ({ objects, seconds }) => {
    const { state, steps, check } = await checkWith(objects, { rule: { neverStarted: '2h' } });
    const { isStillChecked } = (await check(steps[0])) as any;
    state.now += seconds * 1000;
    expect(isStillChecked()).toBe(true);
    state.now += 1;
    expect(isStillChecked()).toBe(false);
  });

  test('nothing is written in a namespace that cannot be read again', async () => {
    const { steps, check } = await checkWith(owned, { readable: false });
    expect(textOf((await check(steps[0])).cancelled)).toBe('its namespace could not be read again');
  });
});

describe('what a step depends on', () => {
  const objects = [done('ci-1'), secret('ci-1-key')];

  test('a step that is no delete frees nothing', async () => {
    const { steps, check } = await checkAfter({ objects }, objects);
    check.record({ ...stepFor(steps, 'Job/ci-1'), action: 'mark' }, { result: 'done' });
    expect(textOf(await check.cancellationOf(stepFor(steps, 'Secret/ci-1-key')))).toMatch(
      /had to be deleted first/,
    );
  });

  test('no step goes ahead if its namespace cannot be planned again', async () => {
    const { plan, selection, steps } = await sweep({ objects });
    const outcome = new Progress(plan, selection).cancellationOf(steps[0], {
      decisions: new Map(),
      error: 'too slow',
    });
    expect(outcome).toMatchObject({ result: 'skipped', error: 'too slow' });
  });
});
