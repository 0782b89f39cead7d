import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { isActivePod } from '../../../src/model/snapshot';
import { labelOf as labelOfFacts } from '../../../src/util/text';
import { ago, labelOf, object } from '../../harness/objects';
import { sweep } from '../decide/sweep';
import { clusters } from './clusters';

fc.configureGlobal({ seed: 699, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) });

/** Enough values to give one to each object of a cluster. */
const forEachObject = (...values) => fc.array(fc.constantFrom(...values), { minLength: 20, maxLength: 20 });
const withKeys = (cluster, keys) => ({ ...cluster, rule: { ...cluster.rule, ...keys } });
const withMetadata = (cluster, metadataAt) => ({
  ...cluster,
  objects: cluster.objects.map((each, index) => ({
    ...each,
    metadata: { ...each.metadata, ...metadataAt(index) },
  })),
});
const labelsOf = (steps, wanted) =>
  steps.filter(({ action }) => action === wanted).map(({ object }) => labelOfFacts(object));
const deletesOf = async (cluster) => labelsOf((await sweep(cluster)).steps, 'delete');
const holds = (...parts) => fc.assert((fc.asyncProperty as any)(...parts));

/** Clusters in which some objects are marked, and some orphan their dependents. */
const marked = fc
  .tuple(
    clusters,
    forEachObject(undefined, '1m', '70m', '70m', '70m', '4d', '-1h'),
    forEachObject(undefined, undefined, undefined, ['orphan']),
  )
  .map(([cluster, ages, finalizers]) =>
    withMetadata(cluster, (index) => ({
      annotations: ages[index] && { 'sweeper/marked': ago(ages[index]) },
      finalizers: finalizers[index],
    })),
  );

/** What the garbage collector leaves of the kinds that the rule reads: an object goes when its last owner does. */
function lostWith(deleted, { objects, rule }) {
  const listed = objects.filter(({ kind }) => kind !== 'Widget' || rule.kinds.includes('widgets'));
  const lost = new Set<any>(objects.filter((each) => deleted.includes(labelOf(each))));
  const ownersOf = ({ metadata: { ownerReferences = [] } }) =>
    objects.filter(({ metadata }) => ownerReferences.some(({ uid }) => uid === metadata.uid));
  const cascades = (owner) => lost.has(owner) && !owner.metadata.finalizers;
  for (const owner of lost)
    for (const each of listed)
      if (ownersOf(each).includes(owner) && ownersOf(each).every(cascades)) lost.add(each);
  return [...lost];
}

test('without deleteAbandoned, an active pod is lost only if it never started and neverStarted is set', () =>
  holds(clusters, async (cluster) => {
    const keys = { prefix: ['ci-', 'pod-'], kinds: [...cluster.rule.kinds, 'pods'], abandoned: 'true' };
    const { steps, plan } = await sweep(withKeys(cluster, keys));
    const deleted = labelsOf(steps, 'delete');
    const lost = lostWith(deleted, cluster).map(labelOf);
    for (const each of plan.snapshot.objects.filter(isActivePod)) {
      const mayGoAlong = cluster.rule.neverStarted && each.pod.phase === 'Pending' && !each.pod.started;
      expect(mayGoAlong ? deleted : lost).not.toContain(labelOfFacts(each));
    }
  }));

test.each([{ keepLast: 1 }, { grace: '1h' }])('%j never adds a delete', (keys) =>
  holds(marked, async (cluster) => {
    expect(await deletesOf(cluster)).toEqual(
      expect.arrayContaining(await deletesOf(withKeys(cluster, keys))),
    );
  }),
);

test('under grace, what the rule would delete is lost only with a valid mark that is old enough', async () => {
  let checked = 0;
  await holds(marked, async (cluster) => {
    const dead = await deletesOf(cluster);
    const lost = lostWith(await deletesOf(withKeys(cluster, { grace: '1h' })), cluster);
    for (const each of lost.filter((one) => dead.includes(labelOf(one)))) {
      expect([labelOf(each), each.metadata.annotations]).toEqual([
        labelOf(each),
        { 'sweeper/marked': ago('70m') },
      ]);
      checked++;
    }
  });
  expect(checked).toBeGreaterThan(5);
});

test('whatever is lost is deleted, or listed as taken along', () =>
  holds(marked, async (cluster) => {
    const { steps } = await sweep(cluster);
    const listed = steps.flatMap(({ object, takesAlong = [] }) => [object, ...takesAlong]).map(labelOfFacts);
    expect(listed).toEqual(expect.arrayContaining(lostWith(labelsOf(steps, 'delete'), cluster).map(labelOf)));
  }));

test('a reviewed plan never adds a step, and allows all of itself on an unchanged cluster', () =>
  holds(
    marked,
    forEachObject(true, true, false),
    fc.constantFrom(undefined, '1h'),
    async (plain, isReviewed, grace) => {
      const cluster = withKeys(plain, { grace });
      const { steps } = await sweep(cluster);
      const textsOf = (list) => list.map(({ action, object }) => `${action} ${labelOfFacts(object)}`);
      const within = async (list) => {
        const entries = list.map(({ object, action, takesAlong }) => [
          object.uid,
          { action, takesAlong: takesAlong?.map(({ uid }) => uid) },
        ]);
        return textsOf((await sweep({ ...cluster, only: new Map(entries) })).steps);
      };
      const reviewed = steps.filter(({ action }, index) => isReviewed[index] || action === 'unmark');
      expect(textsOf(reviewed)).toEqual(expect.arrayContaining(await within(reviewed)));
      expect(await within(steps)).toEqual(textsOf(steps));
    },
  ));

test('a custom resource that names an object never adds a delete, and the object is not lost', () =>
  holds(
    clusters,
    fc.constantFrom('ci-1-token', 'ci-2-token', 'ci-loose', 'shared', 'ci-1-data', 'cache'),
    async (cluster, name) => {
      const deleted = await deletesOf({
        ...cluster,
        objects: [...cluster.objects, object('Gateway', 'shop', { spec: { name } })],
      });
      expect(await deletesOf(cluster)).toEqual(expect.arrayContaining(deleted));
      expect(lostWith(deleted, cluster).map(({ metadata }) => metadata.name)).not.toContain(name);
    },
  ));
