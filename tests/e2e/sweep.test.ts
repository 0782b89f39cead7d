import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import {
  ago,
  claim,
  configMap,
  job,
  labelsOf,
  object,
  pod,
  SECRET_VALUE,
  secret,
  times,
  workload,
} from '../harness/objects';
import { deleteOrder, play } from '../harness/scene';
import { fatesOf, sweeper, withAction } from '../harness/sweeper';
import { presentSeconds } from '../harness/time';

const cluster = sharedCluster();

const running = job('job-2', { status: { active: 1 } });
const dead = [
  job('job-1', { completed: '2h' }),
  secret('job-1-token'),
  claim('job-1-cache', { bound: true }),
  secret('job-3-token'),
];
const live = [
  running,
  pod('worker', { owner: running }),
  secret('job-2-token'),
  secret('job-4-token', { age: '2s' }),
  secret('database'),
  secret('my-job-5'),
];
const mixed = [...dead, ...live];

describe('a sweep', () => {
  test('deletes the dead, keeps the live, and says why', async () => {
    const { code, report, deleted, stderr, namespace } = await play({ objects: mixed });
    expect({ code, ok: report.ok, deleted }).toEqual({ code: 0, ok: true, deleted: labelsOf(dead) });
    expect(fatesOf(report)).toEqual({
      'Job/job-1': 'delete done',
      'Secret/job-1-token': 'delete done',
      'PersistentVolumeClaim/job-1-cache': 'delete done',
      'Secret/job-3-token': 'delete done',
      'Job/job-2': 'keep active-pod unfinished',
      'Secret/job-2-token': 'keep job-kept',
      'Secret/job-4-token': 'keep too-young',
    });
    expect(stderr).toContain(`deleted Job/job-1 in ${namespace} (finished, idle 2h, rule prefix, uid `);
  });

  test('when dry, plans the same and sends nothing but reads and access reviews', async () => {
    const { report, deleted, proxy } = await play({
      objects: mixed,
      args: '--prefix job- --dry-run --events',
    });
    expect({ planned: withAction(report, 'delete'), deleted }).toEqual({
      planned: labelsOf(dead),
      deleted: [],
    });
    expect(proxy.requests(/^(?!GET|POST \S+selfsubjectaccessreviews$)/)).toEqual([]);
  });

  test('deletes exactly the revision that it checked, and in the background', async () => {
    const { proxy } = await play({ objects: dead });
    const deletes = proxy.traffic
      .filter(({ request }) => request.startsWith('DELETE'))
      .map(({ body }) => JSON.parse(body));
    expect(deletes.map(({ preconditions }) => preconditions.uid).sort()).toEqual(
      dead.map(({ metadata }) => metadata.uid).sort(),
    );
    for (const options of deletes) {
      expect(options).toMatchObject({
        propagationPolicy: 'Background',
        preconditions: { resourceVersion: expect.stringMatching(/^\d+$/) },
      });
    }
  });

  test('reads candidates before what uses them, in pages, over a few connections', async () => {
    const [orphans, used] = [times(699, (index) => secret(`job-${index}`)), secret('job-used')];
    const pods = [...times(500, (index) => pod(`app-${index}`)), pod('last', { uses: used })];
    const { deleted, proxy } = await play({
      objects: [...orphans, used, ...pods],
      args: '--prefix job- --references jobs',
    });
    expect(deleted).toEqual(labelsOf(orphans));
    const lists = proxy.requests(/^GET .*limit=/).map((request) => /(\w+)\?/.exec(request)[1]);
    expect(lists.slice(0, 3).sort()).toEqual(['persistentvolumeclaims', 'secrets', 'secrets']);
    expect(lists.slice(3)).toEqual(['jobs', 'pods', 'pods']);
    expect(new Set(proxy.traffic.map(({ connection }) => connection)).size).toBeLessThanOrEqual(16);
  });

  test('goes longest idle first, but a Job before its Secret, and stops at the cap', async () => {
    const objects = [
      secret('job-1-token', { age: '9h' }),
      job('job-1', { completed: '2h' }),
      secret('job-2', { age: '5h' }),
      secret('job-3', { age: '4h' }),
    ];
    const { proxy, report, code } = await play({
      objects,
      args: '--prefix job- --concurrency 1 --max-deletes 3',
    });
    expect(deleteOrder(proxy)).toEqual(['job-1', 'job-1-token', 'job-2']);
    expect(fatesOf(report)['Secret/job-3']).toBe('keep limit-reached');
    expect({ code, warnings: report.warnings }).toEqual({
      code: 0,
      warnings: [expect.stringContaining('--max-deletes')],
    });
  });

  test("goes by the server's clock, and keeps an object that is exactly as old as the minimum age", async () => {
    const objects = [secret('job-equal', { age: '10800s' }), secret('job-older', { age: '10801s' })];
    const present = presentSeconds();
    const namespace = await cluster.namespace();
    await cluster.store(objects, namespace, present);
    const twoHoursBehind = {
      match: /^GET/,
      headers: { Date: new Date((present - 7200) * 1000).toUTCString() },
    };
    await play({ args: `--prefix job- -n ${namespace}`, faults: [twoHoursBehind] });
    expect(await cluster.deletedOf(objects, namespace)).toEqual(['Secret/job-older']);
  });

  test('works on objects that were made through the API', async () => {
    const namespace = await cluster.namespace();
    const [used, unused] = [secret('job-used'), secret('job-unused')];
    const objects = [used, unused, pod('app', { uses: used })];
    for (const each of objects) await cluster.create(each, namespace);
    await sleep(3000);
    await sweeper('run --prefix job- --min-age 1s', { kubeconfig: cluster.kubeconfig({ namespace }) });
    expect(await cluster.deletedOf(objects, namespace)).toEqual(['Secret/job-unused']);
  });

  test('sees the workloads, ServiceAccounts and Ingresses that use an object, unless told to look at Jobs only', async () => {
    const kinds = ['CronJob', 'Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet'];
    const tokens = [...kinds, 'account', 'tls'].map((name) => secret(`job-${name.toLowerCase()}`));
    const objects = [
      ...tokens,
      ...kinds.map((kind, index) => workload(kind, 'app', { uses: tokens[index] })),
      object('ServiceAccount', 'app', { imagePullSecrets: [{ name: 'job-account' }] }),
      object('Ingress', 'app', { spec: { tls: [{ secretName: 'job-tls' }] } }),
    ];
    expect((await play({ objects })).deleted).toEqual([]);
    expect((await play({ objects, args: '--prefix job- --references jobs' })).deleted).toEqual(
      labelsOf(tokens),
    );
  });

  test('takes ConfigMaps by any spelling, as metadata', async () => {
    const used = configMap('job-used');
    const { deleted, proxy } = await play({
      objects: [used, configMap('job-old'), pod('app', { uses: used }), secret('job-1')],
      args: '--prefix job- --kinds cm',
    });
    expect(deleted).toEqual(['ConfigMap/job-old']);
    expect(proxy.traffic.filter(({ answer }) => answer.includes('blue'))).toEqual([]);
  });
});

