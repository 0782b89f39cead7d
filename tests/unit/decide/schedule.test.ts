import { describe, expect, test } from '@jest/globals';
import { labelOf } from '../../../src/util/text';
import { claim, job, object, secret } from '../../harness/objects';
import { plan } from '../../../src/decide/plan';
import { ReadSelection } from '../../../src/read/reduce';
import { byLabel, completerOf, outcomesOf, rulesOf, snapshotOf, sweep } from './sweep';

const labelsOf = (decisions) => decisions.map(({ object }) => labelOf(object));
const old = (name, age, options = {}) => secret(name, { age, ...options });
const done = (name, completed, options = {}) => job(name, { age: '30d', completed, ...options });
const work = [done('ci-1', '2h'), old('ci-1-token', '9h'), old('ci-loose', '5h')];

describe('order', () => {
  test.each([
    {
      name: 'longest idle first, and nothing that stays',
      objects: [old('ci-a', '2h'), old('ci-b', '9h'), done('ci-c', '5h'), old('ci-young', '5m')],
      steps: ['Secret/ci-b', 'Job/ci-c', 'Secret/ci-a'],
    },
    {
      name: 'of equals, Jobs come first and what serves them last, then by kind and name',
      rule: { kinds: ['jobs', 'secrets', 'pvc', 'widgets', 'sa'], when: 'true' },
      objects: [
        secret('ci-b'),
        secret('ci-a'),
        claim('ci-c'),
        object('Widget', 'ci-d'),
        object('ServiceAccount', 'ci-e'),
        done('ci-f', '3h'),
      ],
      steps: [
        'Job/ci-f',
        'ServiceAccount/ci-e',
        'Widget/ci-d',
        'PersistentVolumeClaim/ci-c',
        'Secret/ci-a',
        'Secret/ci-b',
      ],
    },
    {
      name: 'a Job comes before its group',
      objects: work,
      steps: ['Job/ci-1', 'Secret/ci-1-token', 'Secret/ci-loose'],
    },
    {
      name: "an object's Jobs go longest idle first too",
      objects: [
        old('ci-x', '9h'),
        ...Object.entries({ a: '3h', b: '2h', c: '4h' }).map(([name, age]) =>
          done(`ci-${name}`, age, { uses: secret('ci-x') }),
        ),
      ],
      steps: ['Job/ci-c', 'Job/ci-a', 'Job/ci-b', 'Secret/ci-x'],
    },
    {
      name: 'an owner comes before what it owns',
      objects: [
        old('ci-z', '2h'),
        done('ci-a', '9h', { owner: secret('ci-z') }),
        done('ci-b', '8h', { owner: secret('ci-z') }),
      ],
      steps: ['Secret/ci-z', 'Job/ci-a', 'Job/ci-b'],
    },
    {
      name: 'a Job whose allowed owner goes too is acted on once',
      rule: { kinds: ['jobs', 'secrets', 'widgets'], when: 'true', allowOwners: 'Widget' },
      objects: [
        object('Widget', 'ci-top', { age: '9h' }),
        done('ci-1', '3h', { owner: object('Widget', 'ci-top') }),
        old('ci-1-token', '2h'),
      ],
      steps: ['Widget/ci-top', 'Job/ci-1', 'Secret/ci-1-token'],
    },
  ])('$name', async ({ steps, ...situation }) => {
    expect(labelsOf((await sweep(situation)).steps)).toEqual(steps);
  });

  test('a delete counts on the Jobs that own it, reference it or share its group, and on no others', async () => {
    const owner = done('ci-owner', '2h');
    const token = secret('ci-1-token', { owner });
    const { decisions } = await sweep({
      objects: [
        owner,
        token,
        done('ci-user', '2h', { uses: token }),
        done('ci-1', '2h'),
        done('ci-other', '2h'),
        old('ci-1-young', '5m'),
      ],
    });
    expect(byLabel(decisions, ({ result, after }) => [result, ...after.map(labelOf).sort()])).toEqual({
      'Job/ci-1': ['planned'],
      'Job/ci-other': ['planned'],
      // Its delete takes the Secret along.
      'Job/ci-owner': ['planned', 'Job/ci-user'],
      'Job/ci-user': ['planned'],
      'Secret/ci-1-token': ['planned', 'Job/ci-1', 'Job/ci-owner', 'Job/ci-user'],
      'Secret/ci-1-young': [undefined],
    });
  });
});

test('equal reasons and empty prerequisites are held once, since there may be 70,000 of them', async () => {
  const [first, second] = (await sweep({ objects: [secret('ci-1'), secret('ci-2')] })).decisions;
  expect(first.reasons).toBe(second.reasons);
  expect(first.after).toBe(second.after);
});

