import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { asAdmin, rulesFile, UNDER_ALL } from '../e2e/runs';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { object, pod, secret, times, workload } from '../harness/objects';

const cluster = sharedCluster();

test('taking a permission away deletes nothing more, unless a notice names what was not read', async () => {
  const OPTIONAL = [
    'taskruns.tekton.dev',
    'widgets.example.com',
    'gateways.gateway.networking.k8s.io',
    'controllerrevisions.apps',
    'configmaps',
  ];
  const runs = times(4, (index) => object('PipelineRun', `build-${index}`));
  const keys = times(4, (index) => secret(`job-${index}`));
  const link = fc.constantFrom('TaskRun', 'Widget', 'ConfigMap');
  const below = fc.record({
    links: fc.array(link, { minLength: 1, maxLength: 3 }),
    isLabelled: fc.boolean(),
    hasEnded: fc.boolean(),
  });
  const user = fc.constantFrom('Gateway', 'Widget', 'ControllerRevision', undefined);
  const chainOf = ({ links, isLabelled, hasEnded }, index) => {
    const chain = [runs[index]];
    for (const [depth, kind] of links.entries())
      chain.push(object(kind, `link-${index}-${depth}`, { owner: chain.at(-1) }));
    const labels = isLabelled ? { run: `build-${index}` } : undefined;
    return [
      ...chain,
      pod(`worker-${index}`, { owner: chain.at(-1), labels, ended: hasEnded ? '2h' : undefined }),
    ];
  };
  const userOf = (kind, index) => {
    const { spec } = workload('Deployment', 'any', { uses: keys[index] });
    return kind
      ? object(
          kind,
          `user-${index}`,
          kind === 'ControllerRevision' ? { revision: 1, data: { spec } } : { spec },
        )
      : [];
  };
  const config = rulesFile([{ kinds: ['pipelineruns'], prefix: 'build-', when: 'true' }, { prefix: 'job-' }]);
  const deletesOf = ({ objects }) =>
    objects.filter(({ action }) => action === 'delete').map(({ name }) => name);
  let deletedMore = 0;

  const situations = fc.tuple(
    fc.tuple(below, below, below, below),
    fc.tuple(user, user, user, user),
    fc.subarray(OPTIONAL, { minLength: 1 }),
  );
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 12);
  for (const [chains, users, removed] of fc.sample(situations, { seed: 699, numRuns })) {
    const namespace = await cluster.namespace([
      ...keys,
      ...chains.flatMap(chainOf),
      ...users.flatMap(userOf),
    ]);
    const account = uniqueName('user');
    const granted = OPTIONAL.filter((kind) => !removed.includes(kind));
    await cluster.grant(
      namespace,
      { list: [UNDER_ALL, 'pipelineruns.tekton.dev', ...granted].join(), get: 'namespaces' },
      account,
    );
    const args = `run --config ${config} -n ${namespace} --dry-run --read-only -o json`;
    const [full, narrow] = await Promise.all([asAdmin(args), asAdmin(`${args} --as ${account}`)]);
    const more = deletesOf(narrow.report).filter((name) => !deletesOf(full.report).includes(name));
    const notices = narrow.report.notices.join('\n');
    deletedMore += more.length;
    expect([full.code, narrow.code]).toEqual([0, 0]);
    for (const name of more) {
      const index = Number(name.at(-1));
      const causes = name.startsWith('job-') ? [users[index]] : chains[index].links;
      expect(causes.some((kind) => notices.includes(`${kind.toLowerCase()}s`))).toBe(true);
      expect(name.startsWith('build-') && chains[index].isLabelled).toBe(false);
    }
  }
  expect(deletedMore).toBeGreaterThan(0);
});
