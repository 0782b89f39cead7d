import { startFaultProxy } from '../harness/fault-proxy';
import { KINDS } from '../harness/kinds';
import { configMap, object, secret, times } from '../harness/objects';
import { eventually, mustRun } from '../harness/processes';
import { fill, finishedJobs, heavyPod, orphans } from './fixtures';
import { expecting, inTurns, measureSweeper, mib, ratio, s } from './measure';

const LIMIT_MIB = 128;
const PREFIX = '--prefix sg-executor-job-';
const used = (run) => `${mib(run.mib)}, ${s(run.seconds)}`;

/** Tells the run that its container has 128 MiB. It must stay below that, by fitting or by stopping with the fix. */
async function limited(cluster, work, args, kubeconfig?) {
  const preload = cluster.file(`process.constrainedMemory = () => ${LIMIT_MIB} * 2 ** 20;`, 'limit.cjs');
  const run = await measureSweeper(cluster, args, {
    kubeconfig,
    env: { NODE_OPTIONS: `--require=${preload}` },
    mayFail: true,
  });
  const { errors, summary } = run.report;
  const ending = errors.some((error) => error.includes('too large')) ? 'stops with the fix' : 'fits';
  const failed = summary.results.failed > 0 ? `, ${summary.results.failed} deletes refused` : '';
  return [
    work,
    'fits, or stops with the fix',
    `${ending}: ${used(run)}${failed}`,
    run.mib - (await residentBinary(cluster)) <= LIMIT_MIB,
  ];
}

/** The part of the resident size that is Node's own file, which the kernel can page out and does not kill for. */
async function residentBinary(cluster) {
  const status = await mustRun(process.execPath, ['-p', "fs.readFileSync('/proc/self/status', 'utf8')"], {
    cwd: cluster.address.folder,
  });
  return Number(/RssFile:\s*(\d+)/.exec(status)[1]) / 1024;
}

async function installKinds(cluster, count) {
  const names = times(count, (index) => `Part${index}x`);
  for (const kind of names) {
    const [plural, group] = [`${kind.toLowerCase()}es`, `parts${names.indexOf(kind) % 10}.example.com`];
    KINDS[kind] = { apiVersion: `${group}/v1`, plural, namespaced: true, custom: true };
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const spec = {
      group,
      names: { kind, plural },
      scope: 'Namespaced',
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    };
    await cluster.create({
      kind: 'CustomResourceDefinition',
      metadata: { name: `${plural}.${group}` },
      spec,
    });
  }
  for (const kind of names) await eventually(kind, () => cluster.list(kind).catch(() => false));
  return names;
}

