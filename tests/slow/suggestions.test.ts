import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { asAdmin, userWithRoles } from '../e2e/runs';
import { sharedCluster } from '../harness/cluster';
import { ago, claim, configMap, job, labelOf, object, pod, secret, workload } from '../harness/objects';

const cluster = sharedCluster();
const OLD = { age: '30d' };

/** Things that look dead. Each gives the object that a rule would delete, and then the data that goes with it. */
const LEFTOVERS = {
  executor: (id, options) => [secret(`sg-executor-job-a-${id}-secrets`, options)],
  ttl: (id, options) => [configMap(`scratch-${id}`, { ...options, labels: { 'sweeper/ttl': '1h' } })],
  migration: (id, options) => withData(job(`migrate-${id}`, { ...options, completed: options.age }), id),
  export: (id, options) => withData(pod(`export-${id}`, { ...options, ended: options.age }), id),
  workflow: (id, options) =>
    withData(
      object('Workflow', `train-${id}`, {
        ...options,
        labels: { 'workflows.argoproj.io/completed': 'true' },
        status: { phase: 'Succeeded', finishedAt: ago(options.age) },
      }),
      id,
    ),
};

const withData = (owner, id) => [owner, secret(`key-${id}`, { ...OLD, owner })];

function runningBelow(owner, kind, id) {
  const link = (kind === 'Widget' ? object : workload)(kind, `link-${id}`, { ...OLD, owner });
  return [link, pod(`worker-${id}`, { ...OLD, owner: link })];
}

/** Ways in which one is alive after all. Each is given the leftover and its data. */
const LIVES = {
  pod: (_, data, id) => [pod(`web-${id}`, { ...OLD, uses: data })],
  cronJob: (_, data, id) => [workload('CronJob', `nightly-${id}`, { uses: data })],
  gateway: (_, data, id) => [object('Gateway', `gateway-${id}`, { spec: { key: data.metadata.name } })],
  statefulSet: (root, _, id) => runningBelow(root, 'StatefulSet', id),
  operator: (root, _, id) => runningBelow(root, 'Widget', id),
  keptDependent: (root, _, id) => [
    configMap(`kept-${id}`, { ...OLD, owner: root, labels: { 'sweeper/keep': 'true' } }),
  ],
};

const item = fc.record({
  kind: fc.constantFrom(...Object.keys(LEFTOVERS)),
  life: fc.option(fc.constantFrom(...Object.keys(LIVES)), { freq: 2 }),
  hasLivingOwner: fc.integer({ min: 0, max: 9 }).map((number) => number === 0),
});

test('the suggested file, run with the roles that `sweeper rbac` prints, deletes nothing that lives', async () => {
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 10);
  const seen = { deleted: 0, widened: 0, commentedOut: 0 };
  for (const items of fc.sample(fc.array(item, { minLength: 6, maxLength: 12 }), { seed: 699, numRuns })) {
    const owner = workload('Deployment', 'owner');
    const [objects, alive] = [[owner, claim('home', { ...OLD, bound: true })], []];
    for (const [id, { kind, life, hasLivingOwner }] of items.entries()) {
      const own = LEFTOVERS[kind](id, { ...OLD, owner: hasLivingOwner ? owner : undefined });
      objects.push(...own, ...(life ? LIVES[life](own[0], own.at(-1), id) : []));
      if (life || hasLivingOwner) alive.push(...own.map(labelOf));
    }
    const namespace = await cluster.namespace(objects);
    const { stdout } = await asAdmin(`scan -n ${namespace} --suggest`);
    const config = cluster.file(stdout);
    const user = await userWithRoles((await asAdmin(`rbac --config ${config}`)).stdout, namespace);
    const { report } = await asAdmin(`run --config ${config} --as ${user} -o json`);

    const steps = report.objects.filter(({ action }) => action === 'delete' || action === 'mark');
    const reached = steps
      .flatMap((step) => [step, ...(step.takesAlong ?? [])])
      .map(({ kind, name }) => `${kind}/${name}`);
    expect({
      stdout,
      errors: report.errors,
      wrong: reached.filter((label) => alive.includes(label)),
    }).toEqual({
      stdout,
      errors: [],
      wrong: [],
    });
    seen.deleted += steps.length;
    seen.widened += Number(/^ +references: all/m.test(stdout));
    seen.commentedOut += Number(stdout.includes('  # - '));
  }
  expect(Object.entries(seen).filter(([, count]) => count === 0)).toEqual([]);
});
