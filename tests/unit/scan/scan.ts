import { Dump } from '../../../src/read/dump';
import { scan } from '../../../src/scan/scan';
import { Problems } from '../../../src/util/problems';
import { KINDS } from '../../harness/kinds';
import { NOW } from '../../harness/objects';

/** A scan of a file with these objects, which are in the namespace `ci` unless they say otherwise. */
export function scanOf(objects, { problems = new Problems(), ...options }: any = {}) {
  const placed = objects.map((each) =>
    KINDS[each.kind].namespaced ? { ...each, metadata: { namespace: 'ci', ...each.metadata } } : each,
  );
  const dump = new Dump(placed, {
    file: 'dump',
    now: NOW,
    problems,
    checkpoint: async () => {},
    scope: { namespaces: 'all', excluded: ['excluded'] },
  });
  return scan(dump, { concurrency: 1, ...options }, problems);
}
