import fc from 'fast-check';
import { claim, job, object, pod, secret, workload } from '../../harness/objects';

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
