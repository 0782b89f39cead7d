import { expect, test } from '@jest/globals';
import { parseRulesFile } from '../../../src/config/rules-file';
import { Dump } from '../../../src/read/dump';
import { scan } from '../../../src/scan/scan';
import { suggestionLines } from '../../../src/scan/suggest';
import { Problems } from '../../../src/util/problems';
import { volume } from '../../harness/messy';
import { ago, claim, configMap, job, NOW, pod, secret, workload } from '../../harness/objects';

function scanOf(objects, minAge?) {
  const problems = new Problems();
  const placed = objects.map((each) => ({ ...each, metadata: { namespace: 'ci', ...each.metadata } }));
  const dump = new Dump(placed, {
    file: 'dump',
    now: NOW,
    problems,
    checkpoint: async () => {},
    scope: { namespaces: 'all', excluded: [] },
  });
  return scan(dump, { minAge, concurrency: 1 }, problems);
}

const [done, busy, cron] = [
  job('a', { completed: '2h' }),
  job('a', { status: { active: 1 } }),
  workload('CronJob', 'c'),
];
const token = secret('token');
const waiting = (reason, rest = {}) => ({ containerStatuses: [{ state: { waiting: { reason } } }], ...rest });
const unreadyFor = (age) => ({
  conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: ago(age) }],
});
const pending = (options = {}) => pod('p', { phase: 'Pending', ...options });

test.each([
  [
    'a finished Job is dead, and its pod counts with it',
    [done, pod('p', { owner: done, ended: '2h' })],
    ['a dead'],
  ],
  ['a Job that has just finished is live', [job('a', { completed: '5m' })], []],
  ['the failed pod of a running Job is live', [busy, pod('p', { owner: busy, phase: 'Failed' })], []],
  [
    "a CronJob's finished Job is dead and owned",
    [cron, job('a', { completed: '2h', owner: cron })],
    ['a dead true'],
  ],
  ['a finished pod is dead', [pod('p', { ended: '2h' })], ['p dead']],
  ['a protected pod is live', [pod('p', { ended: '2h', labels: { 'sweeper/keep': 'true' } })], []],
  ['a Secret that nothing uses is unused', [token], ['token unused']],
  ['a Secret that a pod mounts is live', [token, pod('p', { uses: token })], []],
  ['a ConfigMap that a pod names is live', [configMap('mine'), pod('p', { annotations: { a: 'mine' } })], []],
  [
    'a bound claim holds data, and an unbound one is unused',
    [volume('v', '1Gi'), claim('w')],
    ['v holds-data', 'w unused'],
  ],
  [
    'a long deletion is stuck',
    [secret('s', { deleting: '2h', finalizers: ['a/b'] })],
    ['s stuck terminating, held by a/b'],
  ],
  ['a short deletion is not stuck', [secret('s', { deleting: '5m', finalizers: ['a/b'] })], []],
  ['an old Pending pod is stuck', [pending()], ['p stuck Pending']],
  ['a new Pending pod is live', [pending({ age: '5m' })], []],
  ['a gated pod is live', [pending({ spec: { schedulingGates: [{}] } })], []],
  [
    'a pod whose init container runs is live',
    [pending({ status: { initContainerStatuses: [{ state: { running: {} } }] } })],
    [],
  ],
  [
    'a pod without its image is stuck',
    [pending({ status: waiting('ErrImagePull') })],
    ['p stuck ErrImagePull'],
  ],
  [
    'a long crash loop is stuck',
    [pod('p', { status: waiting('CrashLoopBackOff', unreadyFor('2h')) })],
    ['p stuck CrashLoopBackOff'],
  ],
  ['a short crash loop is live', [pod('p', { status: waiting('CrashLoopBackOff', unreadyFor('5m')) })], []],
  ['what a preset deletes is in no family', [secret('sg-executor-job-batches-1-secrets')], []],
  [
    'a pod that a preset still keeps is live',
    [pod('p', { ended: '2h', labels: { 'spark-role': 'driver' } })],
    [],
  ],
])('%s', async (_, objects, expected) => {
  const { families } = await scanOf(objects);
  expect(
    families.map((each) => [each.pattern, each.state, each.owned, each.reason].filter(Boolean).join(' ')),
  ).toEqual(expected);
});

test('--min-age raises the age of a preset, and never lowers it', async () => {
  const objects = ['30m', '3h', '3d'].map((age, index) => secret(`sg-executor-job-a-${index}`, { age }));
  expect((await scanOf(objects, 60)).presets).toMatchObject([{ delete: 2 }]);
  const raised = await scanOf(objects, 86_400);
  expect(raised.presets).toMatchObject([{ delete: 1 }]);
  expect(suggestionLines(raised).join('\n')).toContain('- preset: sourcegraph\n    minAge: 1d');
});

test('no rule is suggested that would select a pod which a preset keeps', async () => {
  const kept = { labels: { 'io.drone': 'true' }, annotations: { 'io.drone.protected': 'true' } };
  const objects = [{}, {}, kept].map((options, index) => pod(`step-${index}`, { ended: '2h', ...options }));
  const text = suggestionLines(await scanOf(objects)).join('\n');
  expect(text).toContain('No rule');
  expect(parseRulesFile(text, '').file.rules.map(({ action }) => action)).toEqual(['report']);
});

test('the kustomize preset is suggested only to report', async () => {
  const objects = ['b', 'c', 'd', 'f'].map((hash) => configMap(`api-${hash.repeat(10)}`, { age: '30d' }));
  const { rules } = parseRulesFile(suggestionLines(await scanOf(objects)).join('\n'), '').file;
  expect(rules).toMatchObject([{ preset: 'kustomize', action: 'report' }]);
});
