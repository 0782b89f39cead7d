import { expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { claim, job, labelsOf, pod, secret, times } from '../harness/objects';
import { play } from '../harness/scene';
import { fatesOf, startSweeper, sweeper } from '../harness/sweeper';

const cluster = sharedCluster();
const objects = [
  secret('job-1', { age: '9h' }),
  secret('job-2', { age: '8h' }),
  secret('job-3', { age: '7h' }),
];
const args = '--prefix job- --concurrency 1';

test.each(['SIGTERM', 'SIGINT'])(
  'on %s the write in flight ends, none starts, and the report is printed',
  async (signal) => {
    const faults = ({ process }) => [
      { match: /^DELETE .*job-2$/, first: () => process().kill(signal), delayMs: 1000 },
    ];
    const { code, report, deleted } = await play({ objects, args, faults });
    expect({ code, deleted, errors: report.errors }).toEqual({
      code: 1,
      deleted: ['Secret/job-1', 'Secret/job-2'],
      errors: [expect.stringContaining(signal)],
    });
    expect(fatesOf(report)).toEqual({
      'Secret/job-1': 'delete done',
      'Secret/job-2': 'delete done',
      'Secret/job-3': 'delete skipped',
    });
  },
);

test('a write that hangs after a signal is given up, and reported as uncertain', async () => {
  const faults = ({ process }) => [{ match: /^DELETE/, first: () => process().kill('SIGTERM'), hang: true }];
  const { code, report } = await play({ objects, args, faults, timeouts: { writesAfterStop: 100 } });
  expect(code).toBe(1);
  expect(report.objects[0]).toMatchObject({
    name: 'job-1',
    result: 'failed',
    note: expect.stringContaining('may have happened'),
  });
});

test('a run that is killed leaves its trail, and the next ends where an undisturbed one does', async () => {
  const running = job('job-live', { status: { active: 1 } });
  const dead = times(20, (id) => [
    job(`job-${id}`, { completed: '2h' }),
    secret(`job-${id}-token`),
    claim(`job-${id}-cache`),
  ]);
  const all = [...dead, running, pod('worker', { owner: running }), secret('job-live-token')];
  const killed = await play({
    objects: all,
    args,
    faults: ({ process }) => [
      { match: /^DELETE/, after: 10, first: () => process().kill('SIGKILL'), hang: true },
    ],
  });
  const trail = [...killed.stderr.matchAll(/^deleted (\S+)/gm)].map(([, label]) => label).sort();
  expect([killed.signal, trail.length, trail]).toEqual(['SIGKILL', 10, killed.deleted]);

  const { code } = await sweeper(`run ${args} -n ${killed.namespace}`, { kubeconfig: cluster.kubeconfig() });
  expect([code, await cluster.deletedOf(all, killed.namespace)]).toEqual([0, labelsOf(dead)]);
});

test.each([['stdout'], ['stdout', 'stderr']].map((closed) => ({ closed })))(
  'a run whose $closed is closed still finishes',
  async ({ closed }) => {
    const namespace = await cluster.namespace(objects);
    const { child, ended } = startSweeper(`run ${args} -v`, {
      kubeconfig: cluster.kubeconfig({ namespace }),
    });
    for (const stream of closed) child[stream].destroy();
    const { code, stderr } = await ended;
    expect([code, await cluster.deletedOf(objects, namespace)]).toEqual([0, labelsOf(objects)]);
    expect(stderr).not.toMatch(/error|EPIPE/);
  },
);

test("a run that is too large for its container's memory limit stops with the fix", async () => {
  const preload = cluster.file('process.constrainedMemory = () => 16 * 2 ** 20;', 'limit-16.cjs');
  const { code, report, deleted } = await play({
    objects,
    args,
    env: { NODE_OPTIONS: `--require=${preload}` },
  });
  expect({ code, deleted, errors: report.errors }).toEqual({
    code: 1,
    deleted: [],
    errors: [expect.stringMatching("too large for 16 MiB .* raise the container's memory limit")],
  });
});
