import { createInterface } from 'node:readline';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { INCIDENTS, lagoonWork } from '../harness/incidents';
import { pathOf } from '../harness/kinds';
import { ago, labelsOf, secret } from '../harness/objects';
import { eventually } from '../harness/processes';
import { fatesOf, sweeper, TEST_TIMEOUTS, withAction } from '../harness/sweeper';
import { asAdmin, rulesFile } from './runs';

const cluster = sharedCluster();
const actionsOf = (report) => ['delete', 'nudge', 'report'].map((action) => withAction(report, action));

/** Makes a user who has only the Role, and the ClusterRole if there is one, that `rbac` prints for these flags. */
async function userWithPrintedRoles(flags) {
  const user = uniqueName('user');
  const { stdout } = await asAdmin(`rbac ${flags}`);
  for (const document of parseAllDocuments(stdout)) {
    const role = document.toJS();
    // A ClusterRole's name must not collide with that of another test.
    await cluster.bind({ ...role, metadata: { ...role.metadata, name: user } }, user);
  }
  return user;
}

test.each(Object.entries(INCIDENTS))(
  '%s works as the file that `presets` prints, and fixes its incident with the permissions that `rbac` prints',
  async (preset, incident) => {
    const expected = [incident.delete, incident.nudge, incident.report].map(labelsOf);
    const namespace = await cluster.namespace(incident.all);
    const readLookAlikes = () =>
      Promise.all(incident.leave.map(({ kind, metadata }) => cluster.get(kind, namespace, metadata.name)));
    const before = await readLookAlikes();

    const config = cluster.file((await sweeper(`presets ${preset}`)).stdout);
    const dryRun = await asAdmin(`run --config ${config} -n ${namespace} --dry-run -o json`);
    expect(actionsOf(dryRun.report)).toEqual(expected);

    const flags = `--preset ${preset} -n ${namespace} --events`;
    const user = await userWithPrintedRoles(flags);
    const { code, report } = await sweeper(`run ${flags} --as ${user} --strict -o json`, {
      kubeconfig: cluster.kubeconfig(),
      timeouts: TEST_TIMEOUTS,
    });

    expect({ code, warnings: report.warnings, errors: report.errors }).toEqual({
      code: 0,
      warnings: [],
      errors: [],
    });
    expect(actionsOf(report)).toEqual(expected);
    expect(await cluster.deletedOf(incident.all, namespace)).toEqual(labelsOf(incident.delete));
    expect(await readLookAlikes()).toEqual(before);
    const events = await cluster.list('Event', namespace);
    const about = (reason) =>
      events
        .filter((event) => event.reason === reason)
        .map(({ involvedObject: { kind, name } }) => `${kind}/${name}`);
    expect(['Swept', 'Nudged', 'Reported'].map((reason) => about(reason).sort())).toEqual(expected);
  },
);

test.each(Object.entries(INCIDENTS).filter(([, { abandoned }]) => abandoned.length > 0))(
  '%s: --delete-abandoned also deletes the abandoned pods, with the permissions that `rbac` prints',
  async (preset, incident) => {
    const namespace = await cluster.namespace(incident.all);
    const flags = `--preset ${preset} -n ${namespace} --delete-abandoned`;
    const user = await userWithPrintedRoles(flags);

    const { code } = await asAdmin(`run ${flags} --as ${user} --strict`);

    expect(code).toBe(0);
    expect(await cluster.deletedOf(incident.all, namespace)).toEqual(
      labelsOf([...incident.delete, ...incident.abandoned]),
    );
  },
);

test.each([
  {
    preset: 'evicted',
    name: 'shop-7d9f-evicted',
    fields: {
      'status.reason': 'Evicted',
      'status.message': 'The node was low on resource: memory.',
      'spec.nodeName': 'node-1',
    },
  },
  {
    preset: 'gitlab',
    name: INCIDENTS.gitlab.abandoned[0].metadata.name,
    fields: {
      "metadata.annotations['job.runner.gitlab.com/url']": 'https://gitlab.example.com/acme/shop/-/jobs/77',
    },
  },
  {
    preset: 'drone',
    name: INCIDENTS.drone.abandoned[0].metadata.name,
    fields: { "metadata.annotations['io.drone.repo.slug']": 'acme/shop' },
  },
  { preset: 'arc-failed', name: 'arm-invalid-pod', fields: { 'status.reason': 'InvalidPod' } },
])('$preset: the report has the fields that explain a leftover', async ({ preset, name, fields }) => {
  const namespace = await cluster.namespace(INCIDENTS[preset].all);
  const { report } = await asAdmin(`run --preset ${preset} -n ${namespace} --dry-run -o json`);
  expect(report.objects.find((row) => row.name === name).fields).toEqual(fields);
});

