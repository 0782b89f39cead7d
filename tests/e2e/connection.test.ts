import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { basename, delimiter, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { startFaultProxy } from '../harness/fault-proxy';
import { SECRET_VALUE, secret, times } from '../harness/objects';
import { eventually, freePort, listen, mustRun } from '../harness/processes';
import { startSweeper, sweeper, TEST_TIMEOUTS } from '../harness/sweeper';
import { findTool } from '../harness/tools';

const cluster = sharedCluster();
const { folder, tokens } = cluster.address;
const token = tokens.admin;

function unrelatedCertificate() {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=unrelated';
  return mustRun(findTool('openssl'), [...request.split(' '), '-keyout', cluster.file('')]);
}

async function sweepWith(config, { args = '', objects = [secret('job-1')], env = {} } = {}) {
  const namespace = await cluster.namespace(objects);
  const { code, stderr } = await sweeper(`run --prefix job-${args}`, {
    kubeconfig: cluster.kubeconfig({ namespace, ...config }),
    env,
    timeouts: TEST_TIMEOUTS,
  });
  return { code, stderr, deleted: await cluster.deletedOf(objects, namespace) };
}
const SWEPT = { code: 0, deleted: ['Secret/job-1'] };

/** A plugin that prints each of these credentials in turn, and then the last one for ever. */
function execPlugin(...statuses) {
  const log = cluster.file('');
  const script = `#!${process.execPath}
    const fs = require('node:fs'), statuses = ${JSON.stringify(statuses)};
    const turn = fs.readFileSync(${JSON.stringify(log)}, 'utf8').length;
    fs.appendFileSync(${JSON.stringify(log)}, '.');
    console.log(JSON.stringify({ ...JSON.parse(process.env.KUBERNETES_EXEC_INFO), status: statuses[turn] ?? statuses.at(-1) }));`;
  const command = cluster.file(script, `${uniqueName('plugin')}.cjs`);
  chmodSync(command, 0o755);
  const exec = {
    apiVersion: 'client.authentication.k8s.io/v1',
    command: `./${basename(command)}`,
    interactiveMode: 'Never',
  };
  return { user: { exec }, runs: () => readFileSync(log, 'utf8').length };
}

describe('it signs in with', () => {
  test('a token file, relative to the kubeconfig', async () => {
    const user = { tokenFile: basename(cluster.file(`${token}\n`)) };
    expect(await sweepWith({ user })).toMatchObject(SWEPT);
  });

  test('an exec plugin, which runs once', async () => {
    const { user, runs } = execPlugin({ token });
    expect({ ...(await sweepWith({ user })), runs: runs() }).toMatchObject({ ...SWEPT, runs: 1 });
  });

  test('a new credential, fetched once, when the first expires mid-run', async () => {
    const { user, runs } = execPlugin({ token });
    const proxy = await startFaultProxy(cluster, [
      { match: /^DELETE/, after: 5, times: 3, status: 401, reason: 'Unauthorized' },
    ]);
    const objects = times(30, (index) => secret(`job-${index}`));
    const { code, deleted } = await sweepWith({ user, cluster: { server: proxy.url } }, { objects });
    proxy.close();
    expect({ code, deleted: deleted.length, runs: runs() }).toEqual({ code: 0, deleted: 30, runs: 2 });
  });
});

describe('an exec plugin', () => {
  /** A shell script, in which `answer` prints the token and `wait_for_test` waits until `release` is called. */
  async function startWithScript(script) {
    const lock = cluster.file('');
    const functions = `answer() { echo '{"status":{"token":"${token}"}}'; }
      wait_for_test() { while [ -e ${lock} ]; do sleep 0.1; done; }`;
    const user = { exec: { command: 'sh', args: ['-c', `${functions}\n${script}`] } };
    const kubeconfig = cluster.kubeconfig({ namespace: await cluster.namespace(), user });
    return { ...startSweeper('run --prefix job-', { kubeconfig }), release: () => rmSync(lock) };
  }

  test('has its prompt shown while it still waits, with no terminal', async () => {
    const { output, ended, release } = await startWithScript(
      'printf "enter ABCD" >&2; wait_for_test; answer',
    );
    await eventually('the prompt', () => output.stderr === 'enter ABCD').finally(release);
    expect(await ended).toMatchObject({ code: 0, stderr: expect.stringMatching(/^enter ABCD\n/) });
  });

  test('may leave a program running that holds its stderr', async () => {
    const { ended, release } = await startWithScript('(exec >/dev/null; wait_for_test) & answer');
    expect(await ended.finally(release)).toMatchObject({ code: 0 });
  });

  test('that fails has its last line quoted, cut between characters', async () => {
    const { ended } = await startWithScript(`echo ${'x'.repeat(299)}🔑y >&2; exit 1`);
    expect(await ended).toMatchObject({ code: 1, stderr: expect.stringContaining('x🔑): sign in again') });
  });

  test('that never answers is stopped by SIGTERM', async () => {
    const { child, output, ended, release } = await startWithScript('echo waiting >&2; wait_for_test');
    await eventually('the plugin', () => output.stderr.includes('waiting'));
    child.kill('SIGTERM');
    expect(await ended.finally(release)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('SIGTERM'),
    });
  });
});

