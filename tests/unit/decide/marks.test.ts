import { describe, expect, test } from '@jest/globals';
import { claim, job, pod, secret } from '../../harness/objects';
import { expectDecisions, sweep } from './sweep';

const gone = job('gone');

describe('protected', () => {
  const expectOfSecret = ({ marks, message = undefined }) =>
    expectDecisions({
      objects: [secret('ci-1', marks)],
      decisions: { 'Secret/ci-1': message ? 'keep: protected' : 'delete: orphaned' },
      messages: message && { 'Secret/ci-1': message },
    });

  describe.each(['labels', 'annotations'])('in %s', (place) => {
    test.each(['true', '', 'no', 'False', '0'])('sweeper/keep: "%s" keeps', (value) =>
      expectOfSecret({
        marks: { [place]: { 'sweeper/keep': value }, owner: gone },
        message: 'it has sweeper/keep',
      }),
    );

    test('sweeper/keep: "false" does not', () =>
      expectOfSecret({ marks: { [place]: { 'sweeper/keep': 'false' } } }));

    describe.each([
      { key: 'meta.helm.sh/release-name', tool: 'Helm' },
      { key: 'helm.sh/hook', tool: 'Helm' },
      { key: 'argocd.argoproj.io/tracking-id', tool: 'Argo CD' },
      { key: 'argocd.argoproj.io/instance', tool: 'Argo CD' },
      { key: 'kustomize.toolkit.fluxcd.io/name', tool: 'Flux' },
    ])('$key', ({ key, tool }) => {
      const marks = { [place]: { [key]: 'shop' } };
      test('keeps an ownerless object', () =>
        expectOfSecret({
          marks: { ...marks, owner: [] },
          message: `it has a label or annotation of ${tool} (${key}), and the rule does not set allowManaged, which deletes unused objects that a tool manages`,
        }));
      test('means nothing on a child', () => expectOfSecret({ marks: { ...marks, owner: gone } }));
    });
  });

  const policy = (value) => ({ annotations: { 'helm.sh/resource-policy': value }, owner: gone });
  const byPolicy = 'its helm.sh/resource-policy is keep';
  test.each([
    { name: "Helm's resource policy keeps, owned or not", marks: policy('keep'), message: byPolicy },
    { name: 'as loosely as Helm reads it', marks: policy(' Keep '), message: byPolicy },
    { name: 'another policy does not', marks: policy('delete') },
    {
      name: 'a false label does not undo the annotation',
      marks: { labels: { 'sweeper/keep': 'false' }, annotations: { 'sweeper/keep': 'true' } },
      message: 'it has sweeper/keep',
    },
    {
      name: "nor a deployment tool's mark",
      marks: { labels: { 'sweeper/keep': 'false', 'helm.sh/hook': 'test' } },
      message:
        'it has a label or annotation of Helm (helm.sh/hook), and the rule does not set allowManaged, which deletes unused objects that a tool manages',
    },
  ])('$name', expectOfSecret);
});

describe('terminating', () => {
  const held = claim('ci-1', { deleting: '2h', finalizers: ['kubernetes.io/pvc-protection'] });
  const token = secret('ci-1', { deleting: '2h', finalizers: ['a.io/x', 'b.io/y'] });

  test.each([
    {
      objects: [token, pod('user', { uses: token, ended: '2h' })],
      message: 'deleted 2 hours ago, held by a.io/x, b.io/y',
    },
    {
      objects: [held, pod('user', { uses: held, ended: '2h' }), job('ci-2', { uses: held, completed: '2h' })],
      message: 'deleted 2 hours ago, held by kubernetes.io/pvc-protection for Pod/user',
    },
    { objects: [secret('ci-1', { deleting: '0s' })], message: 'deleted 0 seconds ago' },
    { objects: [secret('ci-1', { deleting: '-30s' })], message: 'it is in its grace period' },
  ])('there is no second delete, and the reason says "$message"', async ({ objects, message }) => {
    const { decisions } = await sweep({ objects });
    expect(decisions.find(({ object }) => object.deletion)).toMatchObject({
      action: 'keep',
      reasons: [{ code: 'terminating', message }],
    });
  });

  test('an object is stuck once it has been terminating for longer than minAge', async () => {
    const objects = [
      secret('ci-equal', { deleting: '3600s' }),
      secret('ci-over', { deleting: '3601s' }),
      secret('ci-not'),
    ];
    const { decisions } = await sweep({ objects });
    expect(decisions.filter(({ stuck }) => stuck).map(({ object }) => object.name)).toEqual(['ci-over']);
  });

  test('a terminating Job still keeps its group', () =>
    expectDecisions({
      objects: [job('ci-1', { completed: '2h', deleting: '2h' }), secret('ci-1-token')],
      decisions: { 'Job/ci-1': 'keep: terminating', 'Secret/ci-1-token': 'keep: job-kept' },
    }));
});

test.each(['delete', 'nudge', 'report'])('a decision lists every guard that holds against a %s', (action) => {
  const owner = job('ci');
  const data = claim('ci-1', {
    bound: true,
    age: '5m',
    deleting: '1m',
    owner,
    labels: { 'sweeper/keep': 'true' },
  });
  return expectDecisions({
    rule: { action, when: 'false' },
    objects: [owner, data, pod('user', { uses: data, owner: data })],
    decisions: {
      'PersistentVolumeClaim/ci-1':
        'keep: terminating, protected, active-pod, in-use, job-kept, owner-alive, owns-kept, holds-data, condition-not-met, too-young',
    },
  });
});
