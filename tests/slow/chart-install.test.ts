import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { helmOn, installedPod, RESTRICTED, runPod, SEARCH_KINDS } from '../harness/helm';
import { INCIDENTS } from '../harness/incidents';
import { pathOf } from '../harness/kinds';
import { labelsOf, object, secret } from '../harness/objects';
import { listen } from '../harness/processes';
import { fatesOf, withAction } from '../harness/sweeper';

const cluster = sharedCluster();
const helm = helmOn(cluster);

const CLEAN = { code: 0, report: { warnings: [], errors: [] } };

/** Installs a release, and does what its CronJob would do next. */
async function installAndRun(values, namespace, { release = 'sweeper', target = namespace } = {}) {
  await helm.install(values, { release, namespace });
  return runPod(cluster, namespace, await installedPod(cluster, namespace, release), target);
}

test.each(Object.entries(INCIDENTS))(
  "%s: the installed CronJob fixes the incident with its account's token alone, and no warning",
  async (preset, incident) => {
    const namespace = await cluster.namespace(incident.all);
    const run = await installAndRun({ rules: [{ preset }], rbac: { searchKinds: SEARCH_KINDS } }, namespace);

    expect(run).toMatchObject(CLEAN);
    for (const action of ['delete', 'nudge', 'report'])
      expect(withAction(run.report, action)).toEqual(labelsOf(incident[action]));
    expect(await cluster.deletedOf(incident.all, namespace)).toEqual(labelsOf(incident.delete));
    const events = await cluster.list('Event', namespace);
    expect(events.map(({ involvedObject: { kind, name } }) => `${kind}/${name}`).sort()).toEqual(
      labelsOf([...incident.delete, ...incident.nudge, ...incident.report]),
    );
  },
);

test('a namespace that enforces `restricted` admits the pod, and would refuse a weaker one', async () => {
  const namespace = await cluster.namespace([], RESTRICTED);
  await helm.install({}, { namespace });
  const { spec } = await installedPod(cluster, namespace);
  const create = (name, changes) =>
    cluster.request('POST', pathOf('Pod', namespace), { metadata: { name }, spec: { ...spec, ...changes } });

  expect(await create('as-installed', {})).toMatchObject({ status: 201 });
  expect((await create('weaker', { securityContext: {} })).body.message).toContain('violates PodSecurity');
});

test("every pod setting reaches the CronJob's pod and the test's", async () => {
  const namespace = await cluster.namespace();
  const terms = [{ matchExpressions: [{ key: 'pool', operator: 'Exists' }] }];
  const settings = {
    imagePullSecrets: [{ name: 'no' }],
    nodeSelector: { spot: 'no' },
    tolerations: [{ key: 'ci', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 1000000 }],
    affinity: {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } },
    },
    priorityClassName: 'system-cluster-critical',
  };
  const timing = { schedule: '@hourly', timeZone: 'Europe/Oslo', suspend: true };
  const values = {
    ...settings,
    ...timing,
    podAnnotations: { 'example.com/inject': 'false' },
    podLabels: { team: '123' },
    podSecurityContext: { fsGroup: 2000, runAsUser: null },
    securityContext: { runAsUser: 1234 },
    resources: { limits: { memory: '256Mi' } },
    image: { pullPolicy: 'Always' },
    serviceAccount: { name: 'janitor', annotations: { 'example.com/role': 'no' } },
    extraArgs: ['--concurrency', '4'],
    extraEnv: [{ name: 'SWEEPER_VERBOSE', value: 'true' }],
  };
  await helm.install(values, { namespace });
  const { pod, passed } = await helm.test(namespace);

  expect(passed).toBe(true);
  for (const { metadata, spec } of [await installedPod(cluster, namespace), pod]) {
    expect(metadata).toMatchObject({ annotations: values.podAnnotations, labels: values.podLabels });
    // Admission gives a pod tolerations of its own.
    const tolerations = expect.arrayContaining(settings.tolerations);
    expect(spec).toMatchObject({ ...settings, tolerations, serviceAccountName: 'janitor' });
    expect(spec.securityContext).toEqual({
      fsGroup: 2000,
      runAsGroup: 65532,
      runAsNonRoot: true,
      seccompProfile: { type: 'RuntimeDefault' },
    });
    expect(spec.containers).toMatchObject([
      {
        imagePullPolicy: 'Always',
        env: values.extraEnv,
        resources: values.resources,
        securityContext: { runAsUser: 1234, readOnlyRootFilesystem: true },
      },
    ]);
    expect(spec.containers[0].args.slice(-2)).toEqual(values.extraArgs);
  }
  expect((await cluster.get('CronJob', namespace, 'sweeper')).spec).toMatchObject(timing);
  expect((await cluster.get('ServiceAccount', namespace, 'janitor')).metadata).toMatchObject({
    annotations: values.serviceAccount.annotations,
  });
});

