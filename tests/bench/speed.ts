import { randomBytes } from 'node:crypto';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { uniqueName } from '../harness/cluster';
import { startControlPlane } from '../harness/control-plane';
import { startFaultProxy } from '../harness/fault-proxy';
import { pathOf } from '../harness/kinds';
import { pod, times } from '../harness/objects';
import { ROOT } from '../harness/paths';
import { listen, mustRun } from '../harness/processes';
import { findTool } from '../harness/tools';
import { fill, finishedJobs, orphans } from './fixtures';
import { expecting, inTurns, measureKubectl, measureSweeper, mib, ratio, s, secondsFor } from './measure';

async function measureSockets(cluster, ...args) {
  const { server, tokens } = cluster.address;
  const raw = [join(ROOT, 'tests/bench/raw-deletes.js'), server, cluster.certificateFile, tokens.admin];
  return { seconds: await secondsFor(() => mustRun(process.execPath, [...raw, ...args])) };
}

/** Each run gets a control plane of its own, because etcd is several times slower after this many deletes. */
const amongFinishedJobs = (count, measure) => async () => {
  const { cluster, stop } = await startControlPlane();
  const namespace = await fill(cluster, finishedJobs(count));
  const measured = await measure(cluster, namespace);
  if ((await cluster.list('Job', namespace)).length > 0) throw new Error('Jobs were left behind');
  stop();
  return measured;
};

/** The ways to empty a namespace of `count` Secrets. Each starts from a new one. */
function contendersFor(cluster, count) {
  const { folder } = cluster.address;
  const emptying = (measure) => async () => {
    const namespace = await fill(cluster, orphans(count));
    const run = await measure(namespace);
    if ((await cluster.list('Secret', namespace)).length > 0) throw new Error('Secrets were left behind');
    return run;
  };
  const pipeline = `"$KUBECTL" get secrets -o name | xargs -P 16 -n ${Math.ceil(count / 16)} "$KUBECTL" delete --wait=false`;
  return {
    sweeper: emptying((namespace) => measureSweeper(cluster, `run -n ${namespace}`)),
    sockets: emptying((namespace) => measureSockets(cluster, namespace)),
    kubectl: emptying((namespace) => measureKubectl(cluster, cluster.kubeconfig({ namespace }), pipeline)),
    backup: emptying(async (namespace) => {
      const [key] = /age1\w+/.exec(await mustRun(findTool('age-keygen'), []));
      return measureSweeper(
        cluster,
        `run -n ${namespace} --backup ${join(folder, uniqueName('backups'))} --backup-key ${key}`,
      );
    }),
  };
}

/** A TCP proxy before the API server whose answers share one slow link. */
async function startSlowLink(cluster, bitsPerSecond) {
  const { hostname, port } = new URL(cluster.address.server);
  let freeAt = 0;
  const proxy = createServer(async (client) => {
    const upstream = client.on('error', () => undefined).pipe(connect(Number(port), hostname));
    try {
      for await (const chunk of upstream) {
        freeAt = Math.max(freeAt, performance.now()) + (chunk.length * 8000) / bitsPerSecond;
        await sleep(freeAt - performance.now());
        client.write(chunk);
      }
    } catch {
      // The client has left.
    }
    client.end();
  });
  return `https://127.0.0.1:${await listen(proxy)}`;
}

