import { claim, job, object, pod, SECRET_VALUE, secret, times } from './objects';

/** For each preset, objects shaped as its system writes them: those that it must act on, and their healthy look-alikes. */

const PROTECTION = ['kubernetes.io/pvc-protection'];

/** One piece of work of Sourcegraph's executor. Only an init container names the Secret. */
export function executorJob(id, { age = '3h', queue = 'batches', ...outcome }: Record<string, any> = {}) {
  const name = `sg-executor-job-${queue}-${id}`;
  const token = secret(`${name}-secrets`, { age });
  const volume = claim(`${name}-pvc`, { age, bound: true, finalizers: PROTECTION });
  const env = [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: token.metadata.name, key: 'token' } } }];
  const template = {
    activeDeadlineSeconds: 1200,
    initContainers: [{ name: 'setup-workspace', image: 'busybox', env }],
  };
  const work = job(name, { age, uses: volume, template, ...outcome });
  return { token, volume, work, podSpec: work.spec.template.spec };
}

function sourcegraph() {
  const dead = executorJob(1, { completed: '2h' });
  const live = executorJob(12, { status: { active: 1 } });
  const step = {
    name: 'setup-workspace',
    state: { running: { startedAt: live.work.metadata.creationTimestamp } },
  };
  // The steps are init containers, so a working pod is Pending.
  const working = pod('working', {
    owner: live.work,
    phase: 'Pending',
    spec: live.podSpec,
    status: { initContainerStatuses: [step] },
  });
  return {
    delete: [dead.work, dead.token, dead.volume, secret('sg-executor-job--42-secrets')],
    leave: [
      live.work,
      live.token,
      live.volume,
      working,
      claim('sg-executor-pvc', { bound: true }),
      secret('sg-executor-job-batches-2-secrets', { age: '2s' }),
    ],
  };
}

function arc() {
  const set = object('EphemeralRunnerSet', 'linux-x7k2p');
  const assigned = {
    jobRepositoryName: 'acme/shop',
    workflowRunId: '9007199254740993n',
    jobDisplayName: 'build',
    runnerJITConfig: SECRET_VALUE,
  };
  const runner = (name, status, written = '30m') =>
    object('EphemeralRunner', name, {
      owner: set,
      written,
      labels: { 'actions.github.com/scale-set-name': 'linux' },
      finalizers: ['ephemeralrunner.actions.github.com/finalizer'],
      status: { phase: 'Running', ...status },
    });
  const [drained, unready] = [
    runner('drained', { ready: false, ...assigned }),
    runner('unready', { ready: false, ...assigned }),
  ];
  return {
    delete: [drained, runner('drained-with-job-id', { jobId: '7d1c' })],
    leave: [
      set,
      unready,
      pod('unready', { owner: unready }),
      secret('drained', { owner: drained }),
      runner('idle', { ready: true }),
      runner('working', { ready: true, ...assigned }),
      runner('without-job', { ready: false }),
      runner('starting', { phase: 'Pending', ...assigned }),
      runner('just-lost', { ready: false, ...assigned }, '1m'),
    ],
  };
}

function garo() {
  const pool = object('GithubActionRunner', 'pool');
  const labels = { 'garo.tietoevry.com/pool': 'pool' };
  const runner = (name, options) =>
    pod(`pool-pod-${name}`, {
      owner: pool,
      labels,
      finalizers: ['garo.tietoevry.com/runner-registration'],
      ...options,
    });
  return {
    delete: [
      runner('evicted', { phase: 'Failed', status: { reason: 'Evicted' } }),
      runner('oom', { phase: 'Failed', ended: '20m', reason: 'OOMKilled' }),
    ],
    leave: [
      pool,
      secret('pool-regtoken', { labels, owner: pool }),
      runner('busy', {}),
      runner('done', { ended: '20m' }),
      runner('fresh', { phase: 'Failed', ended: '1m' }),
      pod('unrelated', { phase: 'Failed' }),
    ],
  };
}

/** A Lagoon task or build in some state, and its pod. */
export function lagoonWork(type, name, state, podOptions = {}) {
  const owner = object(type === 'task' ? 'LagoonTask' : 'LagoonBuild', name, {
    labels: { [`lagoon.sh/${type}Status`]: state },
  });
  return [owner, pod(name, { owner, labels: { 'lagoon.sh/jobType': type }, ended: '30m', ...podOptions })];
}

function lagoon() {
  const burst = times(50, (index) =>
    lagoonWork('task', `task-${index}`, ['Pending', 'Queued', 'Running'][index % 3]),
  );
  const missed = [...burst, ...lagoonWork('build', 'build', 'Running', { phase: 'Failed' })];
  return {
    nudge: missed.filter(({ kind }) => kind === 'Pod'),
    leave: [
      ...missed.filter(({ kind }) => kind !== 'Pod'),
      ...['Complete', 'Failed', 'Cancelled'].flatMap((state) =>
        lagoonWork('task', state.toLowerCase(), state),
      ),
      ...lagoonWork('task', 'running', 'Running', { ended: undefined }),
      ...lagoonWork('task', 'just-finished', 'Running', { ended: '1m' }),
      lagoonWork('task', 'ownerless', 'Running')[1],
    ],
  };
}

function sematic() {
  const id = (number) => String(number).padStart(32, '0');
  const runner = (number, options) =>
    job(`sematic-driver-${id(number)}`, { spec: { ttlSecondsAfterFinished: 3600 }, ...options });
  const worker = (number, options) => job(`sematic-worker-${id(number)}-abc123`, options);
  const active = { age: '3d', status: { active: 1 } };
  const [pending, killed, running, queued] = [
    runner(1, active),
    runner(2, { failed: '20m' }),
    runner(3, active),
    worker(4, active),
  ];
  return {
    delete: [pending, runner(5, { age: '9h', failed: '3h' }), worker(6, { age: '9h', completed: '3h' })],
    report: [killed],
    leave: [
      pod('pending', { owner: pending, age: '3d', phase: 'Pending' }),
      pod('killed', { owner: killed, phase: 'Failed', ended: '20m', reason: 'OOMKilled' }),
      running,
      pod('running', { owner: running, age: '3d' }),
      queued,
      pod('queued', { owner: queued, age: '3d', phase: 'Pending' }),
      runner(7, { completed: '90m' }),
      job('sematic-driver-notes', { completed: '3h' }),
    ],
  };
}

export const INCIDENTS = Object.fromEntries(
  Object.entries({ sourcegraph, arc, garo, lagoon, sematic }).map(([preset, build]) => {
    const incident = { delete: [], nudge: [], report: [], ...build() };
    return [preset, { ...incident, all: Object.values(incident).flat() }];
  }),
);
