import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { secret, times } from '../harness/objects';
import { BIN } from '../harness/paths';
import { play } from '../harness/scene';
import { isolatedEnv } from '../harness/sweeper';

// These wait as long as a user's run does, so they run at the same time.

const cluster = sharedCluster();
const objects = [secret('job-1')];
const args = '--prefix job- --references jobs';

test.concurrent.each([
  { name: 'a request that gets no answer in 30 s', fault: { times: 1, hang: true } },
  { name: 'a server error, after pauses that grow', fault: { times: 3, status: 503 } },
])('with the default timeouts, $name is retried', async ({ fault }) => {
  const { code, deleted } = await play({
    objects,
    args,
    faults: [{ match: /pods\?/, ...fault }],
    timeouts: {},
  });
  expect({ code, deleted }).toEqual({ code: 0, deleted: ['Secret/job-1'] });
});

const THROTTLED = { status: 429, headers: { 'Retry-After': '3600' } };

test.concurrent.each([
  {
    name: 'a read that hangs',
    fault: { match: /pods\?/, hang: true },
    says: /^the time budget of 20s ran out/,
  },
  {
    name: "a read's long wait",
    fault: { match: /pods\?/, ...THROTTLED },
    says: /^cannot list pods .*429.*; then the time budget/,
  },
  {
    name: "a write's long wait",
    fault: { match: /^DELETE/, ...THROTTLED },
    says: /^cannot delete .*429.*; then the time budget/,
  },
])('the time budget ends $name', async ({ fault, says }) => {
  const { code, report, deleted } = await play({ objects, args: `${args} --timeout 20s`, faults: [fault] });
  expect({ code, deleted }).toEqual({ code: 1, deleted: [] });
  expect(report.errors[0]).toMatch(says);
});

test.concurrent('a signal ends a run whose report nobody reads', async () => {
  const dump = cluster.file({
    kind: 'List',
    items: times(5000, (id) => secret(`job-${id}`, { namespace: 'ci' })),
  });
  const child = spawn(process.execPath, [BIN, 'run', '--prefix', 'job-', '--from', dump, '-o', 'json'], {
    env: isolatedEnv(),
  });
  await once(child.stdout, 'readable');
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([1, null]);
});
