import { appendFileSync } from 'node:fs';
import { sharedCluster } from './cluster';
import { type Fault, startFaultProxy } from './fault-proxy';
import { SECRET_BASE64 } from './objects';
import { startSweeper, TEST_TIMEOUTS } from './sweeper';

interface Scene {
  objects?: any[];
  /** After `sweeper run`. `$NS` is the scene's namespace. */
  args?: string;
  /** A function is given the namespace, the running process, and a way to move that process's clock on. */
  faults?: Fault[] | ((scene: { namespace: string; process: () => any; skip: (seconds) => void }) => Fault[]);
  /** Runs as a user who has only these permissions in the namespace. */
  role?: Record<string, string>;
  env?: Record<string, string>;
  /** `{}` gives the timeouts that users have. */
  timeouts?: Record<string, number>;
  cluster?: ReturnType<typeof sharedCluster>;
}

/** Runs the built CLI once over a new namespace with these objects, through a proxy that records and injects faults. */
export async function play({
  objects = [],
  args = '--prefix job-',
  faults = [],
  role,
  env,
  timeouts = TEST_TIMEOUTS,
  cluster = sharedCluster(),
}: Scene) {
  const namespace = await cluster.namespace(objects);
  if (role) await cluster.grant(namespace, role);
  const clockFile = typeof faults === 'function' ? cluster.file('') : undefined;
  const skip = (seconds) => appendFileSync(clockFile, '.'.repeat(seconds));
  const proxy = await startFaultProxy(
    cluster,
    typeof faults === 'function' ? faults({ namespace, process: () => running.child, skip }) : faults,
  );
  const user = { token: cluster.address.tokens[role ? 'limited' : 'admin'] };
  const kubeconfig = cluster.kubeconfig({ namespace, user, cluster: { server: proxy.url } });
  const running = startSweeper(`run ${args.replaceAll('$NS', namespace)} -o json`, {
    kubeconfig,
    env,
    clockFile,
    timeouts,
  });
  const result = await running.ended.finally(() => proxy.close());
  if (proxy.unmet().length > 0)
    throw new Error(`No request met ${proxy.unmet().join(', ')}:\n${result.stderr}`);
  if (proxy.traffic.some(({ answer }) => answer.includes(SECRET_BASE64)))
    throw new Error("A Secret's data was downloaded");
  return { ...result, namespace, proxy, deleted: await cluster.deletedOf(objects, namespace) };
}

/** The names in a proxy's DELETE requests, in their order. */
export function deleteOrder(proxy) {
  return proxy.requests(/^DELETE/).map((request) => request.split('/').pop());
}
