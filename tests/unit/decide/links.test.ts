import { describe, expect, test } from '@jest/globals';
import { ago, claim, job, object, pod, secret, workload } from '../../harness/objects';
import { checkAfter, textOf } from '../act/check';
import { outcomeOf, sweep } from './sweep';

const run = object('PipelineRun', 'ci-1');
const task = object('TaskRun', 'compile', { owner: run });
const keep = { 'sweeper/keep': 'true' };
const named = { 'tekton.dev/pipelineRun': 'ci-1' };
const rule = { kinds: ['pipelineruns'], when: 'true', references: 'jobs' };
const gracefulPods = { prefix: 'worker', kinds: ['pods'], when: 'true', grace: '7d' };
const withGracefulPods = [{ prefix: 'ci-', ...rule }, gracefulPods];
const [KEPT, DELETED] = ['keep: owns-kept', 'delete: matched'];

describe.each(['jobs', 'all', 'complete'])('with references: %s, a link that is read', (references) => {
  const set = workload('StatefulSet', 'db', { owner: task });

  test.each<any>([
    ['a running pod', [pod('worker', { owner: task })], KEPT],
    ['a running pod two links below', [set, pod('db-0', { owner: set })], KEPT],
    ['an unfinished Job', [job('queued', { owner: task })], KEPT],
    ['a bound claim', [claim('data', { owner: task, bound: true })], KEPT],
    [
      'a claim that a running pod mounts',
      [claim('data', { owner: task }), pod('other', { uses: claim('data') })],
      KEPT,
    ],
    ['a finished pod with a keep label', [pod('worker', { owner: task, ended: '2h', labels: keep })], KEPT],
    ['a finished pod', [pod('worker', { owner: task, ended: '2h' })], DELETED],
  ])('leads to %s', async (_, below, is) => {
    expect(await outcomeOf('ci-1', [run, task, ...below], { ...rule, references })).toBe(is);
  });
});

test.each<any>([
  { name: 'a link that is gone ends the chain', objects: [run, pod('worker', { owner: task })], is: DELETED },
  {
    name: 'a cluster-scoped link ends the chain',
    objects: [
      run,
      object('Cactus', 'tall', { owner: run }),
      pod('worker', { owner: object('Cactus', 'tall') }),
    ],
    is: DELETED,
  },
  {
    name: 'the keep label of a link counts',
    objects: [
      run,
      object('TaskRun', 'compile', { owner: run, labels: keep }),
      pod('worker', { owner: task, ended: '9d', age: '9d', annotations: { 'sweeper/marked': ago('8d') } }),
    ],
    rules: withGracefulPods,
    is: KEPT,
  },
  {
    name: 'the search finds the keep label of a link that no chain reaches',
    objects: [run, object('TaskRun', 'compile', { owner: run, labels: keep })],
    keys: { references: 'all' },
    is: KEPT,
  },
  {
    name: 'a kind whose search failed may have such a link',
    objects: [run],
    keys: { references: 'all' },
    gaps: [{ name: 'taskruns.tekton.dev' }],
    is: KEPT,
  },
  {
    name: 'a grace period below a link counts',
    objects: [run, task, pod('worker', { owner: task, ended: '2h' })],
    rules: withGracefulPods,
    is: 'keep: in-grace',
  },
  {
    name: 'a link that fails keeps every custom resource',
    objects: [run, pod('worker', { owner: object('TaskRun', 'unrelated') })],
    unreadable: [object('TaskRun', 'unrelated')],
    is: KEPT,
  },
  {
    name: 'a link that fails does not stop a report',
    objects: [run, object('PipelineRun', 'other'), pod('worker', { owner: task })],
    rules: [
      { ...rule, prefix: 'ci-', action: 'report' },
      { ...rule, prefix: 'other' },
    ],
    unreadable: [task],
    is: 'report: matched',
  },
])('$name', async ({ objects, keys, is, ...situation }) => {
  expect(await outcomeOf('ci-1', objects, { ...rule, ...keys }, situation)).toBe(is);
});

test('a link that fails keeps the Job that owns a custom resource, and no other Job', async () => {
  const [owner, other] = ['ci-2', 'ci-3'].map((name) => job(name, { completed: '2h' }));
  const objects = [owner, other, object('PipelineRun', 'ci-1', { owner }), pod('worker', { owner: task })];
  const keys = { ...rule, kinds: ['jobs', 'pipelineruns'] };
  expect(await outcomeOf('ci-2', objects, keys, { unreadable: [task] })).toBe(KEPT);
  expect(await outcomeOf('ci-3', objects, keys, { unreadable: [task] })).toBe('delete: finished');
});

