import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { startControlPlane } from './harness/control-plane';
import { executorJob } from './harness/incidents';
import { claim, labelOf, labelsOf, object, pod, secret, times } from './harness/objects';
import { BIN } from './harness/paths';
import { isolatedEnv } from './harness/sweeper';

const NAMESPACE = 'executors';
const LOG_LINES_SHOWN = 3;

function leftovers() {
  const abandoned = [
    executorJob(9001, { age: '2d', completed: '2d' }),
    executorJob(9002, { age: '9h', failed: '8h' }),
  ];
  const orphans = times(693, (index) =>
    secret(`sg-executor-job-batches-${index + 1}-secrets`, { age: `${2 + (index % 70)}h` }),
  );
  return [...orphans, ...abandoned.flatMap(({ work, token, volume }) => [work, token, volume])];
}

/** All of it has the executor's prefix, and all but the last is older than the minimum age. */
function liveWork() {
  const late = executorJob(9100, { queue: 'codeintel', status: { active: 1 } });
  const cache = claim('sg-executor-job-cache', { age: '30d', bound: true });
  const owner = object('Widget', 'nightly-index');
  return {
    'a Job that waited for a node and started late': [
      late.work,
      late.token,
      late.volume,
      pod('late-starter', { owner: late.work, started: '4m', spec: late.podSpec }),
    ],
    'a PVC that a pod has mounted': [cache, pod('indexer', { age: '2d', uses: cache })],
    'a Secret whose owner lives': [owner, secret('sg-executor-job-index-token', { owner })],
    'a Secret two seconds old': [secret('sg-executor-job-batches-9200-secrets', { age: '2s' })],
  };
}

/** Runs the CLI on this terminal, showing only the start of its log. */
async function show(args, kubeconfig) {
  console.log(`\n$ sweeper ${args}`);
  const env = isolatedEnv({ KUBECONFIG: kubeconfig, TERM: process.env.TERM, NO_COLOR: process.env.NO_COLOR });
  const child = spawn(process.execPath, [BIN, ...args.split(' ')], {
    env,
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const began = performance.now();
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`sweeper exited with ${code}:\n${log}`);
  const lines = log.split('\n').filter(Boolean);
  if (lines.length === 0) return;
  const seconds = ((performance.now() - began) / 1000).toFixed(1);
  console.log(`\nThat took ${seconds} s. Its log on stderr has ${lines.length} lines, one for each write:`);
  console.log(`${lines.slice(0, LOG_LINES_SHOWN).join('\n')}\n…`);
}

async function demo() {
  console.log('Starting a throwaway etcd and kube-apiserver on loopback. Your own cluster is not touched.');
  const { cluster } = await startControlPlane();
  const [dead, live] = [leftovers(), liveWork()];
  const all = [...dead, ...Object.values(live).flat()];
  await cluster.namespace(all, { name: NAMESPACE });
  console.log(`The namespace ${NAMESPACE} now has ${dead.length} leftovers among live work.`);
  const read = (objects) =>
    Promise.all(objects.map(({ kind, metadata }) => cluster.get(kind, NAMESPACE, metadata.name)));
  const before = new Map();
  for (const [what, objects] of Object.entries(live)) before.set(what, await read(objects));

  const kubeconfig = cluster.kubeconfig({ namespace: NAMESPACE, name: 'demo' });
  await show('run --dry-run', kubeconfig);
  await show('explain secret/sg-executor-job-codeintel-9100-secrets', kubeconfig);
  await show('run', kubeconfig);

  console.log('\nChecking with the API server:');
  if (!isDeepStrictEqual(await cluster.deletedOf(all, NAMESPACE), labelsOf(dead)))
    throw new Error('The wrong objects were deleted.');
  console.log(`  deleted:   exactly the ${dead.length} leftovers`);
  for (const [what, objects] of Object.entries(live)) {
    if (!isDeepStrictEqual(await read(objects), before.get(what)))
      throw new Error(`Changed: ${objects.map(labelOf).join(', ')}`);
    console.log(`  untouched: ${what}`);
  }
}

try {
  await demo();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
// The control plane goes with this process.
process.exit();
