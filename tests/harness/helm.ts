import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { uniqueName } from './cluster';
import { pathOf } from './kinds';
import { ROOT } from './paths';
import { eventually, start } from './processes';
import { isolatedEnv, sweeper } from './sweeper';
import { findTool } from './tools';

export const CHART = join(ROOT, 'chart');

/** As Kubernetes reads YAML, to which an unquoted `no` is false. */
export function parseManifests(text) {
  return parseAllDocuments(text, { version: '1.1' })
    .map((document) => document.toJS())
    .filter(Boolean);
}

export const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);

/** The pod template of the CronJob among these objects. */
export const podOf = (objects) => ofKind(objects, 'CronJob')[0].spec.jobTemplate.spec.template;

/** Real Helm, which sees no cluster and no configuration but the test's. */
export function helmOn(cluster) {
  const home = join(cluster.address.folder, uniqueName('helm'));
  const env = isolatedEnv({
    HOME: home,
    KUBECONFIG: cluster.kubeconfig(),
    HELM_CACHE_HOME: join(home, 'cache'),
    HELM_CONFIG_HOME: join(home, 'config'),
    HELM_DATA_HOME: join(home, 'data'),
  });
  const run = (...args) => start(findTool('helm'), args, { env }).ended;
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

/** Plays the kubelet: runs the CLI with a pod's arguments, variables, volume and account. It sweeps `target`. */
export async function runPod(cluster, namespace, { spec }, target = namespace) {
  const [{ args, env, volumeMounts }] = spec.containers;
  const [{ name, mountPath }] = volumeMounts;
  const volume = spec.volumes.find((each) => each.name === name);
  const folder = await mountConfigMap(cluster, namespace, volume.configMap.name);
  const token = await tokenOf(cluster, namespace, spec.serviceAccountName, target);
  return sweeper([...args.map((arg) => arg.replace(`${mountPath}/`, `${folder}/`)), '-o', 'json'], {
    kubeconfig: cluster.kubeconfig({ namespace, user: { token } }),
    env: await environmentOf(cluster, namespace, env),
  });
}