export const MEMORY = {
  async *secrets({ cluster }) {
    const secrets = orphans(70_000);
    const namespace = await fill(cluster, [...secrets, ...times(5000, (index) => heavyPod(`app-${index}`))]);
    const { dry, scan } = await inTurns(3, {
      dry: () => expecting('planned', 70_000, measureSweeper(cluster, `run -n ${namespace} --dry-run`)),
      scan: () => measureSweeper(cluster, `scan -n ${namespace}`),
    });
    yield [
      '70,000 Secrets and 5,000 pods of 10 kB, dry run',
      `at most ${LIMIT_MIB} MiB`,
      used(dry),
      dry.mib <= LIMIT_MIB,
    ];

    const isCounted = scan.report.presets.some((preset) => preset.delete === 70_000);
    yield [
      'the same, scanned',
      `at most ${LIMIT_MIB} MiB, and 1.2 × the dry run`,
      `${used(scan)}: ${ratio(scan.seconds, dry.seconds)} the dry run`,
      isCounted && scan.mib <= LIMIT_MIB && scan.seconds <= 1.2 * dry.seconds,
    ];

    const kinds = await installKinds(cluster, 100);
    const naming = (index) =>
      object(kinds[index % 100], `part-${index}`, { spec: { auth: { from: secrets[index].metadata.name } } });
    await cluster.store(times(20_000, naming), namespace);
    const proxy = await startFaultProxy(cluster);
    const kubeconfig = cluster.kubeconfig({ cluster: { server: proxy.url } });
    const searched = await expecting(
      'planned',
      50_000,
      measureSweeper(cluster, `run -A ${PREFIX} --dry-run`, { kubeconfig }),
    );
    proxy.close();
    const [lists, reviews] = [/^GET .*\/part\d+xes\?/, /^POST/].map(
      (pattern) => proxy.requests(pattern).length,
    );
    yield [
      'the same, and 20,000 custom resources of 100 kinds that each name a Secret, under -A',
      `at most ${LIMIT_MIB} MiB, one list and no access review for each kind`,
      `${used(searched)}; ${lists} lists of those kinds, ${reviews} access reviews in all`,
      searched.mib <= LIMIT_MIB && lists === 100 && reviews < 30,
    ];
  },

  async *jobs({ cluster }) {
    const namespace = await fill(cluster, finishedJobs(10_000));
    const dry = await expecting('planned', 30_000, measureSweeper(cluster, `run -n ${namespace} --dry-run`));
    yield [
      '10,000 Jobs, each with its pod, Secret and PVC, dry run',
      `at most ${LIMIT_MIB} MiB`,
      used(dry),
      dry.mib <= LIMIT_MIB,
    ];
  },

  async *links({ cluster }) {
    const deployments = times(5000, (index) => object('Deployment', `app-${index}`));
    const replicas = deployments.map((owner, index) => object('ReplicaSet', `app-${index}-a`, { owner }));
    const pods = replicas.map((owner, index) =>
      heavyPod(`app-${index}-a-x`, { owner, labels: { app: `app-${index}` } }),
    );
    const namespace = await fill(cluster, [...deployments, ...replicas, ...pods, object('Widget', 'old')]);
    const config = cluster.file({
      version: 1,
      rules: [{ kinds: ['widgets'], prefix: 'old', when: 'true', references: 'jobs' }],
    });
    const proxy = await startFaultProxy(cluster);
    const kubeconfig = cluster.kubeconfig({ namespace, cluster: { server: proxy.url } });
    const run = await expecting('done', 1, measureSweeper(cluster, `run --config ${config}`, { kubeconfig }));
    proxy.close();
    const reads = proxy.requests(/^GET \/apis\/apps\/v1\/(?!.*continue=)/).length;
    yield [
      'a custom resource among 5,000 pods, each with its own ReplicaSet and Deployment',
      `at most ${LIMIT_MIB} MiB, and one list for each kind of link`,
      `${used(run)}; ${reads} lists of links`,
      run.mib <= LIMIT_MIB && reads === 2,
    ];
  },

  async *large({ cluster }) {
    const maps = await fill(
      cluster,
      times(200, (index) => configMap(`job-${index}`, { data: { text: `${index}`.padEnd(950_000, 'x') } })),
    );
    const config = cluster.file({
      version: 1,
      rules: [{ prefix: 'job-', kinds: 'configmaps', when: 'size(object.data) > 0' }],
    });
    yield await limited(
      cluster,
      '200 ConfigMaps of 950 kB with a `when` on `data`',
      `run -n ${maps} --config ${config} --dry-run`,
    );

    const items = orphans(26_000).map((each) => ({
      ...each,
      metadata: { ...each.metadata, namespace: 'ci' },
    }));
    const file = cluster.file(JSON.stringify({ kind: 'List', items }).padEnd(63 * 2 ** 20));
    yield await limited(cluster, 'a --from file of 63 MiB', `run --from ${file}`);
  },

  async *owned({ cluster }) {
    const owners = times(70_000, (index) => object('Widget', `owner-${index}`));
    const namespace = await fill(cluster, [
      ...owners,
      ...owners.map((owner, index) => secret(`job-${index}`, { owner })),
    ]);
    yield await limited(
      cluster,
      '70,000 Secrets with one custom owner each',
      `run -n ${namespace} --prefix job- --dry-run`,
    );
  },

  async *refused({ cluster }) {
    const namespace = await fill(
      cluster,
      times(100_000, (index) => secret(`sg-executor-job-batches-${index}-secrets`)),
    );
    const proxy = await startFaultProxy(cluster, [{ match: /^DELETE/, status: 403, reason: 'Forbidden' }]);
    const kubeconfig = cluster.kubeconfig({ namespace, cluster: { server: proxy.url } });
    yield await limited(cluster, '100,000 deletes that all get 403', 'run --timeout 4m', kubeconfig);
    proxy.close();
  },
};
