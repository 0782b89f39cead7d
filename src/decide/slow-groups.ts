import type { Selection } from '../model/select';
import { type ObjectFacts, PAUSE, type Planning, type Snapshot } from '../model/snapshot';
import { addTo } from '../util/index-by';
import { labelOf } from '../util/text';
import { runWithin } from '../util/time-limit';
import { groupable } from './groups';

const BATCH = 1000;
const LIMIT_MS = 1000;
/** A name is blamed only after this much work on it. */
const MAX_CPU_MS = 1500;

function describeSlow(object: ObjectFacts): string {
  const fix = 'avoid a repeat inside a repeat, or delete the object';
  return `the rules' \`group\` takes too long on ${labelOf(object)}, so the namespace ${object.namespace} is not swept: ${fix}`;
}

/**
 * Tries each `group` pattern on the names under a time limit, before any guard does. Gives an error for each namespace
 * where one does not end. Namespaces share a batch, since each time limit starts a thread.
 */
export function* findSlowGroups(
  snapshots: readonly Snapshot[],
  selection: Selection,
): Planning<Map<string, string>> {
  const objectsByPattern = new Map<RegExp, ObjectFacts[]>();
  for (const snapshot of snapshots) {
    const { objects, patterns } = groupable(snapshot.objects, selection);
    for (const pattern of patterns) for (const object of objects) addTo(objectsByPattern, pattern, object);
  }
  const errors = new Map<string, string>();
  for (const [pattern, objects] of objectsByPattern) {
    let cpuMs = 0;
    for (let tried = 0; tried < objects.length;) {
      const start = tried;
      const batch = objects.slice(start, start + BATCH) as [ObjectFacts];
      cpuMs += runWithin(LIMIT_MS, () => {
        for (const { namespace, name } of batch) {
          if (!errors.has(namespace)) pattern.test(name);
          tried++;
        }
      });
      if (tried > start) cpuMs = 0;
      if (cpuMs > MAX_CPU_MS) errors.set(batch[0].namespace, describeSlow(batch[0]));
      yield PAUSE;
    }
  }
  return errors;
}
