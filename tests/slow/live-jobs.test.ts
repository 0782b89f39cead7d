import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startControlPlane } from '../harness/control-plane';
import { executorJob } from '../harness/incidents';
import { pathOf } from '../harness/kinds';
import { claim, labelsOf, times } from '../harness/objects';
import { eventually } from '../harness/processes';
import { sweeper } from '../harness/sweeper';

let plane;
let cluster;
beforeAll(async () => {
  plane = await startControlPlane({ controllers: true });
  ({ cluster } = plane);
});
afterAll(() => plane?.stop());

const MIN_AGE_SECONDS = 6;

/** Plays the executor and the kubelet for one job, and gives what was missing when the job needed it. */
async function execute(namespace, id, killed) {
  const { token, volume, work } = executorJob(id);
  const objects = [
    token,
    claim(volume.metadata.name),
    { ...work, spec: { ...work.spec, backoffLimit: 0 }, status: undefined },
  ];
  for (const each of objects.slice(0, 2)) await cluster.create(each, namespace);
  if (killed === 'before the Job') return [];
  await cluster.create(objects[2], namespace);
  const selector = `${pathOf('Pod', namespace)}?labelSelector=job-name=${work.metadata.name}`;
  const { metadata } = await eventually('a pod', async () => (await cluster.call('GET', selector)).items[0]);
  const setStatus = (phase, state) =>
    cluster.call('PATCH', `${pathOf('Pod', namespace, metadata.name)}/status`, {
      status: { phase, containerStatuses: [{ name: 'main', state }] },
    });

  // Some wait for a node, and some run, for longer than the minimum age.
  await sleep(id % 2 === 0 ? (MIN_AGE_SECONDS + 3) * 1000 : 200);
  await setStatus('Running', { running: { startedAt: new Date().toISOString() } });
  await sleep(id % 2 === 0 ? 200 : (MIN_AGE_SECONDS + 3) * 1000);
  const lost = await cluster.deletedOf(objects, namespace);
  const exitCode = id % 5 === 0 ? 1 : 0;
  await setStatus(exitCode ? 'Failed' : 'Succeeded', {
    terminated: { exitCode, finishedAt: new Date().toISOString() },
  });
  if (killed) return lost;
  for (const each of objects.toReversed())
    await cluster.request('DELETE', pathOf(each.kind, namespace, each.metadata.name), {
      propagationPolicy: 'Background',
    });
  return lost;
}

test('while jobs start, run and are abandoned, no live one loses anything and every abandoned one is cleared', async () => {
  const namespace = await cluster.namespace();
  const kubeconfig = cluster.kubeconfig({ namespace });
  const codes = new Set();
  const sweep = async () =>
    codes.add(
      (await sweeper(`run --min-age ${MIN_AGE_SECONDS}s --deadline 1s --max-runtime 2s`, { kubeconfig }))
        .code,
    );
  const fates = [false, 'before the Job', 'while it runs'];
  let working = true;
  const work = Promise.all(
    times(24, (id) => sleep(id * 500).then(() => execute(namespace, id, fates[id % 3]))),
  ).finally(() => (working = false));

  const keepSweeping = async () => {
    while (working) await sweep();
  };
  const [losses] = await Promise.all([work, keepSweeping()]);
  expect(losses.flat()).toEqual([]);

  const remaining = async () => {
    const lists = ['Job', 'Pod', 'Secret', 'PersistentVolumeClaim'].map(async (kind) =>
      (await cluster.list(kind, namespace)).map((each) => ({ ...each, kind })),
    );
    return labelsOf((await Promise.all(lists)).flat());
  };
  await eventually(
    'the namespace to be empty',
    async () => (await sweep()) && (await remaining()).length === 0,
  );
  expect([...codes]).toEqual([0]);
}, 360_000);