test('two releases share a namespace, and one outlives the other', async () => {
  const namespace = await cluster.namespace([secret('a-1'), secret('b-1')]);
  await helm.install({ rules: [{ prefix: 'b-' }] }, { release: 'sweeper-b', namespace });
  const first = await installAndRun({ rules: [{ prefix: 'a-' }] }, namespace, { release: 'sweeper-a' });
  expect(await helm.run('uninstall', 'sweeper-a', '--namespace', namespace)).toMatchObject({ code: 0 });
  const second = await runPod(cluster, namespace, await installedPod(cluster, namespace, 'sweeper-b'));

  expect([first, second]).toMatchObject([CLEAN, CLEAN]);
  expect([first, second].map(({ report }) => fatesOf(report))).toEqual([
    { 'Secret/a-1': 'delete done' },
    { 'Secret/b-1': 'delete done' },
  ]);
});

test.each(['namespaces', 'allNamespaces'])(
  'with %s, releases of one name in two namespaces sweep a third, and leave an excluded one alone',
  async (key) => {
    const prefixes = [uniqueName('first'), uniqueName('second')];
    const leftovers = prefixes.map((prefix) => secret(prefix));
    const [target, excluded] = [await cluster.namespace(leftovers), await cluster.namespace(leftovers)];
    const where = { [key]: key === 'allNamespaces' || [target, excluded], excludeNamespaces: [excluded] };

    for (const prefix of prefixes) {
      const rules = [{ prefix, kinds: 'secrets', references: 'jobs' }];
      const run = await installAndRun({ rules, ...where }, await cluster.namespace(), { target });
      expect(run).toMatchObject(CLEAN);
      expect(fatesOf(run.report)).toEqual({ [`Secret/${prefix}`]: 'delete done' });
    }
    expect(await cluster.deletedOf(leftovers, excluded)).toEqual([]);
    expect(await cluster.list('Role', excluded)).toEqual([]);
  },
);

test('a release and a namespace named with digits alone work', async () => {
  // At most nine digits, since the harness takes ten for a fixture's time, and moves it to the present.
  const name = String(parseInt(uniqueName('0').slice(3), 16));
  const namespace = await cluster.namespace([secret('sg-executor-job--1-secrets')], { name });
  const run = await installAndRun({ fullnameOverride: name }, namespace, { release: name });
  expect(fatesOf(run.report)).toEqual({ 'Secret/sg-executor-job--1-secrets': 'delete done' });
});

test('a custom kind is swept with rbac.extraRules', async () => {
  const widgets = ['Failed', 'Ready'].map((phase) => object('Widget', `w-${phase.toLowerCase()}`, { phase }));
  const values = {
    rules: [{ prefix: 'w-', kinds: 'widgets.example.com', when: "object.phase == 'Failed'" }],
    rbac: { extraRules: [{ apiGroups: ['example.com'], resources: ['widgets'], verbs: ['list', 'delete'] }] },
  };
  const run = await installAndRun(values, await cluster.namespace(widgets));

  expect(run).toMatchObject(CLEAN);
  expect(fatesOf(run.report)).toEqual({
    'Widget/w-failed': 'delete done',
    'Widget/w-ready': 'keep condition-not-met',
  });
});

test('under dryRun nothing is deleted, even by a pod that has lost the flag', async () => {
  const { all, delete: leftovers } = INCIDENTS.sourcegraph;
  const namespace = await cluster.namespace(all);
  const dry = await installAndRun({ dryRun: true }, namespace);
  const pod = await installedPod(cluster, namespace);
  pod.spec.containers[0].args = pod.spec.containers[0].args.filter((arg) => arg !== '--dry-run');
  const real = await runPod(cluster, namespace, pod);

  const missing = [expect.stringContaining('missing permissions')];
  expect(dry).toMatchObject({ code: 0, report: { warnings: missing } });
  expect(withAction(dry.report, 'delete')).toEqual(labelsOf(leftovers));
  expect(real).toMatchObject({ code: 1, report: { errors: missing } });
  expect(await cluster.deletedOf(all, namespace)).toEqual([]);
});

test('with a namespaceSelector, only the namespaces with those labels are swept', async () => {
  const [leftovers, team] = [[secret('job-1')], uniqueName('team')];
  const target = await cluster.namespace(leftovers, { labels: { team } });
  const namespace = await cluster.namespace(leftovers);
  const values = { rules: [{ prefix: 'job-' }], namespaceSelector: `team=${team}` };

  expect(await installAndRun(values, namespace, { target })).toMatchObject(CLEAN);
  expect(await cluster.deletedOf(leftovers, target)).toEqual(['Secret/job-1']);
  expect(await cluster.deletedOf(leftovers, namespace)).toEqual([]);
});

