import { plan } from '../../../src/decide/plan';
import { checkExpectations } from '../../../src/output/expectations';
import { conclude } from '../../../src/output/findings';
import { noteLikelyMistakes } from '../../../src/output/mistakes';
import { emptyReport } from '../../../src/output/report';
import { Dump } from '../../../src/read/dump';
import { Problems } from '../../../src/util/problems';
import { NOW } from '../../harness/objects';
import { rulesOf } from '../decide/sweep';

/** The report of `run --from` with these objects, which are in the namespace `ci` unless they say otherwise. */
export async function dryRun(objects, entries, options = {}) {
  const report = emptyReport(new Problems(), true);
  const placed = objects.map((each) => ({ ...each, metadata: { namespace: 'ci', ...each.metadata } }));
  const source = new Dump(placed, {
    file: 'dump.yaml',
    scope: { namespaces: 'all', excluded: [] },
    problems: new Problems(),
    now: NOW,
    checkpoint: async () => {},
  });
  const rules = await rulesOf(entries);
  const reading = await source.read(rules);
  const plans = await reading.complete(plan(reading.snapshots, reading.selection, options));
  Object.assign(report, { rules, plans, read: objects.length, origin: source.origin, scope: source.scope });
  conclude(report);
  noteLikelyMistakes(reading, report);
  checkExpectations(reading.expectations, report);
  return report;
}