describe('Secrets', () => {
  test("Helm's releases and service account tokens are never selected, and keep their owner", async () => {
    const owner = job('job-3', { completed: '2h' });
    const objects = [
      secret('job-1', { type: 'helm.sh/release.v1' }),
      secret('job-2', { type: 'kubernetes.io/service-account-token', owner }),
      owner,
    ];
    expect(fatesOf((await play({ objects })).report)).toEqual({ 'Job/job-3': 'keep owns-kept' });
  });

  test('no value is downloaded or printed, with a finalizer or a last-applied annotation either', async () => {
    const annotations = {
      'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({
        stringData: { token: SECRET_VALUE },
      }),
    };
    const objects = [
      secret('job-held', { finalizers: ['example.com/hold'] }),
      secret('job-applied', { annotations }),
    ];
    const { report, deleted, namespace } = await play({ objects, args: '--prefix job- --events -v' });
    expect(deleted).toEqual(labelsOf(objects));
    expect(report.objects.find(({ name }) => name === 'job-held').note).toBe('held by example.com/hold');
    expect(JSON.stringify(await cluster.list('Event', namespace))).not.toContain(SECRET_VALUE);
  });
});

describe('owners', () => {
  test('are found by UID, of any kind and at any served version, and only where it matters', async () => {
    const [widget, cactus] = [object('Widget', 'pipeline'), object('Cactus', uniqueName('cactus'))];
    const objects = [
      widget,
      cactus,
      secret('job-widget', { owner: widget }),
      secret('job-cluster-scoped', { owner: cactus }),
      secret('job-old-version', { owner: { ...widget, apiVersion: 'example.com/v1alpha1' } }),
      secret('job-namesake', { owner: object('Widget', 'pipeline', { incarnation: 'earlier' }) }),
      secret('job-ownerless', { owner: object('Widget', 'gone') }),
      secret('job-unserved', { owner: object('Gadget', 'x', { apiVersion: 'unserved.example.com/v1' }) }),
      secret('job-young', { age: '1m', owner: object('Widget', 'never-asked') }),
    ];
    const { code, report, proxy } = await play({ objects });
    expect(fatesOf(report)).toEqual({
      'Secret/job-widget': 'keep owner-alive',
      'Secret/job-cluster-scoped': 'keep owner-alive',
      'Secret/job-old-version': 'keep owner-alive',
      'Secret/job-namesake': 'delete done',
      'Secret/job-ownerless': 'delete done',
      'Secret/job-unserved': 'keep owner-unknown',
      'Secret/job-young': 'keep too-young',
    });
    expect({ code, warnings: report.warnings }).toEqual({
      code: 0,
      warnings: [expect.stringContaining('Gadget')],
    });
    expect(proxy.requests(/never-asked/)).toEqual([]);
  });

  test('whose name would lead a URL elsewhere stay in the path of their kind', async () => {
    const { proxy, namespace } = await play({
      objects: [secret('job-1', { owner: object('Widget', '../secrets/x?y') })],
      args: '--prefix job- --dry-run',
    });
    expect(proxy.requests(/widgets\//)).toEqual([
      `GET /apis/example.com/v1/namespaces/${namespace}/widgets/..%2Fsecrets%2Fx%3Fy`,
    ]);
  });
});

