import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { labelOf } from '../../../src/util/text';
import { checkAfter } from '../act/check';
import { sweep } from '../decide/sweep';
import { clusters } from './clusters';

fc.configureGlobal({ seed: 699, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) });

/** A second rule, which reads owners, takes over the Jobs that have come to have pods. */
const rulesFor = (rule) => [
  { prefix: 'ci-', ...rule, when: `size(pods) == 0 && ${rule.when}`, allowOwners: 'Widget' },
  { prefix: 'ci-', ...rule },
];

test('the check before a write never allows what a fresh plan on the same snapshot would keep', async () => {
  const counts = { allowed: 0, cancelled: 0 };
  await fc.assert(
    fc.asyncProperty(clusters, clusters, fc.infiniteStream(fc.nat(3)), async (first, second, dice) => {
      // Some objects are added, and some are replaced by another state of themselves.
      // What only the search reads stays as it is, since the search is not repeated.
      const mayChange = ({ kind }) => kind !== 'Widget' || first.rule.kinds.includes('widgets');
      const changes = second.objects.filter((each) => dice.next().value === 0 && mayChange(each));
      const later = [
        ...new Map([...first.objects, ...changes].map((each) => [each.metadata.uid, each])).values(),
      ];
      const rules = rulesFor(first.rule);
      const { steps, check } = await checkAfter({ objects: first.objects, rules }, later);
      const fresh = (await sweep({ objects: later, rules })).steps.map(({ object }) => labelOf(object));
      for (const step of steps) {
        const cancelled = await check.cancellationOf(step);
        check.record(step, cancelled ?? { result: 'done' });
        counts[cancelled ? 'cancelled' : 'allowed']++;
        if (!cancelled) expect(fresh).toContain(labelOf(step.object));
      }
    }),
  );
  expect(Math.min(counts.allowed, counts.cancelled)).toBeGreaterThan(50);
});
