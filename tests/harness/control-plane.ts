import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TestCluster } from './cluster';
import { eventually, freePort } from './processes';
import { findTool } from './tools';

export const CONTROL_PLANE_TOOLS = ['etcd', 'kube-apiserver'];
const CONTROLLERS = ['job', 'garbagecollector', 'pvc-protection'];
/** That plugin would refuse pods until a controller has made the namespace's default account. */
const WITHOUT_NODE = { apiServer: ['--disable-admission-plugins=ServiceAccount'], controllers: [] };
/** The node is called localhost, so that the server reaches its kubelet only through a forwarded loopback port. */
const WITH_NODE = {
  apiServer: ['--kubelet-preferred-address-types=Hostname', '--kubelet-timeout=60s'],
  controllers: ['cronjob', 'serviceaccount', 'root-ca-cert-publisher', 'persistentvolume-binder'],
};

function writeCredentials(folder) {
  const tokens = { admin: randomUUID(), limited: randomUUID() };
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(folder, 'sa.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(
    join(folder, 'tokens.csv'),
    `${tokens.admin},admin,1,system:masters\n${tokens.limited},limited,2\n`,
  );
  return tokens;
}

function apiServerFlags(etcd, port) {
  return [
    `--etcd-servers=${etcd}`,
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    '--cert-dir=.',
    '--service-account-key-file=sa.key',
    '--service-account-signing-key-file=sa.key',
    '--service-account-issuer=https://kubernetes.default.svc',
    '--service-cluster-ip-range=10.96.0.0/24',
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
  ];
}

async function startOnFreePorts({
  forNode = false,
  controllers = forNode,
  moreControllers = [],
  apiServerArgs = [],
}: any = {}) {
  const extra = forNode ? WITH_NODE : WITHOUT_NODE;
  const names = [...CONTROL_PLANE_TOOLS, ...(controllers ? ['kube-controller-manager'] : [])];
  const programs = new Map(names.map((name) => [name, findTool(name)]));
  const folder = mkdtempSync(join(tmpdir(), 'sweeper-plane-'));
  const children = new Map();
  const interrupted = () => process.exit(130);
  const stop = () => {
    for (const child of children.values()) child.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    process
      .off('exit', stop)
      .off('SIGINT', interrupted)
      .off('SIGTERM', interrupted)
      .off('SIGHUP', interrupted);
  };
  process.on('exit', stop).on('SIGINT', interrupted).on('SIGTERM', interrupted).on('SIGHUP', interrupted);

  const launch = (name, args) => {
    const log = openSync(join(folder, `${name}.log`), 'w');
    children.set(name, spawn(programs.get(name), args, { cwd: folder, stdio: ['ignore', log, log] }));
  };
  const waitFor = (what, check) =>
    eventually(what, () => {
      const [dead] = [...children].find(([, child]) => child.exitCode !== null) ?? [];
      if (dead)
        throw new Error(
          `${dead} stopped:\n${readFileSync(join(folder, `${dead}.log`), 'utf8').slice(-2000)}`,
        );
      return check().catch(() => false);
    });

  try {
    const [etcd, peer, port] = [`http://127.0.0.1:${await freePort()}`, await freePort(), await freePort()];
    const address = { folder, etcd, server: `https://127.0.0.1:${port}`, tokens: writeCredentials(folder) };
    const cluster = new TestCluster(address);
    launch('etcd', [
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=http://127.0.0.1:${peer}`,
    ]);
    launch('kube-apiserver', [...apiServerFlags(etcd, port), ...extra.apiServer, ...apiServerArgs]);
    // The key is written last. A certificate that is read before it is whole would never be trusted.
    await waitFor('its certificate', async () => existsSync(join(folder, 'apiserver.key')));
    await waitFor('the API server', async () => (await cluster.request('GET', '/readyz')).status === 200);
    await cluster.installCustomKinds();
    if (controllers) {
      const flags = ['--leader-elect=false', '--secure-port=0', '--kube-api-qps=200', '--kube-api-burst=400'];
      launch('kube-controller-manager', [
        `--kubeconfig=${cluster.kubeconfig()}`,
        `--controllers=${[...CONTROLLERS, ...extra.controllers, ...moreControllers].join()}`,
        `--root-ca-file=${cluster.certificateFile}`,
        ...flags,
      ]);
    }
    if (forNode) {
      programs.set('kube-scheduler', findTool('kube-scheduler'));
      launch('kube-scheduler', [
        `--kubeconfig=${cluster.kubeconfig()}`,
        '--leader-elect=false',
        '--secure-port=0',
      ]);
    }
    return { address, cluster, stop, pids: [...children.values()].map(({ pid }) => pid) };
  } catch (error) {
    stop();
    throw error;
  }
}

/**
 * A throwaway etcd and kube-apiserver on loopback, and with `controllers` the real Job, garbage collector and
 * PVC protection controllers. `forNode` adds all that a kubelet needs to run a CronJob. All of it goes on `stop`, on exit and on Ctrl-C.
 */
export async function startControlPlane(options = {}) {
  try {
    return await startOnFreePorts(options);
  } catch (error) {
    // Another process can take a free port before the server listens on it.
    if (!error.message.includes('address already in use')) throw error;
    return startOnFreePorts(options);
  }
}
