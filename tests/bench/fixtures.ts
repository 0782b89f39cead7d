import { executorJob } from '../harness/incidents';
import { pathOf } from '../harness/kinds';
import { pod, secret, times } from '../harness/objects';
import { eventually } from '../harness/processes';

const TWO_KB = { token: Buffer.alloc(1500, 'x').toString('base64') };

export function orphans(count, first = 0) {
  const build = (index) =>
    secret(`sg-executor-job-batches-${first + index}-secrets`, {
      data: TWO_KB,
      written: '3h',
      age: `${4 + (index % 90)}h`,
    });
  return times(count, build);
}

/** About 10 kB, most of it in many small values, as in a real pod. */
export function heavyPod(name, options = {}) {
  const env = times(110, (index) => ({
    name: `SETTING_NUMBER_${index}`,
    value: `a value of about fifty characters, for pod ${name}`.slice(0, 52),
  }));
  const built = pod(name, { written: '3h', ...options });
  built.spec = { ...built.spec, containers: [{ name: 'main', image: 'busybox', env }] };
  return built;
}

/** Finished Jobs, each with its pod, Secret and PVC. They end a second apart, so each is deleted just before its data. */
export function finishedJobs(count) {
  return times(count, (index) => {
    const [age, ended] = ['6h', `${7200 + index}s`];
    const { work, token, volume, podSpec } = executorJob(index, { age, completed: ended, written: ended });
    const options = { owner: work, age, written: age, ended, spec: podSpec };
    return [work, token, volume, heavyPod(`${work.metadata.name}-x`, options)];
  });
}

/** Makes a namespace, and waits until the API server has digested it, so that this is not part of any timing. */
export async function fill(cluster, objects) {
  const namespace = await cluster.namespace(objects);
  for (const { kind, metadata } of new Map<string, any>(objects.map((each) => [each.kind, each])).values()) {
    const cached = () =>
      cluster.request('GET', `${pathOf(kind, namespace, metadata.name)}?resourceVersion=0`);
    await eventually('the watch cache', async () => (await cached()).status === 200, 300);
  }
  return namespace;
}
