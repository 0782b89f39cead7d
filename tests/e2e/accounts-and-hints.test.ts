import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { secret, times } from '../harness/objects';
import { eventually, mustRun } from '../harness/processes';
import { play } from '../harness/scene';
import { fatesOf, isolatedEnv } from '../harness/sweeper';
import { findTool } from '../harness/tools';
import { asAdmin, rulesFile, userWithRoles } from './runs';

const cluster = sharedCluster();
const kubectl = (args, input?) =>
  mustRun(findTool('kubectl'), [...args.split(' '), '--cache-dir', `${cluster.address.folder}/kubectl`], {
    env: isolatedEnv({ KUBECONFIG: cluster.kubeconfig() }),
    input,
  });

test('`rbac --service-account` prints what kubectl applies, and that account can then sweep', async () => {
  const [home, first, second] = await Promise.all(times(3, () => cluster.namespace([secret('job-1')])));
  const flags = `--prefix job- --events -n ${first},${second}`;
  const manifests = (await asAdmin(`rbac ${flags} --service-account ${home}:sweeper`)).stdout;
  await kubectl('apply -f -', manifests);
  const token = (await kubectl(`create token sweeper -n ${home}`)).trim();
  for (const namespace of [first, second]) {
    const list = () => cluster.request('GET', `/api/v1/namespaces/${namespace}/pods`, undefined, token);
    await eventually('the binding to take effect', async () => (await list()).status === 200);
  }
  const { code, report } = await asAdmin(
    `run ${flags} --strict --kubeconfig ${cluster.kubeconfig({ user: { token } })} -o json`,
  );
  expect([code, report.summary.results.done]).toEqual([0, 2]);
});

test('an account that only reads passes --strict with --read-only, and is told so under --dry-run', async () => {
  const namespace = await cluster.namespace([secret('job-1')]);
  const flags = `--config ${rulesFile([{ prefix: 'job-', grace: '1d' }])} --events -n ${namespace}`;
  const role = (await asAdmin(`rbac ${flags} --read-only`)).stdout;
  expect(role).not.toMatch(/- (delete|patch|create)/);
  const user = await userWithRoles(role, namespace);
  const run = async (mode) => (await asAdmin(`run ${flags} --strict ${mode} --as ${user} -o json`)).report;

  const readOnly = await run('--read-only');
  expect([readOnly.ok, fatesOf(readOnly)]).toEqual([true, { 'Secret/job-1': 'mark planned' }]);
  expect(await run('--dry-run')).toMatchObject({
    ok: false,
    warnings: [expect.stringMatching(/without --dry-run.*--read-only/)],
  });
});

describe('a hint works when it is pasted', () => {
  test('the kubectl command for an object that is gone finds its Event', async () => {
    const { namespace } = await play({ objects: [secret('job-1')], args: '--prefix job- --events' });
    const { stderr } = await asAdmin(`explain secret/job-1 --prefix job- -n ${namespace}`);
    const [, command] = /kubectl (get events.*)/s.exec(stderr);
    expect(await kubectl(command.replace(/\s+/g, ' ').trim())).toContain('Swept');
  });

  test('`sweeper rbac` takes the same flags as the run that points to it', async () => {
    const namespace = await cluster.namespace();
    const flags = [
      `--prefix job- -n ${namespace} --as ${uniqueName('user')} --strict --fail-on-orphans -v`,
      `--max-deletes 5 --timeout 5m --concurrency 4 --metrics-file ${cluster.file('')} --metrics-label a=b`,
    ].join(' ');
    expect((await asAdmin(`run ${flags}`)).stderr).toContain('`sweeper rbac` with the same flags');
    const { code, stdout } = await asAdmin(`rbac ${flags}`);
    expect([code, stdout]).toEqual([0, expect.stringContaining('- delete')]);
  });

  test('a rule for pods alone that may not list Secrets is pointed to `references: jobs`, which is enough', async () => {
    const role = { list: 'pods,jobs.batch,persistentvolumeclaims', delete: 'pods', get: 'namespaces' };
    const errorsWith = async (keys) => {
      const config = rulesFile([{ prefix: 'job-', kinds: ['pods'], when: 'true', ...keys }]);
      return (await play({ args: `--config ${config} --strict`, role })).report.errors;
    };
    expect(await errorsWith({})).toEqual([expect.stringContaining('`references: jobs`')]);
    expect(await errorsWith({ references: 'jobs' })).toEqual([]);
  });

  test("the prefixes that are offered leave out Helm's release records", async () => {
    const records = times(3, (index) =>
      secret(`sh.helm.release.v1.shop.v${index}`, { type: 'helm.sh/release.v1' }),
    );
    const namespace = await cluster.namespace([...records, secret('build-1'), secret('build-2')]);
    const { stdout } = await asAdmin(`run --prefix job- --dry-run -n ${namespace} -o markdown`);
    expect(stdout).toContain('The most common prefixes there are build- \\(2\\).');
  });
});
