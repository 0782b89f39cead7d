import { expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { secret } from '../harness/objects';
import { fatesOf, sweeper } from '../harness/sweeper';
import { NOW, presentSeconds } from '../harness/time';

const cluster = sharedCluster();
const young = secret('job-young', { age: '1m', namespace: 'ci' });

test('a fixture has its age at the time when it is stored, and a literal date stays as it is', async () => {
  const annotations = { expires: String(NOW + 30), literal: '2020-01-01T00:00:00Z' };
  const namespace = await cluster.namespace();
  const present = presentSeconds();
  await cluster.store([secret('job-1', { age: '1m', annotations })], namespace, present);

  const { metadata } = await cluster.get('Secret', namespace, 'job-1');
  expect(Date.parse(metadata.creationTimestamp) / 1000).toBe(present - 60);
  expect(metadata.annotations).toEqual({ ...annotations, expires: String(present + 30) });
});

test.each([
  { given: 'in a file', from: () => cluster.file(young) },
  { given: 'on stdin', from: () => '-', input: JSON.stringify(young) },
])('a young fixture is young when the CLI gets it $given', async ({ from, input }) => {
  const { report } = await sweeper(`run --prefix job- --from ${from()} -o json`, { input });
  expect(fatesOf(report)).toEqual({ 'Secret/job-young': 'keep too-young' });
});