describe('a link that is forbidden', () => {
  const prefixed = object('TaskRun', 'ci-1-test');
  const longer = object('TaskRun', 'ci-12-test');
  const set = workload('StatefulSet', 'db', { owner: task, labels: named });
  const forbidden = [task, prefixed, longer];

  test.each<any>([
    ['a running pod has its name as a label', [pod('worker', { owner: task, labels: named })], KEPT],
    [
      'a running pod has its UID as a label',
      [pod('worker', { owner: task, labels: { uid: run.metadata.uid } })],
      KEPT,
    ],
    ['a link below has its name as a label', [set, pod('db-0', { owner: set })], KEPT],
    [
      'a pod two steps below has it',
      [workload('StatefulSet', 'db', { owner: task }), pod('db-0', { owner: set, labels: named })],
      KEPT,
    ],
    ["its name and a dash begin the link's", [pod('worker', { owner: prefixed })], KEPT],
    ["its name begins the link's without a dash", [pod('worker', { owner: longer })], DELETED],
    ['nothing points to it', [pod('worker', { owner: task, labels: { app: 'ci-10' } })], DELETED],
    [
      'only a finished pod has its name',
      [pod('worker', { owner: task }), pod('done', { owner: task, ended: '2h', labels: named })],
      DELETED,
    ],
    [
      'a pod with no such link has its name',
      [pod('worker', { owner: task }), pod('free', { labels: named })],
      DELETED,
    ],
  ])('decides on a custom resource where %s', async (_, below, is) => {
    expect(await outcomeOf('ci-1', [run, ...below], rule, { forbidden })).toBe(is);
  });

  test('keeps a custom resource that an object with a grace period names', async () => {
    const objects = [run, pod('worker', { owner: task, ended: '2h', labels: named })];
    expect(await outcomeOf('ci-1', objects, {}, { forbidden, rules: withGracefulPods })).toBe(KEPT);
  });

  test('keeps a custom resource that the owner of such an object names', async () => {
    const owner = job('between', { owner: task, completed: '2h', labels: named });
    const objects = [run, owner, pod('worker', { owner, ended: '2h' })];
    expect(await outcomeOf('ci-1', objects, {}, { forbidden, rules: withGracefulPods })).toBe(KEPT);
  });

  test('keeps the owner of such a custom resource too', async () => {
    const owner = job('ci-2', { completed: '2h' });
    const objects = [
      owner,
      object('PipelineRun', 'ci-1', { owner }),
      object('PipelineRun', 'ci-3'),
      pod('worker', { owner: task, labels: named }),
    ];
    expect(
      await outcomeOf('ci-2', objects, { ...rule, kinds: ['jobs', 'pipelineruns'] }, { forbidden }),
    ).toBe(KEPT);
  });

  test('is a doubt, which removes no grace mark', async () => {
    const marked = object('PipelineRun', 'ci-1', { annotations: { 'sweeper/marked': ago('2h') } });
    const objects = [marked, pod('worker', { owner: task, labels: named })];
    expect(await outcomeOf('ci-1', objects, { ...rule, grace: '1h' }, { forbidden })).toBe(KEPT);
  });

  test('gives one notice for all kinds', async () => {
    const replicas = workload('ReplicaSet', 'web');
    const objects = [run, pod('worker', { owner: task }), pod('web', { owner: replicas })];
    const { report } = await sweep({ objects, rule, forbidden: [task, replicas] });
    expect([...report.problems.notices]).toEqual([
      expect.stringMatching(/replicasets\.apps, taskruns\.tekton\.dev.*grant get/),
    ]);
  });

  test('keeps nothing and gives no notice if allowOwners has its kind', async () => {
    const objects = [run, pod('worker', { owner: task, labels: named })];
    const { report, steps } = await sweep({
      objects,
      rule: { ...rule, allowOwners: ['TaskRun'] },
      forbidden,
    });
    expect({ steps: steps.length, notices: report.problems.notices.size }).toEqual({ steps: 1, notices: 0 });
  });
});

describe('what is read', () => {
  const widget = object('Widget', 'above');
  const objects = [
    run,
    widget,
    object('TaskRun', 'compile', { owner: widget }),
    pod('worker', { owner: task }),
    secret('ci-2'),
  ];

  test.each<any>([
    ['every link above a running pod', rule, ['link TaskRun/compile', 'link Widget/above']],
    ['nothing above a kind in allowOwners', { ...rule, allowOwners: ['TaskRun'] }, ['link TaskRun/compile']],
    ['no link if no custom resource is deleted', { ...rule, when: 'false' }, []],
    ['no link if it is only reported', { ...rule, action: 'report' }, []],
    ['no link for other kinds', { kinds: ['secrets'], references: 'jobs' }, []],
  ])('%s', async (_, keys, asked) => {
    expect((await sweep({ objects, rule: keys })).asked).toEqual(asked);
  });

  test('no link above a claim that only a finished pod mounts', async () => {
    const data = claim('data', { owner: task });
    expect(
      (await sweep({ objects: [run, task, data, pod('done', { ended: '2h', uses: data })], rule })).asked,
    ).toEqual([]);
  });
});

test('allowNamedBy does not hide that a Job owns a running pod', async () => {
  const owner = job('ci-1', { completed: '2h' });
  const objects = [owner, object('TaskRun', 'compile', { owner }), pod('worker', { owner: task })];
  expect(await outcomeOf('ci-1', objects, { allowNamedBy: ['TaskRun'] })).toBe(KEPT);
});

test.each(['jobs', 'all'])(
  'the check before a write reads the links above a new pod, with references: %s',
  async (references) => {
    const situation = {
      objects: [run, object('TaskRun', 'compile', { owner: object('Widget', 'old') })],
      rule: { ...rule, references },
    };
    const { steps, check } = await checkAfter(situation, [run, task, pod('worker', { owner: task })]);
    expect(textOf(await check.cancellationOf(steps[0]))).toBe('kept: owns-kept');
  },
);
