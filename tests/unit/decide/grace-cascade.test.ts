import { describe, expect, test } from '@jest/globals';
import { ago, claim, job, NOW, object, pod, secret, workload } from '../../harness/objects';
import { checkAfter, textOf } from '../act/check';
import { outcomeOf, outcomesOf, sweep } from './sweep';

const OLD = { age: '30d' };
const marked = (age, more = {}) => ({ ...OLD, annotations: { 'sweeper/marked': ago(age), ...more } });
const work = job('ci-1', { ...OLD, completed: '30d' });
const worker = pod('worker', { ...OLD, owner: work, ended: '30d' });
const output = (options = OLD as object) => secret('out', { owner: worker, ...options });
const jobs = { kinds: ['jobs'], prefix: 'ci-' };
const outputs = { name: 'outputs', kinds: ['secrets'], prefix: 'out', grace: '7d' };
const evicted = {
  kinds: ['pods'],
  all: true,
  when: "object.?status.?reason.orValue('') == 'Evicted'",
  grace: '7d',
};

test.each<any>([
  {
    name: 'is marked, although its owner exists',
    below: output(),
    job: 'keep: in-grace',
    own: 'mark: orphaned',
  },
  {
    name: 'keeps its mark',
    below: output(marked('6d')),
    job: 'keep: in-grace',
    own: 'keep: in-grace, owner-alive',
  },
  { name: 'is due', below: output(marked('8d')), job: 'delete: finished', own: 'keep: owner-alive' },
  {
    name: 'was written since',
    below: output({ ...marked('8d'), written: '2d' }),
    job: 'keep: in-grace',
    own: 'mark: orphaned',
  },
  {
    name: 'is too young for a mark',
    below: output({ age: '5m' }),
    job: 'keep: in-grace',
    own: 'keep: owner-alive, too-young',
  },
  {
    name: 'is terminating',
    below: output({ ...OLD, deleting: '1h' }),
    job: 'delete: finished',
    own: 'keep: terminating, owner-alive',
  },
  {
    name: 'fails its `when`',
    below: output(),
    more: [{ ...outputs, when: 'false' }],
    job: 'keep: in-grace',
    own: 'mark: orphaned',
  },
  {
    name: 'is decided by an earlier rule without grace',
    below: secret('out', { ...OLD, owner: work }),
    more: [{ kinds: ['secrets'], prefix: 'out' }, outputs],
    job: 'keep: in-grace',
    own: 'mark: orphaned',
  },
  {
    name: 'has two grace periods',
    below: output(marked('2d')),
    more: [{ ...outputs, name: 'short', grace: '1d' }, outputs],
    job: 'keep: in-grace',
    own: 'keep: in-grace, owner-alive',
  },
  {
    name: 'is due by the rule that deletes it, and not by another',
    below: secret('out', { ...marked('2d'), owner: work }),
    more: [{ ...outputs, name: 'short', grace: '1d' }, outputs],
    job: 'keep: in-grace',
    own: 'keep: in-grace',
  },
  {
    name: 'has another owner that stays',
    below: secret('out', { ...marked('1d'), owner: [worker, job('other')] }),
    others: [job('other')],
    job: 'delete: finished',
    own: 'unmark: owner-alive',
  },
])(
  'a dependent with a grace period that $name',
  async ({ below, others = [], more = [outputs], job: ofJob, own }) => {
    const { decisions } = await sweep({ objects: [work, worker, below, ...others], rules: [jobs, ...more] });
    expect(outcomesOf(decisions)).toEqual({ 'Job/ci-1': ofJob, 'Secret/out': own });
  },
);

test('the mark of a dependent has the rule with the grace period, and both are due together', async () => {
  const { decisions } = await sweep({ objects: [work, worker, output()], rules: [jobs, outputs] });
  expect(decisions.map(({ rule, due }) => [rule.name, due.in])).toEqual([
    ['rule-1', 7 * 86_400],
    ['outputs', 7 * 86_400],
  ]);
  expect(decisions[1].reasons[0].message).toBe('it is to be deleted with Job/ci-1');
});

test.each([
  ['the delete is no longer planned', [job('ci-1', OLD)], {}, 'unmark: owner-alive'],
  [
    'the delete waits only for a doubt',
    [job('ci-1', { ...OLD, completed: '30d', owner: object('Widget', 'a') })],
    { unreadable: [object('Widget', 'a')] },
    'keep: owner-alive',
  ],
])('a dependent with a mark, where %s', async (_, owner, situation, is) => {
  expect(
    await outcomeOf(
      'out',
      [...owner, worker, output(marked('1d'))],
      {},
      { rules: [jobs, outputs], ...situation },
    ),
  ).toBe(is);
});

test.each([
  [{}, 'delete: finished'],
  [{ reason: 'Evicted' }, 'keep: in-grace'],
])('a rule with all: true counts only where its `when` holds: %j', async (status, is) => {
  const objects = [work, pod('worker', { ...OLD, owner: work, ended: '30d', status })];
  expect(await outcomeOf('ci-1', objects, {}, { rules: [jobs, evicted] })).toBe(is);
});

