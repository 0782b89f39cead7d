import { isSameKind } from '../kube/kinds';
import { isAllowedOwner, type Rule } from '../model/rule';
import { CERTIFICATE_KEY, foundByText, type Marks, type ObjectFacts } from '../model/snapshot';
import { labelOf, timestampOf } from '../util/text';
import type { Objection } from './guard-input';
import { namedOwnerOf } from './owned-by';
import type { Relations } from './relations';

const CERTIFICATE = { group: 'cert-manager.io', name: 'Certificate' };

interface Marked {
  marks: Marks;
  /** As seen from the object: `it`, `its namespace`. */
  subject: string;
  label: string;
}

/** Where a team's marks count: on the object, on its owners that `allowOwners` lists, and on its Namespace. */
function markedFor(object: ObjectFacts, rules: readonly Rule[], relations: Relations): Marked[] {
  const { namespace, marks } = relations.snapshot;
  const found: Marked[] = [];
  if (object.marks)
    found.push({ marks: object.marks, subject: 'it', label: `${labelOf(object)} in ${namespace}` });
  for (const owner of object.owners) {
    const state = rules.some((rule) => isAllowedOwner(owner, rule)) ? relations.stateOf(owner) : undefined;
    if (state?.state === 'alive' && state.marks)
      found.push({
        marks: state.marks,
        subject: `its owner ${labelOf(owner)}`,
        label: `${labelOf(owner)} in ${namespace}`,
      });
  }
  if (marks) found.push({ marks, subject: 'its namespace', label: `the namespace ${namespace}` });
  return found;
}

function toolProtectionOf(object: ObjectFacts, rules: readonly Rule[]): string | undefined {
  const { protection, certificate } = object.marks ?? {};
  if (protection !== undefined || certificate === undefined) return protection;
  // Such a rule keeps it as `owner-alive` while the Certificate exists.
  const isOwnedByCertificate = rules.some((rule) => {
    const owner = namedOwnerOf(object, rule);
    return owner?.name === certificate && isSameKind(owner.kind, CERTIFICATE);
  });
  return isOwnedByCertificate ? undefined : foundByText('cert-manager', CERTIFICATE_KEY);
}

/** Why marks keep an object, under the rules that select it. */
export function protectionOf(
  object: ObjectFacts,
  rules: readonly Rule[],
  relations: Relations,
): Objection | undefined {
  const { snapshot } = relations;
  const marked = markedFor(object, rules, relations);
  for (const { marks, subject, label } of marked) {
    if (marks.keep) return { message: `${subject} has sweeper/keep` };
    if (marks.unreadable === undefined) continue;
    const problem = {
      level: 'notice',
      message: `${label} is protected, since it has ${marks.unreadable}`,
    } as const;
    return { message: `${subject} has ${marks.unreadable}`, problem };
  }
  const managed = rules.some(({ allowManaged }) => allowManaged) ? undefined : object.marks?.managed;
  const message = toolProtectionOf(object, rules) ?? snapshot.marks?.protection ?? managed;
  if (message !== undefined) return { message };
  return keepUntilOf(marked, snapshot.now);
}

function keepUntilOf(marked: readonly Marked[], now: number): Objection | undefined {
  const until = Math.max(...marked.map(({ marks }) => marks.keepUntil ?? -Infinity));
  const latest = until >= now ? marked.find(({ marks }) => marks.keepUntil === until) : undefined;
  return (
    latest && {
      message: `${latest.subject} has sweeper/keep-until, which ends at ${timestampOf(until)}`,
      until,
    }
  );
}

/** The longest `sweeper/ttl` that counts for an object. */
export function ttlOf(
  object: ObjectFacts,
  rules: readonly Rule[],
  relations: Relations,
): { seconds: number; source: string } | undefined {
  let longest: ReturnType<typeof ttlOf>;
  for (const { marks, subject } of markedFor(object, rules, relations)) {
    const source = subject === 'it' ? 'its sweeper/ttl' : `the sweeper/ttl of ${subject}`;
    if (marks.ttl !== undefined && marks.ttl > (longest?.seconds ?? 0))
      longest = { seconds: marks.ttl, source };
  }
  return longest;
}
