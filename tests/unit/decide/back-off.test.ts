import { describe, expect, test } from '@jest/globals';
import { ago, configMap, job, pod, secret } from '../../harness/objects';
import { outcomeOf } from './sweep';

const rule = { kinds: ['pods'], when: 'true', abandoned: 'true' };
const helper = { name: 'helper', state: { running: { startedAt: ago('2d') } } };
const waiting = (reason) => ({ waiting: { reason } });
const crashed = (restartCount, startedAt, finishedAt, state: object = waiting('CrashLoopBackOff')) => ({
  name: 'main',
  restartCount,
  state,
  lastState: { terminated: { exitCode: 1, startedAt: ago(startedAt), finishedAt: ago(finishedAt) } },
});
const [FOUND, YOUNG] = ['report: abandoned', 'keep: too-young'];

/** Two days old, and the kubelet has just written its status. */
function podWith(container, { others = [helper], ...options }: any = {}) {
  const conditions = [{ type: 'Ready', status: 'False', lastTransitionTime: ago('2m') }];
  const status = { conditions, containerStatuses: [container, ...others] };
  return pod('ci-1', { age: '2d', written: '1m', manager: 'kubelet', status, ...options });
}

test.each<any>([
  ['cannot pull its image', { name: 'main', state: waiting('ErrImagePull') }, FOUND],
  ['waits to pull its image', { name: 'main', state: waiting('ImagePullBackOff') }, FOUND],
  ['waits for another reason', { name: 'main', state: waiting('ContainerCreating') }, YOUNG],
  ['has crashed for half of the two days', crashed(288, '3m', '2m'), FOUND],
  ['has crashed for a little less', crashed(287, '3m', '2m'), YOUNG],
  ['loops, and runs at the moment', crashed(500, '7m', '6m', { running: { startedAt: ago('10s') } }), FOUND],
  [
    'looped, and has now run for over ten minutes',
    crashed(500, '17m', '16m', { running: { startedAt: ago('11m') } }),
    YOUNG,
  ],
  ['looped, and then ran for over ten minutes', crashed(500, '13m', '2m'), YOUNG],
  ['crashed once after two days', crashed(1, '2d', '20s'), YOUNG],
  ['crashed once, and cannot pull its image now', crashed(1, '2d', '20s', waiting('ErrImagePull')), YOUNG],
  [
    'crashed once long ago, and cannot pull its image',
    crashed(1, '2d', '1d', waiting('ErrImagePull')),
    FOUND,
  ],
])('an abandoned pod with a container that %s', async (_, container, is) => {
  expect(await outcomeOf('ci-1', [podWith(container)], rule)).toBe(is);
});

test('a loop counts from its crash, less five minutes for each restart after the fifth', async () => {
  const objects = [podWith(crashed(293, '3m', '2m'))];
  expect(await outcomeOf('ci-1', objects, { ...rule, minAge: '24h1m' })).toBe(FOUND);
  expect(await outcomeOf('ci-1', objects, { ...rule, minAge: '24h3m' })).toBe(YOUNG);
});

test.each<any>([
  [
    'another container started',
    podWith(crashed(500, '3m', '2m'), {
      others: [{ name: 'new', state: { running: { startedAt: ago('5m') } } }],
    }),
  ],
  [
    'another container was restarted',
    podWith(crashed(500, '3m', '2m'), {
      others: [{ ...crashed(1, '2d', '30m', { running: { startedAt: ago('29m') } }), name: 'other' }],
    }),
  ],
  [
    'it was nudged',
    podWith(crashed(500, '3m', '2m'), { annotations: { 'sweeper/nudged': `1 ${ago('5m')}` } }),
  ],
])('a pod in back-off is young if %s', async (_, given) => {
  expect(await outcomeOf('ci-1', [given], rule)).toBe(YOUNG);
});

test('a write to more than the status is activity', async () => {
  const given = podWith(crashed(500, '3m', '2m'), { manager: 'kubectl-label' });
  given.metadata.managedFields[0].fieldsV1 = { 'f:metadata': {} };
  expect(await outcomeOf('ci-1', [given], rule)).toBe(YOUNG);
});

test('the retries of a pod that is not abandoned are activity', async () => {
  expect(await outcomeOf('ci-1', [podWith(crashed(500, '3m', '2m'))], { ...rule, abandoned: 'false' })).toBe(
    'keep: active-pod, too-young',
  );
});

describe('the last crash of a pod that looped and has failed is activity', () => {
  const failed = (options) => podWith(crashed(500, '3m', '2m'), { phase: 'Failed', ...options });

  test('for a Secret that it used', async () => {
    expect(
      await outcomeOf('ci-key', [secret('ci-key', { age: '2d' }), failed({ uses: secret('ci-key') })]),
    ).toBe(YOUNG);
  });

  test('for its own sweeper/ttl', async () => {
    const owner = configMap('ci-owner', { age: '2d' });
    const objects = [owner, failed({ owner, labels: { 'sweeper/ttl': '1h' } })];
    expect(await outcomeOf('ci-owner', objects, { kinds: ['configmaps'], minAge: '30s' })).toBe(
      'keep: owns-kept',
    );
  });
});

test('an abandoned Job is found although its pod loops', async () => {
  const owner = job('ci-job', { age: '2d' });
  const objects = [owner, podWith(crashed(500, '3m', '2m'), { owner })];
  expect(await outcomeOf('ci-job', objects, { ...rule, kinds: ['jobs'] })).toBe(FOUND);
});
