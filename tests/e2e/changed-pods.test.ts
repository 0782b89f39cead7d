import { expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { pathOf } from '../harness/kinds';
import { job, pod, secret, times } from '../harness/objects';
import { play } from '../harness/scene';
import { fatesOf } from '../harness/sweeper';

const cluster = sharedCluster();
const [work, token] = [job('job-1', { age: '9d', completed: '9d' }), secret('job-token', { age: '9d' })];
const ended = { age: '9d', ended: '9d' };
const objects = [
  secret('job-first', { age: '20d' }),
  work,
  token,
  pod('job-1-x', { ...ended, owner: work }),
  ...times(500, (index) => pod(`old-${index}`, ended)),
];

/** Stores these objects during the first delete, after which the namespace must be read again. */
async function playWith(changes, more: any = () => []) {
  const { report, proxy } = await play({
    objects,
    args: '--prefix job- --references jobs --concurrency 1',
    faults: ({ namespace, skip }) => [
      { match: /^DELETE/, times: 1, first: () => cluster.store(changes, namespace).then(() => skip(15)) },
      ...more(namespace),
    ],
  });
  const fates = fatesOf(report);
  return {
    fates: [fates['Job/job-1'], fates['Secret/job-token']],
    lists: proxy.requests(/\/pods\?limit=500$/).length,
    named: proxy.requests(/\/pods\?.*fieldSelector/).length,
  };
}

test('among many finished pods, only those that are new or changed are downloaded again', async () => {
  const kept = pod('job-1-x', { ...ended, owner: work, labels: { 'sweeper/keep': 'true' } });
  expect(await playWith([kept, pod('new', { uses: token })])).toEqual({
    fates: ['keep owns-kept', 'keep in-use'],
    lists: 2,
    named: 2,
  });
});

test('all pods are listed again if many are new', async () => {
  const added = [...times(60, (index) => pod(`new-${index}`)), pod('user', { uses: token })];
  expect(await playWith(added)).toMatchObject({
    fates: [expect.anything(), 'keep in-use'],
    lists: 3,
    named: 0,
  });
});

test('all pods are listed again if a new one is replaced before it is downloaded', async () => {
  const replace = (namespace) => async () => {
    await cluster.call('DELETE', `${pathOf('Pod', namespace, 'new')}?gracePeriodSeconds=0`);
    await cluster.store([pod('next', { uses: token })], namespace);
  };
  const played = await playWith([pod('new', { uses: token })], (namespace) => [
    { match: /\/pods\?.*fieldSelector/, first: replace(namespace) },
  ]);
  expect(played).toMatchObject({ fates: [expect.anything(), 'keep in-use'], lists: 3 });
});