test('with a grace, the CronJob marks a leftover and does not delete it', async () => {
  const namespace = await cluster.namespace([secret('job-1')]);
  const run = await installAndRun({ rules: [{ prefix: 'job-', grace: '1d' }] }, namespace);

  expect(run).toMatchObject(CLEAN);
  expect(fatesOf(run.report)).toEqual({ 'Secret/job-1': 'mark done' });
});

test('under `references: complete`, `helm test` fails and names the kinds that rbac.searchKinds lacks', async () => {
  const namespace = await cluster.namespace();
  const notes = await helm.install({ rules: [{ preset: 'kustomize' }] }, { namespace });
  const { passed, run } = await helm.test(namespace);
  const named = /\(list (.*?)\)/.exec(run.report.errors[0])[1].split(', ');

  expect(notes).toContain('rbac.searchKinds, WHICH IS EMPTY');
  expect(passed).toBe(false);
  expect(named.sort()).toEqual([...SEARCH_KINDS].sort());
});

test('`helm test` fails on a rule that only the CLI can check', async () => {
  const namespace = await cluster.namespace();
  await helm.install({ rules: [{ prefix: 'job-', kinds: 'pods' }] }, { namespace });
  const { passed, run } = await helm.test(namespace);

  expect(passed).toBe(false);
  expect(run.stderr).toContain('needs a `when` condition');
});

test('the notes say how to start a run by hand, and that an image is needed until one is set', async () => {
  const namespace = await cluster.namespace();
  const notes = await helm.install({}, { namespace });
  const image = { repository: 'example.com/sweeper' };

  expect(notes).toContain(`kubectl create job sweeper-manual -n ${namespace} --from=cronjob/sweeper`);
  expect(notes).toContain('NO IMAGE IS SET');
  expect(await helm.install({ image }, { namespace, release: 'other' })).not.toContain('NO IMAGE IS SET');
});

describe('with a webhook and a Pushgateway', () => {
  const posted = [];
  const sink = createServer((request, response) => {
    posted.push(request.url);
    request.resume().on('end', () => response.end());
  });
  let url;
  beforeAll(async () => (url = `http://127.0.0.1:${await listen(sink)}`));
  afterAll(() => void sink.close());

  const { all, delete: leftovers } = INCIDENTS.sourcegraph;
  const postedBy = (namespace) => posted.filter((path) => path.includes(namespace));
  async function install(values = {}) {
    const namespace = await cluster.namespace(all, RESTRICTED);
    const stringData = { url: `${url}/hook/${namespace}` };
    await cluster.create({ kind: 'Secret', metadata: { name: 'hook' }, stringData }, namespace);
    const sinks = { webhook: { secretName: 'hook' }, pushgateway: { url: `${url}/metrics/` } };
    await helm.install({ ...sinks, ...values }, { namespace });
    return namespace;
  }

  test("a run posts to the Secret's URL, and pushes to a group of the release's own", async () => {
    const namespace = await install();
    expect(await runPod(cluster, namespace, await installedPod(cluster, namespace))).toMatchObject(CLEAN);
    expect(postedBy(namespace)).toEqual([
      `/hook/${namespace}`,
      `/metrics/job/sweeper/cronjob_namespace/${namespace}/cronjob/sweeper`,
    ]);
  });

  test.each([false, true])(
    '`helm test` passes with dryRun %s, and writes and sends nothing',
    async (dryRun) => {
      const namespace = await install({ dryRun, maxDeletes: 1 });
      const { passed, run } = await helm.test(namespace);

      expect({ passed, ...run }).toMatchObject({ passed: true, ...CLEAN });
      expect(withAction(run.report, 'delete')).toEqual(labelsOf(leftovers));
      expect(await cluster.deletedOf(leftovers, namespace)).toEqual([]);
      expect(await cluster.list('Event', namespace)).toEqual([]);
      expect(postedBy(namespace)).toEqual([]);
    },
  );

  test('`helm test` fails on a missing write permission, and sends nothing then either', async () => {
    const namespace = await install({ rbac: { create: false } });
    const reads = { list: 'pods,secrets,persistentvolumeclaims,jobs.batch', get: 'namespaces' };
    await cluster.grant(namespace, reads, `system:serviceaccount:${namespace}:sweeper`);
    const { passed, run } = await helm.test(namespace);

    expect(passed).toBe(false);
    expect(run.report.warnings).toEqual([expect.stringMatching(/delete jobs.batch.*; create events/)]);
    expect(postedBy(namespace)).toEqual([]);
  });
});
