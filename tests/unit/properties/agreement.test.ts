import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { deletesAbove } from '../../../src/decide/links';
import { plan } from '../../../src/decide/plan';
import { Dump } from '../../../src/read/dump';
import { ownersOf } from '../../../src/read/facts';
import { scan } from '../../../src/scan/scan';
import { Problems } from '../../../src/util/problems';
import { labelOf } from '../../../src/util/text';
import { NOW } from '../../harness/objects';
import { checkAfter, textOf } from '../act/check';
import { byLabel, sweep } from '../decide/sweep';
import { asSourcegraph, lostAfter, wholeClusters } from './clusters';

fc.configureGlobal({ seed: 699, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) });

const dumpOf = (objects) =>
  new Dump(
    objects.map((each) => ({ ...each, metadata: { ...each.metadata, namespace: 'ci' } })),
    {
      file: 'dump',
      now: NOW,
      problems: new Problems(),
      scope: { namespaces: 'all', excluded: [] },
      checkpoint: async () => {},
    },
  );
async function decisionsFrom(objects, rules) {
  const { snapshots, selection, complete } = await dumpOf(objects).read(rules);
  return (await complete(plan(snapshots, selection))).flatMap(({ decisions }) => decisions);
}
const actionsOf = (decisions) => byLabel(decisions, ({ action }) => action);
const deletedUids = (steps) =>
  steps.filter(({ action }) => action === 'delete').map(({ object }) => object.uid);

/** Holds a property, which returns how many cases of interest it has met. So many must be met in all. */
async function always(least, property, ...more) {
  let met = 0;
  const counting = async (...values) => void (met += await property(...values));
  await fc.assert((fc.asyncProperty as any)(wholeClusters, ...more, counting));
  expect(met).toBeGreaterThan(least);
}

test('--from plans what the dry run plans', () =>
  always(40, async (cluster) => {
    const { rules, decisions, steps } = await sweep(cluster);
    expect(actionsOf(await decisionsFrom(cluster.objects, rules))).toEqual(actionsOf(decisions));
    return steps.length;
  }));

test('explain says of just those objects that they are deleted with an owner which the garbage collector deletes', () =>
  always(5, async (cluster) => {
    const { plan: made, steps, complete } = await sweep(cluster);
    const deleted = deletedUids(steps);
    const lost = lostAfter(deleted, cluster.objects);
    for (const { metadata } of cluster.objects.filter((each) => !deleted.includes(each.metadata.uid))) {
      const above = await complete(deletesAbove({ uid: metadata.uid, owners: ownersOf(metadata) }, made));
      expect([metadata.name, above.length > 0]).toEqual([metadata.name, lost.has(metadata.uid)]);
    }
    return lost.size - deleted.length;
  }));

test('scan counts what a preset plans, and a file says so where it keeps what a run would delete', () =>
  always(40, async (cluster) => {
    const objects = asSourcegraph(cluster.objects);
    const live = await sweep({ objects, rules: [{ preset: 'sourcegraph' }] });
    const decisions = await decisionsFrom(objects, live.rules);
    const { presets } = await scan(dumpOf(objects), { concurrency: 1 }, new Problems());
    const deleted = deletedUids(decisions);
    expect(presets.find(({ name }) => name === 'sourcegraph')?.delete ?? 0).toBe(deleted.length);
    if (!decisions.some(({ keptByOptionalRead }) => keptByOptionalRead))
      expect(deleted.toSorted()).toEqual(deletedUids(live.steps).sort());
    return deleted.length;
  }));

test('if only the run changes the namespace, the check allows each step, whenever the namespace is read again', () =>
  always(
    40,
    async (cluster, oneByOne) => {
      const { steps: planned } = await sweep(cluster);
      for (let count = 0; count < planned.length; count++) {
        const deleted = deletedUids(planned.slice(0, count));
        const later = cluster.objects.filter(({ metadata }) => !deleted.includes(metadata.uid));
        const { steps, check } = await checkAfter(cluster, later, { oneByOne });
        for (const [index, step] of steps.entries()) {
          const cancelled = index < count ? undefined : await check.cancellationOf(step);
          expect(`${labelOf(step.object)}: ${textOf(cancelled)}`).toBe(`${labelOf(step.object)}: allowed`);
          check.record(step, { result: 'done' });
        }
      }
      return planned.length;
    },
    fc.boolean(),
  ));

test.each([undefined, 2])(
  'with the cap %s, no plan deletes through its owners what is protected, in use or in grace',
  (maxDeletes) =>
    always(40, async (cluster) => {
      const { decisions, steps } = await sweep({ ...cluster, maxDeletes });
      const lost = lostAfter(deletedUids(steps), cluster.objects);
      const mustStay = ({ action, reasons }) =>
        action === 'mark' ||
        reasons.some(({ code }) => ['protected', 'active-pod', 'unfinished', 'in-grace'].includes(code));
      const kept = decisions.filter(mustStay);
      expect(kept.filter(({ object }) => lost.has(object.uid)).map(({ object }) => labelOf(object))).toEqual(
        [],
      );
      // Any other kept object says that it is deleted with its owner.
      const keeps = decisions.filter(({ action }) => action === 'keep');
      expect(byLabel(keeps, ({ isDeletedWithOwner }) => isDeletedWithOwner === true)).toEqual(
        byLabel(keeps, ({ object }) => lost.has(object.uid)),
      );
      return kept.length;
    }),
);
