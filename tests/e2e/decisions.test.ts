import { expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { job, pod, secret } from '../harness/objects';
import { play } from '../harness/scene';
import { fatesOf } from '../harness/sweeper';

const cluster = sharedCluster();
const configOf = (...rules) => `--config ${cluster.file({ version: 1, rules })}`;

test.each([[['orphan']], [['foregroundDeletion']], [['orphan', 'example.com/hold']]])(
  'a Job with the finalizers %j is deleted, and keeps them',
  async (finalizers) => {
    const { report, namespace } = await play({ objects: [job('job-1', { completed: '2h', finalizers })] });
    const { metadata } = await cluster.get('Job', namespace, 'job-1');
    expect([fatesOf(report), metadata.finalizers.toSorted()]).toEqual([
      { 'Job/job-1': 'delete done' },
      finalizers.toSorted(),
    ]);
  },
);

test('the report and the log name what is deleted with a Job', async () => {
  const work = job('job-1', { completed: '2h' });
  const key = secret('db-key', { owner: work });
  const { report, stderr } = await play({ objects: [work, key, pod('done', { owner: work, ended: '2h' })] });
  expect(report.objects[0].takesAlong).toContainEqual({
    kind: 'Secret',
    name: 'db-key',
    uid: key.metadata.uid,
  });
  expect(stderr).toContain('also deletes 1 Pod, 1 Secret: Secret/db-key');
});

test.each([
  { name: 'allowOwners beside a preset', rule: { allowOwners: 'Uninstalled' }, code: 0 },
  { name: 'requires', rule: { requires: 'Uninstalled' }, code: 1 },
])('under --strict, a kind that is not served in $name gives exit code $code', async ({ rule, code }) => {
  expect((await play({ args: `--strict ${configOf({ preset: 'sourcegraph', ...rule })}` })).code).toBe(code);
});