describe('namespaces', () => {
  test('-A sweeps all but the excluded and the system ones, with one list for each kind', async () => {
    const objects = [secret(uniqueName('everywhere'))];
    const [other, excluded] = [await cluster.namespace(objects), await cluster.namespace(objects)];
    await cluster.store(objects, 'kube-system');
    const { deleted, proxy } = await play({
      objects,
      args: `--prefix ${objects[0].metadata.name} -A --exclude-namespace ${excluded}`,
    });
    const elsewhere = await Promise.all(
      [other, excluded, 'kube-system'].map((namespace) => cluster.deletedOf(objects, namespace)),
    );
    expect([deleted, ...elsewhere]).toEqual([labelsOf(objects), labelsOf(objects), [], []]);
    expect(proxy.requests(/^GET .*namespaces\//)).toEqual([]);
  });

  test('one that does not exist is an error, and the others are swept', async () => {
    const { code, report, deleted } = await play({
      objects: [secret('job-1')],
      args: '--prefix job- -n $NS -n no-such-place',
    });
    expect({ code, deleted, errors: report.errors }).toEqual({
      code: 1,
      deleted: ['Secret/job-1'],
      errors: [expect.stringContaining('no-such-place does not exist')],
    });
  });
});

describe('exit codes', () => {
  const held = (age) => claim('job-1', { deleting: age, finalizers: ['kubernetes.io/pvc-protection'] });
  test.each([
    { when: 'all is clean', objects: [secret('job-1', { age: '1m' })], args: '--fail-on-orphans', code: 0 },
    {
      when: 'there is something to act on',
      objects: [secret('job-1')],
      args: '--fail-on-orphans --dry-run',
      code: 3,
    },
    {
      when: 'something is over the cap',
      objects: [secret('job-1')],
      args: '--fail-on-orphans --max-deletes 0',
      code: 3,
    },
    {
      when: 'something has long been terminating',
      objects: [held('2h')],
      args: '--fail-on-orphans',
      code: 3,
    },
    {
      when: 'something has just begun terminating',
      objects: [held('1m')],
      args: '--fail-on-orphans',
      code: 0,
    },
    {
      when: 'a strict run warns',
      objects: [secret('job-1')],
      args: '--fail-on-orphans --strict --max-deletes 0',
      code: 1,
    },
  ])('$code when $when', async ({ objects, args, code }) => {
    const result = await play({ objects, args: `--prefix job- ${args}` });
    expect([result.code, result.report.exitCode, result.report.ok, result.deleted]).toEqual([
      code,
      code,
      code === 0,
      [],
    ]);
  });

  test('0 when a variable of `restore` is set for another command', async () => {
    expect((await sweeper('validate', { env: { SWEEPER_IDENTITY: 'key.txt' } })).code).toBe(0);
  });

  test('2, in JSON too, when the last flag lacks its value', async () => {
    const { report } = await sweeper('run --dry-run -n=ci -o json --prefix');
    expect(report).toMatchObject({
      exitCode: 2,
      dryRun: true,
      errors: [expect.stringMatching(/^--prefix: is empty/)],
    });
  });

  test('2 with every problem at once, and not one request, when the configuration is bad', async () => {
    const { code, report, proxy } = await play({
      args: '--prefix job- --min-age 30 --dryrun',
      env: { SWEEPER_EVENT: 'true' },
    });
    expect({ code, traffic: proxy.traffic }).toEqual({ code: 2, traffic: [] });
    expect(report.errors).toEqual([
      '--dryrun: unknown flag: did you mean --dry-run?',
      'SWEEPER_EVENT: unknown variable: did you mean SWEEPER_EVENTS?',
      '--min-age: 30 has no unit: write 30s, 30m or 30h',
    ]);
  });
});

test('text from the cluster stays text', async () => {
  const hostile = 'x\u001b[2J\nerror: forged';
  const namespace = await cluster.namespace([
    job('job-1', {
      status: {
        conditions: [{ type: 'Failed', status: 'True', reason: hostile, lastTransitionTime: ago('2h') }],
      },
    }),
  ]);
  const { stdout } = await sweeper('run --prefix job- --dry-run', {
    kubeconfig: cluster.kubeconfig({ namespace }),
  });
  expect(stdout).toContain('x\\u001b[2J\\u000aerror:');
  expect(stdout).not.toContain('\u001b');
});
