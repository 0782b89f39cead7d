import { closeSync, openSync, readFileSync } from 'node:fs';
import { pathOf } from '../harness/kinds';
import { BIN } from '../harness/paths';
import { mustRun, start } from '../harness/processes';
import { isolatedEnv } from '../harness/sweeper';
import { findTool, onPath } from '../harness/tools';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

async function secondsFor(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** The built CLI as a whole process, with no flags for Node, and its output going to files. */
export async function measureSweeper(cluster, args, kubeconfig = cluster.kubeconfig()) {
  const time = onPath('time') ?? onPath('gtime');
  if (!time) throw new Error('GNU time is needed to measure memory: install the package `time`.');
  const [peak, out, log] = [cluster.file(''), cluster.file(''), cluster.file('')];
  const files = [openSync(out, 'w'), openSync(log, 'w')];
  const options = { env: isolatedEnv({ KUBECONFIG: kubeconfig }), stdio: ['ignore', ...files] };
  let code;
  const seconds = await secondsFor(async () => {
    ({ code } = await start(time, ['-f', '%M', '-o', peak, BIN, 'run', ...args.split(' ')], options).ended);
  });
  files.forEach((file) => closeSync(file));
  if (code !== 0) throw new Error(`sweeper exited with ${code}: ${readFileSync(log, 'utf8').slice(-1000)}`);
  return { seconds, mib: Number(readFileSync(peak, 'utf8')) / 1024, stdout: readFileSync(out, 'utf8') };
}

/** The three ways to empty a namespace of its Secrets. Each gives its seconds. */
export const CONTENDERS = {
  sweeper: async (cluster, namespace) => (await measureSweeper(cluster, `-n ${namespace}`)).seconds,

  deletecollection: (cluster, namespace) =>
    secondsFor(() => cluster.call('DELETE', pathOf('Secret', namespace))),

  kubectl: (cluster, namespace, count) => {
    const env = isolatedEnv({
      KUBECONFIG: cluster.kubeconfig({ namespace }),
      HOME: cluster.address.folder,
      KUBECTL: findTool('kubectl'),
    });
    const pipeline = `"$KUBECTL" get secrets -o name | xargs -P 16 -n ${Math.ceil(count / 16)} "$KUBECTL" delete --wait=false`;
    return secondsFor(() => mustRun('sh', ['-c', pipeline], { env }));
  },
};
