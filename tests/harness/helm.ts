import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { FIXTURE_IDENTITY } from './backups';
import { uniqueName } from './cluster';
import { KINDS, pathOf } from './kinds';
import { ROOT } from './paths';
import { eventually, start } from './processes';
import { isolatedEnv, sweeper, TEST_TIMEOUTS } from './sweeper';
import { findTool } from './tools';

export const CHART = join(ROOT, 'chart');
/** A release's values, and its CronJob. */
export const releasedChart = (version) => join(ROOT, `tests/fixtures/chart-${version}`);

/** As Kubernetes reads YAML, to which an unquoted `no` is false. */
export function parseManifests(text) {
  return parseAllDocuments(text, { version: '1.1' })
    .map((document) => document.toJS())
    .filter(Boolean);
}

export const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);

/** The pod template of the CronJob among these objects. */
export const podOf = (objects) => ofKind(objects, 'CronJob')[0].spec.jobTemplate.spec.template;

/** The pod template of an installed CronJob. */
export const installedPod = async (cluster, namespace, name = 'sweeper') =>
  podOf([await cluster.get('CronJob', namespace, name)]);

const COMMANDS_WITHOUT_CLUSTER = ['template', 'lint'];

/** Real Helm, which sees no cluster and no configuration but the test's. */
export function helmOn(cluster) {
  const home = join(cluster.address.folder, uniqueName('helm'));
  const env = isolatedEnv({
    HOME: home,
    HELM_CACHE_HOME: join(home, 'cache'),
    HELM_CONFIG_HOME: join(home, 'config'),
    HELM_DATA_HOME: join(home, 'data'),
  });
  const run = (command, ...args) => {
    const access = COMMANDS_WITHOUT_CLUSTER.includes(command) ? {} : { KUBECONFIG: cluster.kubeconfig() };
    return start(findTool('helm'), [command, ...args], { env: { ...env, ...access } }).ended;
  };
  const withValues =
    (command) =>
    (values = {}, { release = 'sweeper', namespace = 'ci', chart = CHART, flags = [] } = {}) =>
      run(command, release, chart, '--namespace', namespace, '--values', cluster.file(values), ...flags);
  const outputOf = ({ code, stdout, stderr }) => {
    if (code !== 0) throw new Error(`helm exited with ${code}:\n${stderr}`);
    return stdout;
  };
  const template = withValues('template');
  return {
    run,
    template,
    /** The objects that these values give. */
    render: async (values?, options?) => parseManifests(outputOf(await template(values, options))),
    /** Installs a release, and gives its notes. */
    install: async (values, options) => outputOf(await withValues('install')(values, options)),
    upgrade: async (values, options) => outputOf(await withValues('upgrade')(values, options)),
    /** Runs `helm test`, with the kubelet's part played for its pod. */
    async test(namespace) {
      const ended = run('test', 'sweeper', '--namespace', namespace, '--timeout', '60s');
      const pod = await eventually('the test pod', () => cluster.get('Pod', namespace, 'sweeper-test'));
      const result = await runPod(cluster, namespace, pod);
      await cluster.call('PATCH', `${pathOf('Pod', namespace, 'sweeper-test')}/status`, {
        status: { phase: result.code === 0 ? 'Succeeded' : 'Failed' },
      });
      return { passed: (await ended).code === 0, pod, run: result };
    },
  };
}

/** Real kubectl, as the administrator. */
export function kubectlOn(cluster) {
  return (...args) => {
    const env = isolatedEnv({ HOME: cluster.address.folder, KUBECONFIG: cluster.kubeconfig() });
    return start(findTool('kubectl'), args, { env }).ended;
  };
}

/** An account's token, once its roles are in force in the namespace `target`. */
export async function tokenOf(cluster, namespace, account, target = namespace) {
  const path = `${pathOf('ServiceAccount', namespace, account)}/token`;
  const { token } = (await cluster.call('POST', path, { spec: {} })).status;
  const listJobs = () => cluster.request('GET', pathOf('Job', target), undefined, token);
  await eventually('the roles to take effect', async () => (await listJobs()).status === 200);
  return token;
}

/** Writes a ConfigMap's files into a new folder, and gives its path. */
export async function mountConfigMap(cluster, namespace, name) {
  const folder = join(cluster.address.folder, uniqueName('volume'));
  mkdirSync(folder);
  const { data } = await cluster.get('ConfigMap', namespace, name);
  for (const [file, content] of Object.entries<string>(data)) writeFileSync(join(folder, file), content);
  return folder;
}

async function environmentOf(cluster, namespace, variables = []) {
  const env = {};
  for (const { name, value, valueFrom } of variables) {
    const reference = valueFrom?.secretKeyRef;
    env[name] = value ?? atob((await cluster.get('Secret', namespace, reference.name)).data[reference.key]);
  }
  return env;
}

/** The folder that stands for a claim's volume. */
export function mountClaim(cluster, namespace, name) {
  const folder = join(cluster.address.folder, `claim-${namespace}-${name}`);
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** Plays the kubelet: runs the CLI with a pod's arguments, variables, volumes and account. It sweeps `target`. */
export async function runPod(cluster, namespace, { spec }, target = namespace) {
  const [{ env, volumeMounts }] = spec.containers;
  let [{ args }] = spec.containers;
  for (const { name, mountPath } of volumeMounts) {
    const { configMap, persistentVolumeClaim } = spec.volumes.find((each) => each.name === name);
    const folder = configMap
      ? await mountConfigMap(cluster, namespace, configMap.name)
      : mountClaim(cluster, namespace, persistentVolumeClaim.claimName);
    args = args.map((arg) => arg.replace(`=${mountPath}`, `=${folder}`));
  }
  args = args.map((arg) => arg.replaceAll('$$', '$'));
  const token = await tokenOf(cluster, namespace, spec.serviceAccountName, target);
  return sweeper([...args, '-o', 'json'], {
    kubeconfig: cluster.kubeconfig({ namespace, user: { token } }),
    env: await environmentOf(cluster, namespace, env),
    timeouts: TEST_TIMEOUTS,
  });
}

/** The public key of the identity in tests/fixtures/backup-v1. */
export const BACKUP_KEY = /age1\w+/.exec(readFileSync(FIXTURE_IDENTITY, 'utf8'))[0];

/** The custom kinds of every test cluster, as `rbac.searchKinds` takes them. */
export const SEARCH_KINDS = Object.values(KINDS)
  .filter(({ custom }) => custom)
  .map(({ plural, apiVersion }) => `${plural}.${apiVersion.split('/')[0]}`);

/** The options of a namespace that enforces the Pod Security Standard `restricted`. */
export const RESTRICTED = { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } };
