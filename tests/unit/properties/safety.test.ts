import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { SWEEP_CODES } from '../../../src/model/decision';
import { labelOf as labelOfItem } from '../../../src/util/text';
import { labelOf, object, pod } from '../../harness/objects';
import { byLabel, sweep } from '../decide/sweep';
import { ACTIVE, clusters, podOptions, WIDGETS } from './clusters';

fc.configureGlobal({ seed: 699, numRuns: Number(process.env.PROPERTY_RUNS ?? 150) });

const deletesOf = async (cluster) => (await sweep(cluster)).steps.map(({ object }) => labelOfItem(object));
const ownersOf = ({ metadata }) =>
  (metadata.ownerReferences ?? []).map(({ kind, name }) => `${kind}/${name}`);
const mountsOf = (spec) =>
  spec.volumes.map(({ secret, persistentVolumeClaim }) =>
    secret ? `Secret/${secret.secretName}` : `PersistentVolumeClaim/${persistentVolumeClaim.claimName}`,
  );

/** The garbage collector: an object goes when its last owner does. It sees all, but the guards only what a run lists. */
function lostWith(deleted, { objects, rule }) {
  const listed = objects.filter(({ kind }) => kind !== 'Widget' || rule.kinds.includes('widgets'));
  const present = objects.map(labelOf);
  const lost = new Set(deleted);
  for (const label of lost) {
    for (const child of listed.filter((each) => ownersOf(each).includes(label))) {
      if (ownersOf(child).every((owner) => lost.has(owner) || !present.includes(owner)))
        lost.add(labelOf(child));
    }
  }
  return lost;
}

test('the generated clusters give every reason to delete, and the main ones to keep', async () => {
  const runs = await Promise.all(fc.sample(clusters).map(sweep));
  const codes = new Set(
    runs.flatMap(({ decisions }) => decisions.flatMap(({ reasons }) => reasons.map(({ code }) => code))),
  );
  const keeps = [
    'active-pod',
    'group-active',
    'in-use',
    'job-kept',
    'owner-alive',
    'owns-kept',
    'holds-data',
  ];
  expect([...codes]).toEqual(
    expect.arrayContaining([...SWEEP_CODES.filter((code) => code !== 'abandoned'), ...keeps]),
  );
  expect(runs.filter(({ steps }) => steps.length > 0).length).toBeGreaterThan(runs.length / 2);
});

test('nothing protected, and nothing that an active pod needs, is lost directly or by cascade, however early the run stops', () =>
  fc.assert(
    fc.asyncProperty(clusters, async (cluster) => {
      const deletes = await deletesOf(cluster);
      for (let count = 1; count <= deletes.length; count++) {
        const deleted = deletes.slice(0, count);
        const lost = lostWith(deleted, cluster);
        const isGivenUp = (each) =>
          cluster.rule.neverStarted &&
          each.status.phase === 'Pending' &&
          !each.status.initContainerStatuses &&
          ownersOf(each).length > 0 &&
          ownersOf(each).every((owner) => owner.startsWith('Job/') && deleted.includes(owner));
        const active = cluster.objects.filter(
          (each) =>
            each.kind === 'Pod' && !['Succeeded', 'Failed'].includes(each.status.phase) && !isGivenUp(each),
        );
        const needed = [
          ...active.flatMap((each) => [labelOf(each), ...mountsOf(each.spec)]),
          ...cluster.objects.filter(({ metadata }) => metadata.labels?.['sweeper/keep']).map(labelOf),
        ];
        expect(needed.filter((label) => lost.has(label))).toEqual([]);
      }
    }),
  ));

test('no Job or CronJob that stays loses what its template mounts', () =>
  fc.assert(
    fc.asyncProperty(clusters, async (cluster) => {
      const lost = lostWith(await deletesOf(cluster), cluster);
      const needed = cluster.objects
        .filter((each) => each.kind.endsWith('Job') && !lost.has(labelOf(each)))
        .flatMap(({ spec }) => mountsOf((spec.jobTemplate?.spec ?? spec).template.spec));
      expect(needed.filter((label) => lost.has(label))).toEqual([]);
    }),
  ));

test.each([
  {
    name: 'an active pod',
    changes: podOptions(ACTIVE),
    change: (cluster, options) => ({ objects: [...cluster.objects, pod('new', options)] }),
  },
  {
    name: 'a live owner',
    changes: fc.nat(),
    change: ({ objects }, index) => {
      const owner = object('Cactus', 'new');
      const reference = {
        apiVersion: owner.apiVersion,
        kind: 'Cactus',
        name: 'new',
        uid: owner.metadata.uid,
      };
      const adopt = ({ metadata, ...rest }) => ({
        ...rest,
        metadata: { ...metadata, ownerReferences: [...(metadata.ownerReferences ?? []), reference] },
      });
      return {
        objects: [owner, ...objects.map((each, at) => (at === index % objects.length ? adopt(each) : each))],
      };
    },
  },
  {
    name: 'a longer minAge',
    changes: fc.constantFrom('85m', '3h', '1d'),
    change: ({ rule }, minAge) => ({ rule: { ...rule, minAge } }),
  },
  {
    name: 'a failed read',
    changes: fc.subarray(WIDGETS, { minLength: 1 }),
    change: (_, unreadable) => ({ unreadable }),
  },
])('$name never adds a delete, and sometimes prevents one', async ({ changes, change }) => {
  const prevented = [];
  await fc.assert(
    fc.asyncProperty(clusters, changes as fc.Arbitrary<any>, async (cluster, value) => {
      const before = await deletesOf(cluster);
      const after = await deletesOf({ ...cluster, ...change(cluster, value) });
      expect(after.filter((label) => !before.includes(label))).toEqual([]);
      prevented.push(...before.filter((label) => !after.includes(label)));
    }),
  );
  expect(prevented).not.toEqual([]);
});

test('the order of the input changes neither a decision nor the order of the deletes', () => {
  const shuffled = clusters.chain((cluster) =>
    fc.tuple(
      fc.constant(cluster),
      fc.shuffledSubarray(cluster.objects, { minLength: cluster.objects.length }),
    ),
  );
  const resultOf = async (cluster) => {
    const { decisions, steps, asked } = await sweep({ ...cluster, maxDeletes: 3 });
    return {
      asked,
      reasons: byLabel(decisions, ({ reasons }) => reasons),
      order: steps.map(({ object }) => object.uid),
    };
  };
  return fc.assert(
    fc.asyncProperty(shuffled, async ([cluster, objects]) => {
      expect(await resultOf({ ...cluster, objects })).toEqual(await resultOf(cluster));
    }),
  );
});
