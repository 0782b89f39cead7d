import { describe, expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { BACKUP_KEY, helmOn, installedPod, kubectlOn, releasedChart, runPod } from '../harness/helm';
import { secret } from '../harness/objects';
import { fatesOf } from '../harness/sweeper';

const cluster = sharedCluster();
const helm = helmOn(cluster);
const kubectl = kubectlOn(cluster);

describe.each(['0.1.0', '0.2.0'])('`helm upgrade --reuse-values` from chart %s', (version) => {
  async function upgraded(released, added = {}) {
    const namespace = await cluster.namespace([secret('job-1')]);
    await helm.install(
      { rules: [{ prefix: 'job-' }], ...released },
      { namespace, chart: releasedChart(version) },
    );
    await helm.upgrade(added, { namespace, flags: ['--reuse-values'] });
    return namespace;
  }

  test.each([
    { name: 'no new value', added: {} },
    {
      name: 'the later values',
      added: {
        rbac: { search: 'namespaces' },
        backup: { existingClaim: 'backups', key: BACKUP_KEY },
        abortAbove: 1,
        clusterName: 'eu',
        dashboard: { enabled: true },
      },
    },
  ])('with $name passes `helm test` and sweeps', async ({ added }) => {
    const extraArgs = [
      '--strict',
      '-v',
      '--concurrency=4',
      '--metrics-label',
      'a=b',
      '--webhook-format=text',
    ];
    const namespace = await upgraded({ extraArgs }, added);

    expect(await helm.test(namespace)).toMatchObject({ passed: true });
    const run = await runPod(cluster, namespace, await installedPod(cluster, namespace));
    expect(run.code).toBe(0);
    expect(fatesOf(run.report)).toEqual({ 'Secret/job-1': 'delete done' });
  });

  test('stays a dry run', async () => {
    const namespace = await upgraded({ dryRun: true });
    const run = await runPod(cluster, namespace, await installedPod(cluster, namespace));
    expect(fatesOf(run.report)).toEqual({ 'Secret/job-1': 'delete planned' });
  });
});

test('the notes say whether deleting is on, also after an upgrade that drops dryRun', async () => {
  const namespace = await cluster.namespace();
  const rules = [{ prefix: 'job-' }];
  expect(await helm.install({ dryRun: true }, { namespace })).toContain('DELETING IS OFF');
  expect(await helm.upgrade({ rules }, { namespace, flags: ['--reuse-values'] })).toContain(
    'DELETING IS OFF',
  );
  expect(await helm.upgrade({ rules }, { namespace, flags: ['--reset-values'] })).toMatch(
    /DELETING IS ON[^]*--reuse-values/,
  );
});

test.each([
  [{ allNamespaces: true }, { namespaces: ['default'] }, '--set allNamespaces=false'],
  [{ namespaceSelector: 'a=b' }, { namespaces: ['default'] }, '--set namespaceSelector='],
  [{ namespaces: ['default'] }, { allNamespaces: true }, "--set-json 'namespaces=[]'"],
])('after %j, an upgrade with %j says how to unset the old value', async (installed, changed, fix) => {
  const namespace = await cluster.namespace();
  await helm.install({ ...installed, dryRun: true }, { namespace });
  const upgrade = (...more) => helm.upgrade(changed, { namespace, flags: ['--reuse-values', ...more] });
  const refusal = await upgrade().catch(({ message }) => message);
  expect(refusal).toContain('comes from the installed release');
  expect(refusal).toContain(fix);
  expect(await upgrade(...fix.replaceAll("'", '').split(' '))).toContain('DELETING IS OFF');
});

// Helm 3 always applies client-side, and does not have the flag.
describe.each(['client-side', 'as Helm does by default'])('when a release is applied %s', (mode) => {
  async function install(values, chart?) {
    const namespace = await cluster.namespace();
    const hasFlag = (await helm.run('install', '--help')).stdout.includes('--server-side');
    const flags = mode === 'client-side' && hasFlag ? ['--server-side=false'] : [];
    await helm.install(values, { namespace, chart, flags });
    const isSuspended = async () => (await cluster.get('CronJob', namespace, 'sweeper')).spec.suspend;
    return {
      patch: (suspend, ...more) =>
        kubectl(
          'patch',
          'cronjob',
          'sweeper',
          '-n',
          namespace,
          '-p',
          JSON.stringify({ spec: { suspend } }),
          ...more,
        ),
      async upgrade(changed) {
        const notes = await helm.upgrade(changed, { namespace, flags });
        return { notes, suspended: await isSuspended() };
      },
    };
  }

  test.each([
    { from: 'this chart', chart: undefined },
    { from: 'chart 0.1.0', chart: releasedChart('0.1.0') },
    {
      from: 'chart 0.1.0, with the flag for Flux',
      chart: releasedChart('0.1.0'),
      flags: ['--field-manager=flux-client-side-apply'],
    },
  ])(
    'a suspension with kubectl survives upgrades from $from, until kubectl ends it',
    async ({ chart, flags = [] }) => {
      const release = await install({}, chart);
      const stays = { suspended: true, notes: expect.stringContaining('SUSPENDED WITH KUBECTL') };

      await release.patch(true, ...flags);
      expect(await release.upgrade({ schedule: '@hourly' })).toEqual(stays);
      expect(await release.upgrade({ schedule: '@daily' })).toEqual(stays);
      await release.patch(false, ...flags);
      expect(await release.upgrade({ schedule: '@hourly' })).toMatchObject({ suspended: false });
    },
  );

  test('the value `suspend` stops the CronJob and starts it again', async () => {
    const release = await install({});
    expect(await release.upgrade({ suspend: true })).toMatchObject({ suspended: true });
    expect(await release.upgrade({ suspend: false })).toMatchObject({ suspended: false });
  });
});

test('without the test pod, `helm template | kubectl apply` can be repeated, and keeps a suspension', async () => {
  const namespace = await cluster.namespace();
  async function apply(tag) {
    const { stdout } = await helm.template({ tests: { enabled: false }, image: { tag } }, { namespace });
    return kubectl('apply', '-f', cluster.file(stdout));
  }

  expect(await apply('1')).toMatchObject({ code: 0 });
  await kubectl('patch', 'cronjob', 'sweeper', '-n', namespace, '-p', '{"spec":{"suspend":true}}');
  expect(await apply('2')).toMatchObject({ code: 0 });
  expect(await cluster.list('Pod', namespace)).toEqual([]);
  expect((await cluster.get('CronJob', namespace, 'sweeper')).spec.suspend).toBe(true);
});

test('in all namespaces, a rule may name one that is gone or is being deleted', async () => {
  const [namespace, deleted] = [await cluster.namespace([secret('job-1')]), await cluster.namespace()];
  await cluster.call('DELETE', `/api/v1/namespaces/${deleted}`);
  const rules = [{ prefix: 'job-', namespaces: [namespace, deleted, 'no-such-namespace'] }];
  await helm.install({ allNamespaces: true, rules }, { namespace });
  const run = await runPod(cluster, namespace, await installedPod(cluster, namespace));
  expect([run.code, fatesOf(run.report)]).toEqual([0, { 'Secret/job-1': 'delete done' }]);
});