export const SPEED = {
  async *few({ cluster }) {
    const { sweeper, sockets, kubectl } = contendersFor(cluster, 699);
    const runs = await inTurns(3, { sweeper, sockets, kubectl });
    const [own, limit, other] = [runs.sweeper.seconds, runs.sockets.seconds, runs.kubectl.seconds];
    yield [
      '699 orphans',
      'at least 3 × as fast as kubectl',
      `${s(own)}; raw sockets ${s(limit)}; kubectl ${s(other)}`,
      other / own >= 3,
    ];
  },

  async *orphans({ cluster }) {
    const { sweeper, sockets, backup } = contendersFor(cluster, 7000);
    const runs = await inTurns(3, { sweeper, sockets, backup });
    const [own, limit, saving] = [runs.sweeper.seconds, runs.sockets.seconds, runs.backup.seconds];
    yield [
      '7,000 orphans',
      'at most 1.4 × raw sockets',
      `${s(own)}, ${mib(runs.sweeper.mib)}: ${ratio(own, limit)} raw sockets (${s(limit)})`,
      own / limit <= 1.4,
    ];
    yield [
      '7,000 orphans with --backup',
      'at most 3 × the time without, and 128 MiB',
      `${s(saving)}, ${mib(runs.backup.mib)}: ${ratio(saving, own)} the time without`,
      saving / own <= 3 && runs.backup.mib <= 128,
    ];
  },

  async *finished() {
    for (const count of [5000, 10_000]) {
      // The contenders run a minute apart, and a machine's speed can change by a third in that time.
      const { run, sockets } = await inTurns(7, {
        run: amongFinishedJobs(count, (cluster, namespace) =>
          expecting('done', count * 3, measureSweeper(cluster, `run -n ${namespace}`)),
        ),
        sockets: amongFinishedJobs(count, (cluster, namespace) => measureSockets(cluster, namespace, 'jobs')),
      });
      const limit = sockets.seconds;
      yield [
        `${count.toLocaleString('en')} finished Jobs, each with its pod, Secret and PVC`,
        'at most 1.5 × raw sockets, and 128 MiB',
        `${s(run.seconds)}, ${mib(run.mib)}: ${ratio(run.seconds, limit)} raw sockets (${s(limit)})`,
        run.seconds / limit <= 1.5 && run.mib <= 128,
      ];
    }
  },

  async *link({ cluster }) {
    // Half of each pod is random, so that it compresses no better than a real one.
    const env = () =>
      times(30, (index) => ({ name: `V${index}`, value: randomBytes(250).toString('hex').padEnd(970, 'x') }));
    const pods = times(500, (index) =>
      pod(`app-${index}`, { spec: { containers: [{ name: 'main', image: 'busybox', env: env() }] } }),
    );
    const namespace = await fill(cluster, pods);
    const kubeconfig = cluster.kubeconfig({
      namespace,
      cluster: { server: await startSlowLink(cluster, 3e6) },
    });
    const own = await measureSweeper(cluster, 'run --dry-run', { kubeconfig });
    const other = await measureKubectl(
      cluster,
      kubeconfig,
      `"$KUBECTL" get --raw '${pathOf('Pod', namespace)}?limit=500' >/dev/null`,
    );
    yield [
      '500 pods of 30 kB over 3 Mbit/s',
      'at most 2 × kubectl get --raw',
      `${s(own.seconds)}: ${ratio(own.seconds, other.seconds)} kubectl get --raw (${s(other.seconds)})`,
      own.report.summary.read === 500 && own.seconds / other.seconds <= 2,
    ];
  },

  async *namespaces({ cluster }) {
    for (let index = 0; index < 500; index++) await cluster.namespace(orphans(2, index * 2));
    const proxy = await startFaultProxy(cluster);
    const kubeconfig = cluster.kubeconfig({ cluster: { server: proxy.url } });
    await expecting('done', 1000, measureSweeper(cluster, 'run -A', { kubeconfig }));
    proxy.close();
    const [lists, reviews] = [/^GET/, /^POST/].map((pattern) => proxy.requests(pattern).length);
    yield [
      '1,000 orphans in 500 namespaces, under -A',
      'a few lists and access reviews',
      `${lists} list pages, ${reviews} access reviews`,
      lists + reviews <= 50,
    ];
  },

  async *nothing({ cluster }) {
    const namespace = await cluster.namespace();
    const { preset, prefix } = await inTurns(11, {
      preset: () => measureSweeper(cluster, `run -n ${namespace}`),
      prefix: () => measureSweeper(cluster, `run -n ${namespace} --prefix job-`),
    });
    yield [
      'nothing to do',
      'at most 0.4 s',
      `${s(preset.seconds)}; with --prefix ${s(prefix.seconds)}`,
      Math.max(preset.seconds, prefix.seconds) <= 0.4,
    ];
  },
};
