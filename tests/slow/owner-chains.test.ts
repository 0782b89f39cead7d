import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { uniqueName } from '../harness/cluster';
import { startControlPlane } from '../harness/control-plane';
import { pathOf } from '../harness/kinds';
import { claim, labelsOf, object, pod, podSpec, workload } from '../harness/objects';
import { eventually } from '../harness/processes';
import { play } from '../harness/scene';
import { fatesOf, sweeper } from '../harness/sweeper';

let plane;
let cluster;
beforeAll(async () => {
  plane = await startControlPlane({ controllers: true, moreControllers: ['deployment'] });
  ({ cluster } = plane);
});
afterAll(() => plane?.stop());

/** The garbage collector needs a UID that no other namespace has. */
const unique = (options = {}) => ({ incarnation: uniqueName('uid'), ...options });

/** A PipelineRun, a TaskRun and a Widget, each owned by the one before, and what the Widget owns. */
function chain(name, build, options = {}) {
  const run = object('PipelineRun', name, unique());
  const task = object('TaskRun', `task-of-${name}`, unique({ owner: run }));
  const widget = object('Widget', `widget-of-${name}`, unique({ owner: task }));
  const labels = { 'tekton.dev/pipelineRun': name };
  return [run, task, widget, build(`of-${name}`, unique({ owner: widget, labels, ...options }))];
}

const LINKS = { taskruns: 'taskruns.tekton.dev', widgets: 'widgets.example.com' };
const roleWith = (links) => ({
  list: 'pods,jobs.batch,persistentvolumeclaims',
  'list,delete': 'pipelineruns.tekton.dev',
  get: ['namespaces', ...links].join(),
});
const config = () =>
  cluster.file({
    version: 1,
    rules: [{ kinds: ['pipelineruns'], prefix: 'build-', when: 'true', references: 'jobs' }],
  });
const untilDeleted = (objects, namespace) =>
  eventually(
    'the garbage collector',
    async () => (await cluster.deletedOf(objects, namespace)).length === objects.length,
    90,
  );

test.each<any>([
  { name: 'every link is read', role: roleWith(Object.values(LINKS)), code: 0 },
  { name: 'the upper link is forbidden', role: roleWith([LINKS.widgets]), code: 0 },
  { name: 'the lower link is forbidden', role: roleWith([LINKS.taskruns]), code: 0 },
  ...Object.keys(LINKS).map((plural) => ({
    name: `reading ${plural} fails`,
    faults: [{ match: new RegExp(`^GET .*/${plural}`), status: 503 }],
    code: 1,
  })),
])('no running pod and no bound claim is collected when $name', async ({ role, faults, code }) => {
  // The garbage collector has had its turn when it has deleted what this owns.
  const control = chain('control', pod);
  const ended = chain('build-ended', pod, { ended: '2h' });
  const objects = [
    ...chain('build-running', pod),
    ...chain('build-stored', claim, { bound: true }),
    ...ended,
    ...control,
  ];
  const run = await play({ cluster, objects, role, faults, args: `--config ${config()} --strict` });
  await cluster.call('DELETE', pathOf('PipelineRun', run.namespace, 'control'));
  const lost = code === 0 ? [...ended, ...control] : control;
  await untilDeleted(lost, run.namespace);

  expect(run.code).toBe(code);
  expect(fatesOf(run.report)).toMatchObject({
    'PipelineRun/build-running': 'keep owns-kept',
    'PipelineRun/build-stored': 'keep owns-kept',
  });
  expect(await cluster.deletedOf(objects, run.namespace)).toEqual(labelsOf(lost));
});

test.each(['TaskRun', 'Widget'])(
  'a chain ends at a %s that is gone, and what has another owner stays',
  async (kind) => {
    const keeper = object('Certificate', 'keeper', unique());
    const [run, task] = chain('build-running', pod);
    const widget = object('Widget', 'widget', unique({ owner: [task, keeper] }));
    const live = [
      pod('worker', unique({ owner: [widget, keeper] })),
      claim('data', unique({ owner: [widget, keeper], bound: true })),
    ];
    const objects = [keeper, run, task, widget, ...live].filter((each) => each.kind !== kind);

    const { report, namespace } = await play({ cluster, objects, args: `--config ${config()}` });
    await untilDeleted(
      objects.filter((each) => each === run || each === task),
      namespace,
    );

    expect(fatesOf(report)).toEqual({ 'PipelineRun/build-running': 'delete done' });
    expect(await cluster.deletedOf(live, namespace)).toEqual([]);
  },
);

test('the marks of a Deployment and its ReplicaSet settle under the real controller', async () => {
  const namespace = await cluster.namespace();
  const labels = { app: 'old' };
  const template = { metadata: { labels }, spec: podSpec({ restartPolicy: 'Always' }) };
  await cluster.create(
    workload('Deployment', 'old', { spec: { replicas: 0, selector: { matchLabels: labels }, template } }),
    namespace,
  );
  const rules = [
    { kinds: ['deployments', 'replicasets'], prefix: 'old', when: 'true', minAge: '1s', grace: '7d' },
  ];
  const args = `run --config ${cluster.file({ version: 1, rules })} -o json`;
  const fates = async (flags = '') =>
    Object.values(
      fatesOf((await sweeper(args + flags, { kubeconfig: cluster.kubeconfig({ namespace }) })).report),
    );
  const both = async () => [
    ...(await cluster.list('Deployment', namespace)),
    ...(await cluster.list('ReplicaSet', namespace)),
  ];
  await eventually(
    'both to be idle',
    async () => (await fates(' --dry-run')).join() === 'mark planned,mark planned',
  );

  // Only the Deployment is marked, so that the ReplicaSet's mark is the controller's write.
  const deploymentOnly = cluster.file({ version: 1, rules: [{ ...rules[0], kinds: ['deployments'] }] });
  await sweeper(`run --config ${deploymentOnly}`, { kubeconfig: cluster.kubeconfig({ namespace }) });
  await eventually('the controller to copy the mark', async () =>
    (await both()).every(({ metadata }) => metadata.annotations['sweeper/marked']),
  );
  const annotationsOf = async () => (await both()).map(({ metadata }) => metadata.annotations);
  const before = await annotationsOf();

  for (let run = 0; run < 3; run++)
    expect(await fates()).toEqual([
      expect.stringMatching(/^keep in-grace/),
      expect.stringMatching(/^keep in-grace/),
    ]);
  expect(await annotationsOf()).toEqual(before);
});
