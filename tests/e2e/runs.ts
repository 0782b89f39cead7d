import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { parseAllDocuments } from 'yaml';
import { sharedCluster, uniqueName } from '../harness/cluster';
import { startFaultProxy } from '../harness/fault-proxy';
import { job } from '../harness/objects';
import { listen } from '../harness/processes';
import { sweeper, TEST_TIMEOUTS } from '../harness/sweeper';

const cluster = sharedCluster();

/** Runs any command through a proxy, in namespaces that the test has made. Unlike `play`, it may fetch a Secret. */
export async function sweeperBehindProxy(args, faults = []) {
  const proxy = await startFaultProxy(cluster, faults);
  const kubeconfig = cluster.kubeconfig({ cluster: { server: proxy.url } });
  const result = await sweeper(args, { kubeconfig, timeouts: TEST_TIMEOUTS }).finally(() => proxy.close());
  if (proxy.unmet().length > 0)
    throw new Error(`No request met ${proxy.unmet().join(', ')}:\n${result.stderr}`);
  return { ...result, proxy };
}

const WORKLOADS = 'cronjobs.batch,deployments.apps,statefulsets.apps,daemonsets.apps,replicasets.apps';
/** What an account must be able to list under `references: all`. */
export const UNDER_ALL = `pods,jobs.batch,secrets,persistentvolumeclaims,serviceaccounts,ingresses.networking.k8s.io,${WORKLOADS}`;

export const asAdmin = (args) => sweeper(args, { kubeconfig: cluster.kubeconfig() });
export const rulesFile = (rules, keys = {}) => cluster.file({ version: 1, ...keys, rules });
export const rowOf = ({ objects }, name) => objects.find((each) => each.name === name);
export const reasonOf = (report, name) => rowOf(report, name).reasons[0].message;

/** A Job with the selector that the server requires before it accepts a patch. */
export function patchableJob(name, options) {
  const { spec, ...rest } = job(name, options);
  const labels = { 'job-name': name };
  const template = { ...spec.template, metadata: { labels } };
  return { ...rest, spec: { manualSelector: true, selector: { matchLabels: labels }, template } };
}

/** Gives a new user the roles in this YAML, with each Role in `namespace`, and gives the user's name. */
export async function userWithRoles(yaml, namespace?) {
  const user = uniqueName('user');
  for (const role of parseAllDocuments(yaml).map((document) => document.toJS())) {
    const metadata = { name: uniqueName('role'), namespace: role.kind === 'Role' ? namespace : undefined };
    await cluster.bind({ ...role, metadata }, user);
  }
  return user;
}

/** A promise that resolves at the given number of calls to `count`, to order requests without a clock. */
export function countdown(calls = 1) {
  let resolve;
  const reached = new Promise((given) => (resolve = given));
  return { reached, count: () => void (--calls === 0 && resolve()) };
}

/** Accepts every post, and keeps its JSON. */
export async function startWebhook() {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push(await json(request));
    response.end();
  });
  return { posts, url: `http://127.0.0.1:${await listen(server)}/`, close: () => void server.close() };
}