describe('the cap', () => {
  const order = ['Job/ci-1', 'Secret/ci-1-token', 'Secret/ci-loose'];

  test.each([0, 1, 2, 3, 4])('of %i leaves the rest for the next run', async (maxDeletes) => {
    const { steps, decisions } = await sweep({ objects: work, maxDeletes });
    const left = decisions.filter(({ action }) => action === 'keep');
    const reasons = [
      { code: 'limit-reached', message: `the cap of ${maxDeletes} leaves it for the next run` },
    ];
    expect(labelsOf(steps)).toEqual(order.slice(0, maxDeletes));
    expect(labelsOf(left)).toEqual(order.slice(maxDeletes));
    for (const decision of left) expect(decision).toMatchObject({ action: 'keep', reasons });
  });

  test.each([
    { name: 'in all namespaces', spentIn: ['a', 'b'], deletes: [['ci-older'], []] },
    {
      name: 'only where the account may delete',
      spentIn: ['b'],
      deletes: [['ci-older', 'ci-old'], ['ci-new']],
    },
  ])('is spent on the longest idle $name', async ({ spentIn, deletes }) => {
    const rules = await rulesOf([{ prefix: 'ci-' }]);
    const selection = new ReadSelection(rules);
    const snapshots = Object.entries({
      a: [old('ci-old', '8h'), old('ci-older', '9h')],
      b: [old('ci-new', '3h'), old('ci-newer', '2h')],
    }).map(([namespace, objects]) => ({ ...snapshotOf(objects, rules, selection), namespace }));
    const cap = { maxDeletes: 1, isSpentIn: (namespace) => spentIn.includes(namespace) };
    const plans = await completerOf({ objects: [] }, selection)(plan(snapshots, selection, { cap }));
    const namesOf = ({ decisions }) =>
      decisions.filter(({ action }) => action === 'delete').map(({ object }) => object.name);
    expect(plans.map(namesOf)).toEqual(deletes);
  });

  test('counts only deletes, but holds back what counts on one that it leaves', async () => {
    const { decisions } = await sweep({
      objects: [
        done('ci-1', '2h'),
        done('ci-1-a', '4h'),
        old('ci-1-a-token', '3h'),
        old('ci-loose', '9h'),
        old('ci-new', '90m'),
      ],
      rules: [
        { prefix: 'ci-', kinds: 'jobs' },
        { prefix: 'ci-', action: 'report' },
      ],
      maxDeletes: 1,
    });
    expect(outcomesOf(decisions)).toEqual({
      'Job/ci-1-a': 'delete: finished',
      'Job/ci-1': 'keep: limit-reached',
      'Secret/ci-1-a-token': 'keep: limit-reached',
      'Secret/ci-loose': 'report: orphaned',
      'Secret/ci-new': 'report: orphaned',
    });
  });
});

test('a kept object that the garbage collector will take says so', async () => {
  const [gone, staying] = [done('ci-1', '2h'), done('ci-2', '1m')];
  const young = (name, owner) => secret(name, { age: '1m', owner });
  const { decisions } = await sweep({
    objects: [gone, staying, young('ci-a', gone), young('ci-b', [gone, staying]), young('ci-c', undefined)],
  });
  expect(
    byLabel(
      decisions.filter(({ note }) => note),
      ({ note }) => note,
    ),
  ).toEqual({ 'Secret/ci-a': 'it is deleted with its owner Job/ci-1' });
});

test('the members of a group hold their prerequisites once', async () => {
  const { decisions } = await sweep({ objects: [done('ci-1', '2h'), secret('ci-1-a'), secret('ci-1-b')] });
  expect(decisions[1].after).toEqual([decisions[0].object]);
  expect(decisions[2].after).toBe(decisions[1].after);
});

test('prerequisites that are only partly alike are not shared', async () => {
  const [first, second, third] = ['ci-1', 'ci-2', 'ci-3'].map((name) => done(name, '2h'));
  const owned = [secret('ci-a', { owner: [first, second] }), secret('ci-b', { owner: [first, third] })];
  const { decisions } = await sweep({ objects: [first, second, third, ...owned] });
  expect(byLabel(decisions, ({ after }) => after.map(labelOf))).toMatchObject({
    'Secret/ci-a': ['Job/ci-1', 'Job/ci-2'],
    'Secret/ci-b': ['Job/ci-1', 'Job/ci-3'],
  });
});

test.each(['delete', 'report'])(
  'no object is said to go with its owner needlessly, under %s',
  async (action) => {
    const owner = done('ci-1', '2h');
    const { decisions } = await sweep({ objects: [owner, secret('ci-a', { owner })], rule: { action } });
    expect(byLabel(decisions, ({ note }) => note ?? '')).toEqual({ 'Job/ci-1': '', 'Secret/ci-a': '' });
  },
);
