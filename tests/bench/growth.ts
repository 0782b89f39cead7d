import { job, object, pod, secret, times } from '../harness/objects';
import { BIN } from '../harness/paths';
import { mustRun } from '../harness/processes';
import { isolatedEnv } from '../harness/sweeper';
import { fill, orphans } from './fixtures';
import { cpuOf, expecting, inTurns, measureSweeper, ratio, s, secondsFor } from './measure';

/** A row that compares a difficult shape of work with an easy one of the same size. */
function compared(work, { hard, easy }, key, most, against) {
  const measured = `${s(hard[key])}${key === 'cpu' ? ' of CPU' : ''}: ${ratio(hard[key], easy[key])} ${against} (${s(easy[key])})`;
  return [work, `at most ${most} × ${against}`, measured, hard[key] / easy[key] <= most];
}

export const GROWTH = {
  async *waiting({ cluster, pids }) {
    const sweeping = (jobOptions, podOptions) => async () => {
      const jobs = times(1000, (index) => job(`job-${index}`, { age: '2d', ...jobOptions }));
      const pods = jobs.map((owner) => pod(`${owner.metadata.name}-x`, { age: '2d', owner, ...podOptions }));
      const namespace = await fill(cluster, [...jobs, ...pods]);
      const before = cpuOf(pids);
      const run = await expecting(
        'done',
        1000,
        measureSweeper(cluster, `run -n ${namespace} --prefix job- --never-started 24h`),
      );
      return { cpu: run.cpu + cpuOf(pids) - before };
    };
    const contenders = {
      hard: sweeping({ status: { active: 1 } }, { phase: 'Pending' }),
      easy: sweeping({ completed: '2d' }, { ended: '2d' }),
    };
    yield compared(
      '1,000 never-started Jobs (client and server)',
      await inTurns(3, contenders, 'cpu'),
      'cpu',
      2,
      'finished ones',
    );
  },

  async *pages({ cluster, pids }) {
    const reading = async (count) => {
      const namespace = await fill(cluster, orphans(count));
      return async () => {
        const before = cpuOf(pids);
        await expecting('planned', count, measureSweeper(cluster, `run -n ${namespace} --dry-run`));
        return { cpu: cpuOf(pids) - before };
      };
    };
    const contenders = { hard: await reading(100_000), easy: await reading(10_000) };
    yield compared(
      'the API server and etcd, for a dry run of 100,000 Secrets',
      await inTurns(1, contenders, 'cpu'),
      'cpu',
      15,
      'a tenth of them',
    );
  },

  async *strings({ cluster }) {
    const reading = async (count, length) => {
      const env = times(count, (index) => ({
        name: `V${index}`,
        value: 'id: 1234567890123456, '.padEnd(length, 'x'),
      }));
      const namespace = await fill(
        cluster,
        times(50, (index) => pod(`app-${index}`, { spec: { containers: [{ name: 'main', env }] } })),
      );
      return () => measureSweeper(cluster, `run -n ${namespace} --dry-run`);
    };
    const contenders = { hard: await reading(1, 900_000), easy: await reading(100, 9000) };
    yield compared(
      '50 pods with a string of 900 kB',
      await inTurns(3, contenders),
      'seconds',
      2,
      'the same in strings of 9 kB',
    );
  },

  async *owners({ cluster }) {
    const reading = async (count) => {
      const owners = times(count, (index) => object('Widget', `owner-${index}`));
      const secrets = times(3000, (index) => secret(`job-${index}`, { owner: owners[index % count] }));
      const namespace = await fill(cluster, [...owners, ...secrets]);
      return () =>
        expecting('planned', 0, measureSweeper(cluster, `run -n ${namespace} --prefix job- --dry-run`));
    };
    const contenders = { hard: await reading(3000), easy: await reading(1) };
    yield compared(
      '3,000 Secrets with distinct custom owners',
      await inTurns(3, contenders),
      'seconds',
      2,
      'one shared owner',
    );
  },

  async *spread({ cluster }) {
    const planning = (namespaces) => {
      const items = times(5000, (index) => {
        const options = { namespace: `n${index % namespaces}` };
        return [secret(`job-${index}-token`, options), pod(`app-${index}`, options)];
      });
      const rules = cluster.file({ version: 1, rules: [{ prefix: 'job-', group: '^job-\\d+' }] });
      const args = `run --from ${cluster.file({ kind: 'List', items })} --config ${rules}`;
      return () => expecting('planned', 5000, measureSweeper(cluster, args));
    };
    yield compared(
      'a dump of 5,000 Secrets and 5,000 pods in 5,000 namespaces',
      await inTurns(3, { hard: planning(5000), easy: planning(5) }),
      'seconds',
      2,
      'the same in 5',
    );
  },

  async *rules({ cluster }) {
    const rules = cluster.file({ version: 1, rules: times(1000, (index) => ({ prefix: `job-${index}-` })) });
    const dump = cluster.file({ kind: 'List', items: [pod('web', { namespace: 'ci' })] });
    const timing = (args) => async () => ({
      seconds: await secondsFor(() => mustRun(BIN, args.split(' '), { env: isolatedEnv() })),
    });
    const contenders = {
      hard: timing(`validate --config ${rules}`),
      easy: timing(`run --config ${rules} --from ${dump}`),
    };
    yield compared(
      'validate of 1,000 rules of three kinds each',
      await inTurns(3, contenders),
      'seconds',
      1,
      'a run --from',
    );
  },

  async *shapes({ cluster }) {
    const config = cluster.file({
      version: 1,
      rules: [{ prefix: 'job-', group: '^job-group', references: 'jobs' }],
    });
    const nameOf = (index) => `job-${String(index).padStart(6, '0')}`;
    const shapes = {
      'one group of 20,000 Jobs, each with a Secret': (size) =>
        times(size, (index) => [
          job(`job-group-${index}`, { completed: '2h' }),
          secret(`job-group-${index}-token`),
        ]),
      'a chain of 20,000 owners': (size) =>
        times(size, (index) => secret(nameOf(index), { owner: secret(nameOf(index + 1)) })),
    };
    for (const [work, build] of Object.entries(shapes)) {
      const planning = async (objects) =>
        expecting(
          'planned',
          objects.length,
          measureSweeper(cluster, `run -n ${await fill(cluster, objects)} --config ${config} --dry-run`),
        );
      yield compared(
        work,
        { easy: await planning(build(2000)), hard: await planning(build(20_000)) },
        'cpu',
        15,
        'a tenth of it',
      );
    }
  },
};
