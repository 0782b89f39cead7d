import { expect, test } from '@jest/globals';
import { sharedCluster } from '../harness/cluster';
import { object, secret, times } from '../harness/objects';
import { sweeper } from '../harness/sweeper';

const cluster = sharedCluster();
const env = { NODE_OPTIONS: '--max-old-space-size=40' };
const TOO_LARGE = [expect.stringMatching(/too large for 40 MiB .* raise Node's heap limit/)];

test('a few very large objects stop the run with the fix before the heap is full', async () => {
  const config = cluster.file({
    version: 1,
    rules: [{ kinds: ['configmaps'], prefix: 'job-', when: 'size(object.data) > 0' }],
  });
  const objects = times(50, (id) => ({
    ...object('ConfigMap', `job-${id}`),
    data: { text: `${id}`.padEnd(950_000, 'x') },
  }));
  const namespace = await cluster.namespace();
  // etcd takes 2 MiB in one request.
  for (const each of objects) await cluster.store([each], namespace);
  const kubeconfig = cluster.kubeconfig({ namespace });
  const { code, report } = await sweeper(`run --config ${config} -o json`, { kubeconfig, env });
  await cluster.call('DELETE', `/api/v1/namespaces/${namespace}/configmaps`);
  expect(report.errors).toEqual(TOO_LARGE);
  expect([code, report.objects]).toEqual([1, []]);
});

test.each([
  {
    cause: 'text',
    items: () => times(45, (id) => secret(`job-${id}`, { annotations: { a: 'x'.repeat(1e6) } })),
  },
  {
    cause: 'values',
    items: () => times(400, (id) => ({ ...secret(`job-${id}`), spec: Array(2500).fill({}) })),
  },
])('a file whose $cause would fill the heap stops the run with the fix', async ({ items }) => {
  const file = cluster.file(JSON.stringify({ kind: 'List', items: items() }));
  const { code, report } = await sweeper(`run --from ${file} --prefix job- -o json`, { env });
  expect({ code, errors: report.errors }).toEqual({ code: 1, errors: TOO_LARGE });
});
