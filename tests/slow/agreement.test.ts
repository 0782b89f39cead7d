import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { asAdmin } from '../e2e/runs';
import { sharedCluster } from '../harness/cluster';
import { play } from '../harness/scene';
import { sweeper } from '../harness/sweeper';
import { asSourcegraph, lostAfter, wholeClusters } from '../unit/properties/clusters';

const cluster = sharedCluster();

test('on generated namespaces, the dry run, --from, scan, explain and a run that reads again for each delete agree', async () => {
  const samples = fc
    .sample(wholeClusters, { seed: 699, numRuns: 25 })
    .map(({ objects }) => asSourcegraph(objects));
  const namespaces = [];
  // Objects of different namespaces must not share a UID.
  const lists = samples.map((objects, index) =>
    JSON.parse(JSON.stringify(objects).replace(/"uid":"../g, `"uid":"${10 + index}`)),
  );
  for (const objects of lists) namespaces.push(await cluster.namespace(objects));
  const items = lists.flatMap((objects, index) =>
    objects.map((each) => ({ ...each, metadata: { ...each.metadata, namespace: namespaces[index] } })),
  );
  const flags = `--references all -n ${namespaces} -o json`;
  const actionsOf = ({ objects }) => Object.fromEntries(objects.map(({ uid, action }) => [uid, action]));
  const deletesOf = ({ objects }) =>
    objects.filter(({ action }) => action === 'delete').map(({ uid }) => uid);

  const { report: dry } = await asAdmin(`run --dry-run ${flags}`);
  expect(deletesOf(dry).length).toBeGreaterThan(10);
  const { report: file } = await sweeper(`run --from ${cluster.file({ kind: 'List', items })} ${flags}`);
  expect(actionsOf(file)).toEqual(actionsOf(dry));

  const { report: ofPreset } = await asAdmin(`run --dry-run -n ${namespaces} -o json`);
  const scanned = JSON.parse((await asAdmin(`scan -n ${namespaces} --output=json`)).stdout);
  expect(scanned.presets.find(({ name }) => name === 'sourcegraph').delete).toBe(deletesOf(ofPreset).length);

  const lost = lostAfter(deletesOf(dry), items);
  for (const subject of ['secret/shared', 'secret/sg-executor-job-batches-1-token', 'pod/pod-0']) {
    const { objects } = (await asAdmin(`explain ${subject} ${flags}`)).report;
    expect(objects.map(({ action, note }) => action === 'delete' || note !== undefined)).toEqual(
      objects.map(({ uid }) => lost.has(uid)),
    );
  }

  const { report: real } = await play({
    args: `--references all -n ${namespaces} --concurrency 1`,
    faults: ({ skip }) => [{ match: /^DELETE/, first: () => skip(15) }],
  });
  expect([actionsOf(real), real.summary.results.done]).toEqual([actionsOf(dry), deletesOf(dry).length]);
});
