import fc from 'fast-check';
import { ago, claim, configMap, job, object, pod, secret, workload } from '../../harness/objects';

/** Generated namespaces. A few names serve all of them, so that objects often own, use and group with each other. */

const oftenNot = (...values) =>
  fc.constantFrom(undefined, undefined, undefined, undefined, undefined, ...values);
const age = fc.constantFrom('3d', '3d', '3d', '5h', '90m', '5m');

const JOBS = ['ci-1', 'ci-1-b', 'ci-2', 'ci-3', 'other'].map((name) => job(name));
const SECRETS = ['ci-1-token', 'ci-2-token', 'ci-loose', 'shared'].map((name) => secret(name));
const CLAIMS = ['ci-1-data', 'ci-3-data', 'cache'].map((name) => claim(name));
export const WIDGETS = ['ci-widget', 'boss'].map((name) => object('Widget', name));
const NIGHTLY = workload('CronJob', 'nightly');

const owner = fc.oneof(
  { weight: 5, arbitrary: fc.constant(undefined) },
  {
    weight: 3,
    arbitrary: fc.subarray([...JOBS, ...WIDGETS, SECRETS[0], SECRETS[2], NIGHTLY], {
      minLength: 1,
      maxLength: 2,
    }),
  },
);
const uses = fc.subarray([...SECRETS, ...CLAIMS], { maxLength: 2 });
const common = { age, owner, labels: oftenNot(undefined, undefined, undefined, { 'sweeper/keep': 'true' }) };

/** Most of these names, each with its own options. */
const some = (names, options, build) =>
  fc
    .tuple(...names.map(() => fc.option(fc.record({ ...common, ...options }), { freq: 4 })))
    .map((all: any[]) => all.flatMap((each, index) => (each ? build(names[index].metadata.name, each) : [])));

const jobState = fc.constantFrom<object>(
  { completed: '2d' },
  { completed: '4h' },
  { failed: '80m' },
  { completed: '1m' },
  {},
  { status: { active: 1 } },
  { status: { failed: 1 } },
  { spec: { suspend: true } },
);

export const ACTIVE = [
  { phase: 'Running' },
  { phase: 'Unknown' },
  { phase: 'Pending', status: { initContainerStatuses: [{ state: { running: {} } }] } },
];
const ALL_STATES = [
  ...ACTIVE,
  { phase: 'Pending' },
  { phase: 'Pending' },
  { ended: '2d' },
  { phase: 'Failed', ended: '2h' },
];

/** The options of a pod in one of these states. */
export const podOptions = (states) =>
  fc
    .tuple(
      fc.record({ age, uses, owner: fc.oneof(owner, fc.constantFrom(...JOBS)) }),
      fc.constantFrom<object>(...states),
    )
    .map(([options, state]) => ({ ...options, ...state }));

const objects = fc
  .tuple(
    some(JOBS, { uses, state: jobState }, (name, { state, ...options }) =>
      job(name, { ...options, ...state }),
    ),
    some(SECRETS, {}, secret),
    some(CLAIMS, { bound: fc.boolean() }, claim),
    some(WIDGETS, {}, (name, options) => object('Widget', name, options)),
    some([NIGHTLY], { uses }, (name, options) => workload('CronJob', name, options)),
    fc
      .array(podOptions(ALL_STATES), { maxLength: 4 })
      .map((all) => all.map((options, index) => pod(`pod-${index}`, options))),
  )
  .map((lists) => lists.flat());

const rule = fc.record({
  // Every Secret and PVC is read, as the guards see nothing else.
  kinds: fc.constantFrom(['jobs', 'secrets', 'pvc'], ['jobs', 'secrets', 'pvc', 'widgets']),
  when: fc.constantFrom('true', 'true', "!owners.exists(owner, owner.metadata.name == 'boss')"),
  group: fc.constantFrom(undefined, '^ci-\\d'),
  maxRuntime: fc.constantFrom(undefined, '30m'),
  neverStarted: fc.constantFrom(undefined, '2h'),
  deleteBoundClaims: fc.boolean(),
  allowOwners: oftenNot(['Widget'], ['CronJob', 'Job']),
});

export const clusters = fc.record({ objects, rule });

/** A chain of two that no rule selects. */
const dependents = fc.subarray([...JOBS, SECRETS[2]], { minLength: 1, maxLength: 2 }).map((owners) => {
  const settings = configMap('settings', { owner: owners });
  return [settings, secret('deep', { owner: settings })];
});

/** The same with a grace period on some rules, and with every owner present, since a file cannot show that one is gone. */
export const wholeClusters = fc
  .tuple(
    clusters,
    dependents,
    fc.constantFrom(undefined, '1h'),
    fc.infiniteStream(fc.constantFrom('2h', '2h', '2h', '10m', undefined)),
  )
  .map(([{ objects: own, rule: keys }, more, grace, marks]) => {
    const all = [...own, ...more];
    const isPresent = ({ uid }) => all.some(({ metadata }) => metadata.uid === uid);
    const complete = ({ metadata, ...rest }) => {
      const marked = marks.next().value;
      const annotations = grace && marked && { 'sweeper/marked': ago(marked) };
      return {
        ...rest,
        metadata: { ...metadata, annotations, ownerReferences: metadata.ownerReferences?.filter(isPresent) },
      };
    };
    return { objects: JSON.parse(JSON.stringify(all.map(complete))), rule: { ...keys, grace } };
  });

/** The objects under the names that the default preset selects. */
export const asSourcegraph = (objects) =>
  JSON.parse(JSON.stringify(objects).replaceAll('"ci-', '"sg-executor-job-batches-'));

/** What the garbage collector deletes after these UIDs, and they themselves. */
export function lostAfter(uids, objects) {
  const lost = new Set(uids);
  const isLost = ({ uid }) => lost.has(uid);
  for (let size = -1; size < lost.size;) {
    size = lost.size;
    for (const { metadata } of objects)
      if (metadata.ownerReferences?.length && metadata.ownerReferences.every(isLost)) lost.add(metadata.uid);
  }
  return lost;
}