describe('the check before a write', () => {
  const rules = [jobs, outputs];

  test('lets the mark of a dependent through, and cancels it once its owner must stay', async () => {
    const situation = { objects: [work, worker, output()], rules };
    const same = await checkAfter(situation, situation.objects, { oneByOne: true });
    const changed = await checkAfter(situation, [job('ci-1', OLD), worker, output()]);
    expect(textOf(await same.check.cancellationOf(same.steps[0]))).toBe('allowed');
    expect(textOf(await changed.check.cancellationOf(changed.steps[0]))).toBe('kept: owner-alive');
  });

  test('waits for a new pod that has a grace period', async () => {
    const late = pod('late', { ...OLD, owner: work, ended: '30d', status: { reason: 'Evicted' } });
    const { steps, check } = await checkAfter({ objects: [work], rules: [jobs, evicted] }, [work, late]);
    expect(textOf(await check.cancellationOf(steps[0]))).toBe('kept: in-grace');
  });
});

describe("a ReplicaSet with a copy of its Deployment's mark", () => {
  const rule = { kinds: ['deployments', 'replicasets'], when: 'true', grace: '7d' };

  test.each<any>([
    ['written since', marked('2d'), { ...marked('2d'), written: '1d' }, ['keep: in-grace', 'keep: in-grace']],
    [
      'just written',
      marked('2d'),
      { ...marked('2d'), written: '1m' },
      ['keep: in-grace', 'keep: in-grace, too-young'],
    ],
    ['due', marked('8d'), { ...marked('8d'), written: '1d' }, ['delete: matched', 'delete: matched']],
    [
      'with another time',
      marked('8d'),
      { ...marked('9d'), written: '1d' },
      ['keep: in-grace', 'mark: matched'],
    ],
    [
      'that is no longer valid',
      { ...marked('8d'), written: '2d' },
      { ...marked('8d'), written: '1d' },
      ['mark: matched', 'mark: matched'],
    ],
  ])('%s', async (_, ofDeployment, ofReplicaSet, is) => {
    const deployment = workload('Deployment', 'ci-a', ofDeployment);
    const objects = [deployment, workload('ReplicaSet', 'ci-a-1', { ...ofReplicaSet, owner: deployment })];
    expect(Object.values(outcomesOf((await sweep({ objects, rule })).decisions))).toEqual(is);
  });

  test('the mark of another kind of owner does not count', async () => {
    const owner = object('Widget', 'ci-a', marked('8d'));
    const objects = [owner, workload('ReplicaSet', 'ci-a-1', { ...marked('8d'), written: '1d', owner })];
    expect(await outcomeOf('ci-a-1', objects, { ...rule, kinds: ['widgets', 'replicasets'] })).toBe(
      'mark: matched',
    );
  });

  test('no other dependent gets that', async () => {
    const deployment = workload('Deployment', 'ci-a', marked('8d'));
    const objects = [deployment, secret('ci-key', { ...marked('8d'), written: '1d', owner: deployment })];
    expect(await outcomeOf('ci-key', objects, { ...rule, kinds: ['deployments', 'secrets'] })).toBe(
      'mark: orphaned',
    );
  });
});

describe('the mark of another configuration', () => {
  const theirs = marked('1d', { 'sweeper/marked-by': 'theirs' });
  const mine = { name: 'mine', grace: '1d' };

  test.each<any>([
    ['a false `when`', [secret('ci-1', theirs)], { when: 'false' }, 'keep'],
    ['a longer minAge', [secret('ci-1', theirs)], { minAge: '60d' }, 'keep'],
    ['keepLast', [secret('ci-1', theirs)], { kinds: ['secrets'], keepLast: 1 }, 'keep'],
    ['a bound claim', [claim('ci-1', { ...theirs, bound: true })], {}, 'keep'],
    [
      'a user',
      [secret('ci-1', theirs), pod('user', { ...OLD, uses: secret('ci-1') })],
      { when: 'false' },
      'unmark',
    ],
    ['a write since', [secret('ci-1', { ...theirs, written: '2h' })], { when: 'false' }, 'unmark'],
    ['a rule that this run has', [secret('ci-1', theirs)], { name: 'theirs', when: 'false' }, 'unmark'],
    ['a mark that names no rule', [secret('ci-1', marked('1d'))], { when: 'false' }, 'unmark'],
  ])('and %s', async (_, objects, keys, action) => {
    const rules = [{ prefix: 'ci-', ...mine, ...keys }, { prefix: 'unrelated-' }];
    expect((await outcomeOf('ci-1', objects, {}, { rules })).split(':')[0]).toBe(action);
  });
});

test("a mark is judged by the server's clock, and idle time by the earlier one", async () => {
  const times = { now: NOW - 2 * 86_400, serverNow: NOW };
  const objects = [secret('ci-1', marked('36h')), secret('ci-2', { age: '1d' })];
  const { decisions } = await sweep({ objects, rule: { grace: '1d' }, times });
  expect(outcomesOf(decisions)).toEqual({
    'Secret/ci-1': 'delete: orphaned',
    'Secret/ci-2': 'keep: too-young',
  });
});

test('a `when` that fails on a dependent is an error, although the dependent is marked', async () => {
  const { report, steps } = await sweep({
    objects: [work, worker, output()],
    rules: [jobs, { ...outputs, when: "object.metadata.labels.team == 'a'" }],
  });
  expect({ steps: outcomesOf(steps), errors: report.problems.errors.size }).toEqual({
    steps: { 'Secret/out': 'mark: orphaned' },
    errors: 1,
  });
});
