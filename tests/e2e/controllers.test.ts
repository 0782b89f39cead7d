import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { uniqueName } from '../harness/cluster';
import { startControlPlane } from '../harness/control-plane';
import { pathOf } from '../harness/kinds';
import { ago, claim, configMap, job, pod, secret, SECRET_BASE64, workload } from '../harness/objects';
import { eventually, mustRun } from '../harness/processes';
import { fatesOf, sweeper } from '../harness/sweeper';
import { findTool } from '../harness/tools';
import { patchableJob } from './runs';

let plane;
let cluster;
beforeAll(async () => {
  plane = await startControlPlane({ controllers: true });
  ({ cluster } = plane);
});
afterAll(() => plane?.stop());

/** With `written`, the server records each later write in managedFields, as it does for real objects. */
const OLD = { age: '200d', written: '200d' };

async function scene(objects) {
  const namespace = await cluster.namespace(objects);
  const cli = (args) => sweeper(args, { kubeconfig: cluster.kubeconfig({ namespace }) });
  const get = ({ kind, metadata }) => cluster.get(kind, namespace, metadata.name);
  const pathTo = ({ kind, metadata }) => pathOf(kind, namespace, metadata.name);
  return {
    namespace,
    cli,
    get,
    pathTo,
    run: async (flags) => fatesOf((await cli(`run --prefix job- ${flags} -o json`)).report),
    markOf: async (each) => (await get(each)).metadata.annotations?.['sweeper/marked'],
    /** In place of waiting for the grace period. */
    markEarlier: (each, age) =>
      cluster.call('PATCH', `${pathTo(each)}?fieldManager=sweeper-mark`, {
        metadata: { annotations: { 'sweeper/marked': ago(age) } },
      }),
    untilGone: (gone) =>
      eventually('the objects to go', async () => (await Promise.all(gone.map(get))).every((each) => !each)),
  };
}

test("a swept Job's pods go with it, and a PVC that its finalizer holds is not waited for", async () => {
  const [finished, volume] = [
    job('job-1', { completed: '2h' }),
    claim('job-2', { finalizers: ['kubernetes.io/pvc-protection'] }),
  ];
  const holder = pod('holder', { ended: '2h', uses: volume, spec: { nodeName: 'node-1' } });
  const namespace = await cluster.namespace([
    finished,
    pod('job-1-x', { owner: finished, ended: '2h' }),
    volume,
    holder,
  ]);
  const run = () => sweeper('run --prefix job- -o json', { kubeconfig: cluster.kubeconfig({ namespace }) });

  expect(fatesOf((await run()).report)).toEqual({
    'Job/job-1': 'delete done',
    'PersistentVolumeClaim/job-2': 'delete done',
  });
  await eventually("the Job's pod to go", async () => !(await cluster.get('Pod', namespace, 'job-1-x')));

  expect((await run()).report.objects).toMatchObject([
    {
      name: 'job-2',
      action: 'keep',
      reasons: [
        {
          code: 'terminating',
          message: expect.stringContaining('kubernetes.io/pvc-protection for Pod/holder'),
        },
      ],
    },
  ]);
  await cluster.call('DELETE', pathOf('Pod', namespace, 'holder'));
  await eventually(
    'the PVC to go',
    async () => !(await cluster.get('PersistentVolumeClaim', namespace, 'job-2')),
  );
});

test('a reinstall loses nothing under --grace, and the next one gets a whole grace period again', async () => {
  const password = secret('job-password', OLD);
  const shop = workload('Deployment', 'shop', { uses: password });
  const { namespace, run, pathTo, markOf, markEarlier } = await scene([password, shop]);
  const fate = async () => (await run('--grace 24h'))['Secret/job-password'];

  expect(await fate()).toBe('keep in-use');
  await cluster.call('DELETE', pathTo(shop));
  expect([await fate(), await fate()]).toEqual(['mark done', 'keep in-grace']);

  await cluster.store([shop], namespace);
  await markEarlier(password, '25h');
  expect([await fate(), await markOf(password)]).toEqual(['unmark done', undefined]);

  await cluster.call('DELETE', pathTo(shop));
  expect(await fate()).toBe('mark done');
});

