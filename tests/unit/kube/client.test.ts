import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, test } from '@jest/globals';
import { Client } from '../../../src/kube/client';
import { Interrupted } from '../../../src/kube/errors';
import { exchange, wholeBody } from '../../../src/kube/exchange';
import { POD } from '../../../src/kube/kinds';
import { list } from '../../../src/kube/list';
import { eventually, listen } from '../../harness/processes';

// Plain HTTP needs no credentials, and their library ships only as a module.
jest.mock('@kubernetes/client-node/dist/config.js', () => ({}));

const servers = [];
afterEach(() => {
  jest.useRealTimers();
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** A client, and a server of its own that only injects faults. */
async function connect(answer, { concurrency = 1, user = {} } = {}) {
  const paths = [];
  const server = http.createServer((request, response) => {
    paths.push(request.url);
    answer(request, response);
  });
  servers.push(server);
  const port = await listen(server);
  const [stop, abandon] = [new AbortController(), new AbortController()];
  const target: any = { server: `http://127.0.0.1:${port}`, context: 'test', cluster: {}, user };
  const client = new Client(target, { stop: stop.signal, abandon: abandon.signal }, 'test', { concurrency });
  const send = (path, more = {}) =>
    client.send({ method: 'GET', path, read: () => wholeBody(String), ...more });
  return { client, send, paths, stop, server, port };
}

const ok = (_, response) => response.end('ok');

describe('the limit on requests', () => {
  test('also limits the connections, when requests are refused too', async () => {
    const refuseSome = ({ url }, response) => response.writeHead(url === '/0' ? 403 : 200).end();
    const { send, server, paths } = await connect(refuseSome, { concurrency: 3 });
    let connections = 0;
    server.on('connection', () => connections++);
    await Promise.allSettled(Array.from({ length: 60 }, (_, index) => send(`/${index % 2}`)));
    expect([paths.length, connections]).toEqual([60, 3]);
  });

  test('lets beforeAttempt send a request of its own', async () => {
    const { send, paths } = await connect(ok);
    await send('/write', { beforeAttempt: () => send('/check') });
    expect(paths).toEqual(['/check', '/write']);
  });

  test('does not count a request that pauses before a retry', async () => {
    const { send, stop } = await connect(({ url }, response) =>
      response.writeHead(url === '/throttled' ? 429 : 200, { 'Retry-After': 3600 }).end('ok'),
    );
    const throttled = send('/throttled').catch(({ message }) => message);
    expect(await send('/other')).toBe('ok');
    stop.abort(new Interrupted('stopped'));
    expect(await throttled).toMatch(/429.*then stopped/);
  });

  test('ends a waiting request when the run stops, and still lets a follow-up through', async () => {
    const held = [];
    const { send, stop, paths } = await connect((request, response) =>
      request.url === '/held' ? held.push(response) : response.end(),
    );
    const others = [send('/held', { role: 'write' }), send('/event', { role: 'follow-up' })];
    const waiting = send('/waiting', { role: 'write' });
    await eventually('the first request', () => held[0]);
    stop.abort(new Interrupted('stopped'));
    await expect(waiting).rejects.toThrow('stopped');
    held[0].end();
    await Promise.all(others);
    expect(paths).toEqual(['/held', '/event']);
  });
});

describe('a check that grew old while its request waited', () => {
  test('runs again without a failure, and uses up no attempt', async () => {
    const { send, paths } = await connect((_, response) => response.writeHead(500).end());
    const [answers, failures] = [[false, false, true, false, true], []];
    const sent = send('/write', {
      bestEffort: true,
      beforeAttempt: async (failure) => failures.push(failure?.details.status),
      isStillChecked: () => answers.shift(),
    });
    await expect(sent).rejects.toThrow('500');
    expect([paths.length, failures]).toEqual([2, [undefined, undefined, undefined, 500, undefined]]);
  });

  test('does not send the request to the end of the queue', async () => {
    const { send, paths } = await connect(ok);
    const answers = [false, true];
    const write = send('/write', { isStillChecked: () => answers.shift() });
    await Promise.all([write, ...Array.from({ length: 20 }, () => send('/read'))]);
    expect(paths.indexOf('/write')).toBeLessThan(10);
  });

  test('sends nothing if it never holds, and ends when the run stops', async () => {
    const { send, paths, stop } = await connect(ok);
    setTimeout(() => stop.abort(new Interrupted('stopped')), 20);
    await expect(send('/write', { isStillChecked: () => false })).rejects.toThrow('stopped');
    expect(paths).toEqual([]);
  });
});

test('a request with a body keeps the non-ASCII text of its headers and its body', async () => {
  const echo = async (request, response) =>
    response.end(
      Buffer.concat([Buffer.from(request.headers['impersonate-user'], 'latin1'), await buffer(request)]),
    );
  const { send } = await connect(echo, { user: { as: 'josé' } });
  expect(await send('/', { method: 'DELETE', body: ['🧹'] })).toBe('josé["🧹"]');
});

describe('the time-out', () => {
  async function startAnswer(timeoutMs) {
    const { server, port } = await connect(() => undefined);
    const chunks = [];
    const result = exchange({
      origin: 'the server',
      options: { host: '127.0.0.1', port },
      timeoutMs,
      read: () => ({ write: (chunk) => void chunks.push(chunk), end: () => chunks.join('') }),
    });
    const [, response] = await once(server, 'request');
    const deliver = async (text) => {
      const before = chunks.length;
      response.write(text);
      while (chunks.length === before) await nextTurn();
    };
    return { result, response, deliver };
  }

  test('spares an answer that is still arriving', async () => {
    jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
    const { result, response, deliver } = await startAnswer(30_000);
    for (const text of 'abc') {
      jest.advanceTimersByTime(20_000);
      await deliver(text);
    }
    response.end();
    expect(await result).toBe('abc');
  });

  test('ends an answer that stops part-way', async () => {
    jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
    const { result, deliver } = await startAnswer(30_000);
    await deliver('a');
    jest.advanceTimersByTime(30_000);
    await expect(result).rejects.toThrow('no answer from the server for 30 s');
  });
});

describe('a compressed answer', () => {
  const compressed = (bytes) => (_, response) =>
    response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(bytes);
  const listPods = (client) => list(client, { kind: POD, reduce: ({ metadata }) => metadata.name });
  const podList = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'PodList', items });
  const MIB = 1024 * 1024;

  test.each([
    { name: 'one item', start: '{"items":[{"a":"', read: listPods },
    { name: 'the text around the items', start: '{"items":[', read: listPods },
    { name: 'a single object', start: '{', read: (_, send) => send('/') },
  ])('is refused if $name expands to over 16 MiB', async ({ start, read }) => {
    const { client, send, paths } = await connect(compressed(gzipSync(start + ' '.repeat(17 * MIB))));
    await expect(read(client, send)).rejects.toThrow('larger than any Kubernetes object');
    expect(paths).toHaveLength(1);
  });

  test('may hold more than 16 MiB in all', async () => {
    const large = { metadata: { name: 'a', namespace: 'n', uid: 'u' }, text: 'x'.repeat(MIB) };
    const { client } = await connect(compressed(gzipSync(podList(Array(17).fill(large)))));
    expect((await listPods(client)).items).toHaveLength(17);
  });

  test.each([0, 12])('is asked for again if the connection breaks after %i bytes', async (size) => {
    const whole = gzipSync(podList([]));
    const broken = (_, response) =>
      response
        .writeHead(200, { 'Content-Encoding': 'gzip' })
        .write(whole.subarray(0, size), () => response.destroy());
    const answers = [broken, compressed(whole)];
    const { client, paths } = await connect((request, response) => answers.shift()(request, response));
    expect([(await listPods(client)).items, paths.length]).toEqual([[], 2]);
  });

  test('is asked for again if its checksum is missing', async () => {
    const whole = gzipSync(podList([]));
    const answers = [whole.subarray(0, -8), whole];
    const { client, paths } = await connect((request, response) =>
      compressed(answers.shift())(request, response),
    );
    expect([(await listPods(client)).items, paths.length]).toEqual([[], 2]);
  });
});
