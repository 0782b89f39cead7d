import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { claim, SECRET_VALUE, secret } from '../harness/objects';
import { startGateway, stopServers } from '../harness/prometheus';
import { freePort, listen, mustRun } from '../harness/processes';
import { play } from '../harness/scene';
import { findTool } from '../harness/tools';

const cluster = sharedCluster();
const objects = [
  secret('job-1'),
  secret('job-2', { age: '1m' }),
  claim('job-3', { deleting: '2h', finalizers: ['example.com/hold'] }),
];
const FAILURE = [{ match: /pods\?/, status: 403 }];
const valueOf = (text, name) => Number(new RegExp(`^${name}(?:{.*})? (.*)$`, 'm').exec(text)?.[1]);
const lastSuccessIn = (text) => valueOf(text, 'sweeper_last_success_timestamp_seconds');

afterEach(stopServers);

describe.each([
  {
    sink: '--metrics-file',
    open() {
      const path = cluster.file('');
      return { target: path, read: () => readFileSync(path, 'utf8') };
    },
  },
  {
    sink: '--pushgateway',
    async open() {
      const gatewayUrl = await startGateway();
      const job = uniqueName('job');
      const read = async () =>
        (await (await fetch(`${gatewayUrl}/metrics`)).text())
          .split('\n')
          .filter((line) => line.includes(job))
          .join('\n');
      return { target: `${gatewayUrl}/metrics/job/${job}`, read };
    },
  },
])('$sink', ({ sink, open }) => {
  test('gets counts, and a last success that neither a failed run nor a dry run moves', async () => {
    const { target, read } = await open();
    const args = `--prefix job- ${sink} ${target}`;
    await play({ objects, args, faults: FAILURE });
    expect([lastSuccessIn(await read()), valueOf(await read(), 'sweeper_last_run_failed')]).toEqual([NaN, 1]);

    expect((await play({ objects, args })).report.warnings).toEqual([]);
    const metrics = await read();
    expect(metrics).toMatch(
      /^sweeper_objects{(?=.*kind="Secret")(?=.*action="delete")(?=.*result="done")(?=.*reason="orphaned").*} 1$/m,
    );
    expect([
      valueOf(metrics, 'sweeper_stuck_terminating_objects'),
      valueOf(metrics, 'sweeper_last_run_failed'),
    ]).toEqual([1, 0]);
    expect(lastSuccessIn(metrics)).toBeGreaterThan(Date.now() / 1000 - 600);

    await sleep(1000);
    await play({ objects, args: `${args} --dry-run` });
    expect(await read()).not.toContain('object_namespace="test');
    await play({ objects, args, faults: FAILURE });
    expect(lastSuccessIn(await read())).toBe(lastSuccessIn(metrics));
    expect(valueOf(await read(), 'sweeper_stuck_terminating_objects')).toBe(1);
    expect(await read()).not.toMatch(/kind="Secret"|object_namespace="test/);
    await play({ args });
    expect(lastSuccessIn(await read())).toBeGreaterThan(lastSuccessIn(metrics));
  });
});

test('the metrics file passes promtool, and leaves no draft beside it', async () => {
  const path = cluster.file('');
  await play({ objects, args: `--prefix job- --metrics-file ${path}` });
  expect(await mustRun(findTool('promtool'), ['check', 'metrics'], { input: readFileSync(path) })).toBe('');
  expect(readdirSync(cluster.address.folder).filter((name) => name.startsWith(basename(path)))).toEqual([
    basename(path),
  ]);
});

test('a bare Pushgateway URL gets the job sweeper', async () => {
  const gatewayUrl = await startGateway();
  await play({ args: `--pushgateway ${gatewayUrl}/` });
  expect(await (await fetch(`${gatewayUrl}/metrics`)).text()).toContain(
    'sweeper_last_run_failed{instance="",job="sweeper"} 0',
  );
});

/** Plays a scene with a webhook whose URL holds a value that must never be printed. */
async function withWebhook(scene, answer: (response) => unknown = (response) => response.end('ok')) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push(await json(request));
    answer(response);
  });
  const env = { SWEEPER_WEBHOOK: `http://127.0.0.1:${await listen(server)}/hooks/${SECRET_VALUE}` };
  const result = await play({ ...scene, env });
  server.close().closeAllConnections();
  return { ...result, posts };
}

describe('the webhook', () => {
  test('hears of a run that acted', async () => {
    const { posts, namespace } = await withWebhook({ objects });
    expect(posts).toMatchObject([
      {
        ok: true,
        text: expect.stringMatching(
          new RegExp(`^sweeper ran in ${namespace} .*\ndeleted 1 Secret \\(orphaned\\): \\S+/job-1$`),
        ),
      },
    ]);
  });

  test("hears of a run that failed, with the cluster's words as text", async () => {
    const body = JSON.stringify({ kind: 'Status', message: '<!channel> & co' });
    const { posts } = await withWebhook({ objects, faults: [{ ...FAILURE[0], body }] });
    expect(posts).toMatchObject([
      {
        ok: false,
        text: expect.stringMatching(
          /^sweeper failed .*\nerror: cannot list pods .*&lt;!channel&gt; &amp; co/,
        ),
      },
    ]);
  });

  test.each([
    { run: 'with nothing to do', scene: {} },
    { run: 'that is dry', scene: { objects, args: '--prefix job- --dry-run' } },
  ])('hears nothing of a run $run', async ({ scene }) => {
    expect((await withWebhook(scene)).posts).toEqual([]);
  });

  test.each([
    { fault: 'refuses', answer: (response) => response.writeHead(500).end(), says: 'HTTP 500' },
    { fault: 'hangs', answer: () => undefined, timeouts: {}, says: 'no answer within 3 s' },
  ])('that $fault is a warning', async ({ answer, timeouts, says }) => {
    const { code, deleted, report } = await withWebhook({ objects, timeouts }, answer);
    expect([code, deleted, report.warnings]).toEqual([0, ['Secret/job-1'], [expect.stringContaining(says)]]);
  });
});

test('a Pushgateway that is down, and a file that cannot be written, are warnings', async () => {
  const { code, report } = await play({
    args: `--pushgateway http://user:${SECRET_VALUE}@127.0.0.1:${await freePort()} --metrics-file ${cluster.file('')}/below`,
  });
  expect([code, report.warnings]).toEqual([
    0,
    [expect.stringContaining('ECONNREFUSED'), expect.stringContaining('ENOTDIR')],
  ]);
});