test('a Job, its Secret and its bound PVC are marked together, and go together', async () => {
  const token = secret('job-1-token', OLD);
  const cache = claim('job-1-cache', { ...OLD, bound: true, finalizers: ['kubernetes.io/pvc-protection'] });
  const finished = patchableJob('job-1', { ...OLD, completed: '199d', uses: [token, cache] });
  const worker = pod('job-1-x', { ...OLD, owner: finished, ended: '199d', uses: [token, cache] });
  const together = [finished, token, cache];
  const { run, markOf, markEarlier, untilGone } = await scene([...together, worker]);
  const fates = async () => Object.values(await run('--grace 24h'));

  expect(await fates()).toEqual(Array(3).fill('mark done'));
  expect(new Set(await Promise.all(together.map(markOf))).size).toBe(1);

  for (const each of [finished, token]) await markEarlier(each, '25h');
  expect(await fates()).toEqual(Array(3).fill('keep in-grace'));

  await markEarlier(cache, '25h');
  expect(await fates()).toEqual(Array(3).fill('delete done'));
  await untilGone([...together, worker]);
});

test('what `run --backup` deletes or takes along comes back byte for byte, with a key from age-keygen', async () => {
  const [identity, folder] = ['identity', 'backups'].map((name) =>
    join(plane.address.folder, uniqueName(name)),
  );
  await mustRun(findTool('age-keygen'), ['-o', identity]);
  const key = (await mustRun(findTool('age-keygen'), ['-y', identity])).trim();
  const bytes = () => ({ token: SECRET_BASE64, bytes: randomBytes(50_000).toString('base64') });
  const owner = job('job-1', { completed: '2h' });
  const saved = [
    secret(`job-${'a'.repeat(249)}`, { data: bytes() }),
    secret('job-1-selected', { owner, data: bytes() }),
    secret('unselected', { owner, data: bytes() }),
    configMap('script', { owner, data: { 'run.sh': 'echo "é 🧹"\r\n' }, binaryData: { bytes: 'AP8=' } }),
  ];
  const { cli, run, get, untilGone } = await scene([owner, ...saved]);
  const flags = `--references jobs --backup ${folder} --backup-key ${key}`;

  expect(await run(flags)).toMatchObject({ 'Job/job-1': 'delete done' });
  await untilGone([owner, ...saved]);
  for (const original of saved) {
    const { kind, metadata } = original;
    const restored = await cli(`restore ${kind}/${metadata.name} --backup ${folder} --identity ${identity}`);
    expect(restored).toMatchObject({ code: 0 });
    const { data, binaryData } = await get(original);
    expect({ data, binaryData }).toEqual({ data: original.data, binaryData: original.binaryData });
  }
  expect(Object.values(await run(flags))).toEqual(Array(2).fill(expect.stringMatching(/^keep protected/)));
});

test('after a plan is reviewed and the cluster changes, --only adds nothing', async () => {
  const [planned, replaced, wanted, freed] = [2, 3, 4, 5].map((id) => secret(`job-${id}`));
  const shop = workload('Deployment', 'shop', { uses: freed });
  const token = secret('job-1-token');
  const grown = job('job-1', { completed: '2h', uses: token });
  const withNewPod = job('job-6', { completed: '2h' });
  const { namespace, cli, run, pathTo } = await scene([
    ...[planned, replaced, wanted, freed],
    ...[shop, token, grown, withNewPod],
  ]);
  const plan = cluster.file((await cli('run --prefix job- --dry-run -o json')).stdout);

  await cluster.call('DELETE', pathTo(shop));
  const added = [
    secret('job-3', { incarnation: 'new' }),
    workload('Deployment', 'new', { uses: wanted }),
    configMap('results', { owner: grown }),
    pod('job-6-x', { owner: withNewPod, ended: '2h' }),
    secret('job-7'),
  ];
  await cluster.store(added, namespace);

  expect(await run(`--only ${plan}`)).toEqual({
    'Job/job-1': 'keep not-in-plan',
    'Secret/job-1-token': 'keep not-in-plan',
    'Secret/job-2': 'delete done',
    'Secret/job-3': 'keep not-in-plan',
    'Secret/job-4': 'keep in-use',
    'Secret/job-5': 'keep not-in-plan',
    'Job/job-6': 'delete done',
    'Secret/job-7': 'keep not-in-plan',
  });
  expect((await cluster.list('Secret', namespace)).length).toBe(5);
});
