import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeconfigError } from '../errors';
import { type MergedKubeconfig, mergeKubeconfigs } from './kubeconfig-files';
import type { ClusterEntry, UserEntry } from './kubeconfig-schema';
import { problemOfUser } from './user-checks';

/** The flags that choose a cluster, as in kubectl. */
export interface TargetOptions {
  kubeconfig?: string;
  context?: string;
  as?: string;
}

/** A cluster, and the user to connect as. */
export interface Target {
  context: string;
  /** It has no trailing slash and no credentials, so it can be shown. */
  server: string;
  namespace: string;
  cluster: ClusterEntry;
  user: UserEntry;
}

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

function podNamespace(env: NodeJS.ProcessEnv, folder: string): string {
  if (env.POD_NAMESPACE) return env.POD_NAMESPACE;
  const file = join(folder, 'namespace');
  return (existsSync(file) && readFileSync(file, 'utf8').trim()) || 'default';
}

function inPod(env: NodeJS.ProcessEnv, folder: string): Target | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = join(folder, 'token');
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  return {
    context: 'in-cluster',
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    namespace: podNamespace(env, folder),
    cluster: { 'certificate-authority': join(folder, 'ca.crt') },
    user: { tokenFile },
  };
}

function serverOf({ server: address = '' }: ClusterEntry, clusterName = ''): string {
  const url = URL.parse(address.includes('://') ? address : `https://${address}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new KubeconfigError(
      `the cluster "${clusterName}" has no valid server URL: correct it in the kubeconfig`,
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function fromContext(config: MergedKubeconfig, name: string, defaultNamespace: string): Target {
  const context = config.contexts.get(name);
  if (!context) {
    const known = [...config.contexts.keys()].slice(0, 10).join(', ') || 'none';
    throw new KubeconfigError(
      `the kubeconfig has no context "${name}": give --context one that it has (${known})`,
    );
  }
  const undefinedEntry = (what: string, entry = ''): KubeconfigError =>
    new KubeconfigError(`the context "${name}" names the ${what} "${entry}": add it to the kubeconfig`);
  const cluster = config.clusters.get(context.cluster ?? '');
  if (!cluster) throw undefinedEntry('cluster', context.cluster);
  const user = context.user ? config.users.get(context.user) : {};
  if (!user) throw undefinedEntry('user', context.user);
  const server = serverOf(cluster, context.cluster);
  const proxy = cluster['proxy-url'];
  if (proxy && !(/^(https?|socks\w*):\/\//i.test(proxy) && URL.canParse(proxy))) {
    throw new KubeconfigError(
      `the context "${name}" has no valid proxy-url: give a URL that starts with http://, https:// or socks5://`,
    );
  }
  return { context: name, server, namespace: context.namespace ?? defaultNamespace, cluster, user };
}

function kubeconfigPaths(options: TargetOptions, env: NodeJS.ProcessEnv): string[] {
  if (options.kubeconfig !== undefined) return [options.kubeconfig];
  const listed = (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  return listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
}

function chooseTarget(options: TargetOptions, paths: string[], pod: Target | undefined): Target {
  const isNamed = options.kubeconfig !== undefined;
  const config = mergeKubeconfigs(isNamed ? paths : paths.filter(existsSync));
  const context = options.context ?? config.currentContext;
  if (context) return fromContext(config, context, pod?.namespace ?? 'default');
  // If a kubeconfig has contexts and none is chosen, the pod's own cluster may be the wrong one.
  if (config.contexts.size > 0)
    throw new KubeconfigError(
      'the kubeconfig has no current context: give --context, or run kubectl config use-context',
    );
  if (pod && !isNamed) return pod;
  throw new KubeconfigError(
    `no kubeconfig with a cluster at ${paths.join(', ')}: give --kubeconfig, or set KUBECONFIG`,
  );
}

/** Finds the cluster as kubectl does, except that there is no default address. */
export function findTarget(
  options: TargetOptions,
  env: NodeJS.ProcessEnv,
  serviceAccountFolder: string = SERVICE_ACCOUNT_FOLDER,
): Target {
  const target = chooseTarget(options, kubeconfigPaths(options, env), inPod(env, serviceAccountFolder));
  const user = { ...target.user, as: options.as ?? target.user.as };
  const problem = problemOfUser(user);
  if (problem) throw new KubeconfigError(`the user of the context "${target.context}" ${problem}`);
  return { ...target, user };
}