test('arc: the report and the Event carry what it takes to run the lost job again, with its id exact', async () => {
  const namespace = await cluster.namespace(INCIDENTS.arc.all);
  const { report } = await asAdmin(`run --preset arc -n ${namespace} --events -o json`);

  expect(report.objects.find(({ name }) => name === 'drained').fields).toEqual({
    'status.jobRepositoryName': 'acme/shop',
    'status.workflowRunId': '9007199254740993',
    'status.jobDisplayName': 'build',
  });
  const event = (await cluster.list('Event', namespace)).find(
    ({ involvedObject }) => involvedObject.name === 'drained',
  );
  expect(event.message).toContain(
    'status.jobRepositoryName: acme/shop; status.workflowRunId: 9007199254740993',
  );
  expect(event.metadata.annotations).toEqual({
    'sweeper/rule': 'arc',
    'sweeper/run-id': expect.any(String),
    'sweeper/reason': 'matched',
    'sweeper/field.status.jobRepositoryName': 'acme/shop',
    'sweeper/field.status.workflowRunId': '9007199254740993',
    'sweeper/field.status.jobDisplayName': 'build',
  });
});

test('lagoon: a running watch sees each nudge of a burst, and the next run waits', async () => {
  const { all, nudge } = INCIDENTS.lagoon;
  const namespace = await cluster.namespace(all);
  const { metadata } = await cluster.call('GET', pathOf('Pod', namespace));
  const watch = await cluster.open(
    'GET',
    `${pathOf('Pod', namespace)}?watch=true&resourceVersion=${metadata.resourceVersion}`,
  );
  const changes = [];
  createInterface(watch)
    .on('line', (line) => changes.push(JSON.parse(line)))
    .on('error', () => undefined);

  await asAdmin(`run --preset lagoon -n ${namespace}`);
  await eventually('every nudge', () => changes.length >= nudge.length);
  watch.destroy();

  expect(labelsOf(changes.map(({ object }) => object))).toEqual(labelsOf(nudge));
  for (const { type, object } of changes) {
    expect(`${type} ${object.metadata.annotations['sweeper/nudged']}`).toMatch(
      /^MODIFIED 1 \d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/,
    );
  }
  const { report } = await asAdmin(`run --preset lagoon -n ${namespace} -o json`);
  expect(withAction(report, 'nudge')).toEqual([]);
});

test('lagoon: attempts are counted, and after three the pod is only reported', async () => {
  const nudged = (name, attempt) =>
    lagoonWork('task', name, 'Running', { annotations: { 'sweeper/nudged': `${attempt} ${ago('10m')}` } });
  const namespace = await cluster.namespace([...nudged('twice', 2), ...nudged('thrice', 3)]);
  const annotationOf = async (name) =>
    (await cluster.get('Pod', namespace, name)).metadata.annotations['sweeper/nudged'];
  const lastAttempt = await annotationOf('thrice');
  const { report } = await asAdmin(`run --preset lagoon -n ${namespace} -o json`);

  expect(fatesOf(report)).toEqual({ 'Pod/twice': 'nudge done', 'Pod/thrice': 'report done' });
  expect(await annotationOf('twice')).toMatch(/^3 /);
  expect(await annotationOf('thrice')).toBe(lastAttempt);
});

test("sematic: the reason for a failed runner names its pod's cause of death", async () => {
  const namespace = await cluster.namespace(INCIDENTS.sematic.all);
  const { report } = await asAdmin(`run --preset sematic -n ${namespace} --dry-run -o json`);
  expect(report.objects.find(({ action }) => action === 'report').reasons[0].message).toMatch(
    /^failed \d+ minutes ago \(OOMKilled\)$/,
  );
});

test('the Event of a rule that reports says that the rule will not delete the object', async () => {
  const namespace = await cluster.namespace([secret('job-1')]);
  const rules = rulesFile([{ prefix: 'job-', action: 'report' }]);
  await asAdmin(`run --config ${rules} -n ${namespace} --events -o json`);
  const [event] = await cluster.list('Event', namespace);
  expect(event.message).toMatch(/^This looks unused\. This rule will not delete it\. orphaned: /);
});
