import type { Kind } from '../kube/kinds';
import { familiesOf } from '../model/families';
import type { ObjectFacts, Snapshot } from '../model/snapshot';
import { indexBy } from '../util/index-by';
import { LAST_TIME } from '../util/text';

/** A family of objects that one rule has marked for deletion. */
export interface MarkedFamily {
  readonly namespace: string;
  readonly kind: Kind;
  readonly pattern: string;
  readonly members: readonly ObjectFacts[];
  /** The member that is due first. */
  readonly first: ObjectFacts;
}

/** A mark of 0.2.0 does not say when it is due. */
const dueAtOf = ({ markedUntil = NaN }: ObjectFacts): number =>
  Number.isNaN(markedUntil) ? LAST_TIME : markedUntil;

/** Goes by the annotations alone, so it needs no rules. Those that are due first come first. */
export function markedFamilies(snapshots: readonly Snapshot[]): MarkedFamily[] {
  const alike = indexBy(
    snapshots.flatMap(({ objects }) =>
      objects.filter(({ markedAt, deletion }) => markedAt !== undefined && !deletion),
    ),
    ({ namespace, kind, markedBy = '' }) => [`${namespace} ${kind.id} ${markedBy}`],
  );
  return [...alike.values()]
    .flatMap((objects) => familiesOf(objects, (object) => object))
    .map(({ pattern, members }) => {
      const first = members.reduce((earliest, each) => (dueAtOf(each) < dueAtOf(earliest) ? each : earliest));
      return { namespace: first.namespace, kind: first.kind, pattern, members, first };
    })
    .sort((a, b) => dueAtOf(a.first) - dueAtOf(b.first));
}
