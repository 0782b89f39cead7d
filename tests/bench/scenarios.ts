import { startFaultProxy } from '../harness/fault-proxy';
import { times } from '../harness/objects';
import { fill, finishedJobs, heavyPod, orphans } from './fixtures';
import { CONTENDERS, measureSweeper, median } from './measure';

const LIMIT_MIB = 128;
const s = (seconds) => `${seconds.toFixed(2)} s`;
const mib = (size) => `${size.toFixed(0)} MiB`;

/** The median seconds of each contender. They take turns, so that a busy moment hits them alike. */
async function race(cluster, count, names, rounds) {
  const timings = Object.fromEntries(names.map((name) => [name, []]));
  for (const name of times(rounds, () => names)) {
    const namespace = await fill(cluster, orphans(count));
    timings[name].push(await CONTENDERS[name](cluster, namespace, count));
    if ((await cluster.list('Secret', namespace)).length > 0) throw new Error(`${name} left Secrets behind`);
  }
  return Object.fromEntries(names.map((name) => [name, median(timings[name])]));
}

/** A fast run that did not do the work would prove nothing. */
function expectResults({ stdout }, result, count) {
  const found = JSON.parse(stdout).summary.results[result];
  if (found !== count) throw new Error(`${found} objects are ${result}, not ${count}`);
}

async function sweepJobs(cluster, count) {
  const namespace = await fill(cluster, finishedJobs(count));
  const dry = await measureSweeper(cluster, `-n ${namespace} --dry-run -o json`);
  expectResults(dry, 'planned', count * 3);
  const real = await measureSweeper(cluster, `-n ${namespace} -o json`);
  expectResults(real, 'done', count * 3);
  return { dry, real };
}

/** Each gets a control plane of its own, and says what it measured and whether that meets its target. */
export const SCENARIOS = [
  {
    work: '699 orphans',
    target: 'at most 1.5 × deletecollection, 3 × faster than kubectl',
    async run(cluster) {
      const { sweeper, deletecollection, kubectl } = await race(cluster, 699, Object.keys(CONTENDERS), 5);
      const [slower, faster] = [sweeper / deletecollection, kubectl / sweeper];
      const measured = `${s(sweeper)}: ${slower.toFixed(2)} × deletecollection (${s(deletecollection)}), ${faster.toFixed(1)} × faster than kubectl (${s(kubectl)})`;
      return { measured, met: slower <= 1.5 && faster >= 3 };
    },
  },
  {
    work: '7,000 orphans',
    target: 'at most 1.0 × deletecollection',
    async run(cluster) {
      const { sweeper, deletecollection } = await race(cluster, 7000, ['sweeper', 'deletecollection'], 3);
      const ratio = sweeper / deletecollection;
      return {
        measured: `${s(sweeper)}: ${ratio.toFixed(2)} × deletecollection (${s(deletecollection)})`,
        met: ratio <= 1,
      };
    },
  },
  {
    work: '70,000 Secrets and 5,000 pods of 10 kB, dry run',
    target: `at most ${LIMIT_MIB} MiB`,
    async run(cluster) {
      const namespace = await fill(cluster, [
        ...orphans(70_000),
        ...times(5000, (index) => heavyPod(`app-${index}`)),
      ]);
      const dry = await measureSweeper(cluster, `-n ${namespace} --dry-run -o json`);
      expectResults(dry, 'planned', 70_000);
      return { measured: `${mib(dry.mib)}, ${s(dry.seconds)}`, met: dry.mib <= LIMIT_MIB };
    },
  },
  {
    work: '10,000 Jobs, each with its pod, Secret and PVC',
    target: `at most ${LIMIT_MIB} MiB, and time in step with size`,
    async run(cluster) {
      const [quarter, full] = [await sweepJobs(cluster, 2500), await sweepJobs(cluster, 10_000)];
      const growthOf = (mode) => full[mode].seconds / quarter[mode].seconds;
      const describe = (mode) =>
        `${mode} run ${mib(full[mode].mib)}, ${s(full[mode].seconds)} (${growthOf(mode).toFixed(1)} × the time of 2,500)`;
      const modes = ['dry', 'real'];
      // Quadratic work would make it 16.
      return {
        measured: modes.map(describe).join('; '),
        met: modes.every((mode) => full[mode].mib <= LIMIT_MIB && growthOf(mode) <= 6),
      };
    },
  },
  {
    work: '500 namespaces under -A',
    target: 'a few lists and permission checks, not 500 of each',
    async run(cluster) {
      for (let index = 0; index < 500; index++) await cluster.namespace(orphans(2, index * 2));
      const proxy = await startFaultProxy(cluster);
      const real = await measureSweeper(
        cluster,
        '-A -o json',
        cluster.kubeconfig({ cluster: { server: proxy.url } }),
      );
      proxy.close();
      expectResults(real, 'done', 1000);
      const [lists, checks, deletes] = [/^GET/, /^POST/, /^DELETE/].map(
        (pattern) => proxy.requests(pattern).length,
      );
      return {
        measured: `${lists} list pages, ${checks} permission checks, ${deletes} deletes`,
        met: lists + checks <= 50,
      };
    },
  },
  {
    work: 'nothing to do',
    target: 'at most 0.4 s',
    async run(cluster) {
      const namespace = await cluster.namespace();
      const timings = [];
      for (let round = 0; round < 11; round++)
        timings.push((await measureSweeper(cluster, `-n ${namespace}`)).seconds);
      return { measured: s(median(timings)), met: median(timings) <= 0.4 };
    },
  },
];