describe('it reaches the server', () => {
  test('that NODE_EXTRA_CA_CERTS makes trusted', async () => {
    const env = { NODE_EXTRA_CA_CERTS: cluster.certificateFile };
    expect(await sweepWith({ cluster: { 'certificate-authority': undefined } }, { env })).toMatchObject(
      SWEPT,
    );
  });

  test('under a path', async () => {
    const proxy = await startFaultProxy(cluster, [], { basePath: '/k8s/clusters/c-1' });
    const result = await sweepWith({ cluster: { server: `${proxy.url}/` } });
    proxy.close();
    expect({ ...result, strays: proxy.requests(/ (?!\/k8s\/clusters\/c-1\/api)/) }).toMatchObject({
      ...SWEPT,
      strays: [],
    });
  });

  test('through proxy-url, checking the certificate against tls-server-name', async () => {
    const targets = new Set();
    const tunnel = createServer().on('connect', ({ url }, socket) => {
      targets.add(url);
      const upstream = connect(Number(new URL(cluster.address.server).port), '127.0.0.1', () =>
        socket.write('HTTP/1.1 200 OK\r\n\r\n'),
      );
      for (const end of [socket, upstream]) end.on('error', () => undefined);
      socket.pipe(upstream).pipe(socket);
    });
    const settings = {
      server: 'https://cluster.invalid:6443',
      'proxy-url': `http://127.0.0.1:${await listen(tunnel)}`,
      'tls-server-name': 'kubernetes',
    };
    const result = await sweepWith({ cluster: settings });
    tunnel.close();
    expect({ ...result, targets: [...targets] }).toMatchObject({
      ...SWEPT,
      targets: ['cluster.invalid:6443'],
    });
  });

  test('of the first context in KUBECONFIG, or of --context', async () => {
    const objects = [secret('job-1')];
    const [first, second] = [await cluster.namespace(objects), await cluster.namespace(objects)];
    const files = [
      join(folder, 'missing'),
      cluster.kubeconfig({ namespace: first, name: 'one' }),
      cluster.kubeconfig({ namespace: second, name: 'two' }),
    ];
    const namespaceOf = async (flags) =>
      (await sweeper(`run --prefix job- --dry-run -o json${flags}`, { kubeconfig: files.join(delimiter) }))
        .report.objects[0].namespace;
    expect([
      await namespaceOf(''),
      await namespaceOf(' --context two'),
      await namespaceOf(` --kubeconfig ${files[2]}`),
    ]).toEqual([first, second, second]);
  });
});

describe('one line names the cause and the fix of', () => {
  test.each<any>([
    {
      name: 'an unknown context',
      args: ' --context prod',
      code: 2,
      says: /no context "prod": give --context one that it has \(test\)/,
    },
    {
      name: 'an unreachable server',
      config: async () => ({ cluster: { server: `https://127.0.0.1:${await freePort()}` } }),
      says: /cannot reach .*ECONNREFUSED.*check the address/,
    },
    {
      name: 'an untrusted certificate',
      config: async () => ({
        cluster: { 'certificate-authority': cluster.file(await unrelatedCertificate()) },
      }),
      says: /is not trusted .*certificate-authority/,
    },
    {
      name: 'a certificate for another name',
      config: () => ({ cluster: { 'tls-server-name': 'other.invalid' } }),
      says: /is not trusted .*tls-server-name/,
    },
    {
      name: 'an expired login',
      config: () => ({ user: { token: SECRET_VALUE } }),
      says: /may have expired, so sign in again/,
    },
    {
      name: 'a plugin whose tokens are all refused',
      config: () => execPlugin({ token: SECRET_VALUE }),
      says: /sign in again/,
    },
    {
      name: 'a missing exec plugin',
      config: () => ({ user: { exec: { command: 'no-such-plugin' } } }),
      says: /"no-such-plugin" was not found: install it/,
    },
    {
      name: 'a user without permissions, by --as',
      args: ' --as nobody',
      says: /missing permissions .*`sweeper rbac`/,
    },
  ])('$name', async ({ config = () => ({}), args, code = 1, says }) => {
    const result = await sweepWith(await config(), { args });
    expect(result).toEqual({ code, deleted: [], stderr: expect.stringMatching(/^error: .*\n$/) });
    expect(result.stderr).toMatch(says);
  });

  test('no kubeconfig at all', async () => {
    expect(await sweeper('run')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^error: no kubeconfig .*give --kubeconfig, or set KUBECONFIG\n$/),
    });
  });
});
