import { isCustom } from '../kube/kinds';
import { isAllowedLink } from '../model/rule';
import { type ObjectFacts, type Owner, ownerKey, type OwnerState } from '../model/snapshot';
import { addTo, indexBy } from '../util/index-by';
import { labelOf } from '../util/text';
import type { GuardInput, Objection } from './guard-input';
import { hasGracePeriod } from './links';
import { firstKept, ownershipsBelow } from './owns-kept';
import type { Relations } from './relations';
import { gapsFor } from './users';

/** An object below a link that was not read. Its labels, or the link's name, point to a custom resource. */
interface Presumed {
  readonly link: Owner;
  readonly dependent: ObjectFacts;
}

/** Each object whose owner is a link that is not known, with that link. */
function unknownLinks(
  relations: Relations,
  isWanted: (state: OwnerState & { state: 'unknown' }) => boolean,
): Presumed[] {
  const { links } = relations.snapshot;
  return [...(links?.size ? new Set(relations.owned()) : [])].flatMap((dependent) =>
    dependent.owners.flatMap((link) => {
      const state = links?.get(ownerKey(link));
      return state?.state === 'unknown' && isWanted(state) ? { link, dependent } : [];
    }),
  );
}

/** `build-1-test` gives `build` and `build-1`. */
function prefixesOf(name: string): string[] {
  return [...name.matchAll(/-/g)].map(({ index }) => name.slice(0, index));
}

/** The objects, and their owners however far up. */
function withKnownOwners(objects: readonly ObjectFacts[], relations: Relations): Set<ObjectFacts> {
  const found = new Set(objects);
  for (const object of found) for (const owner of relations.ownersOf(object)) found.add(owner);
  return found;
}

/** For each custom resource and its owners, what it probably owns through a link that may not be read. */
function findPresumed(relations: Relations): Map<ObjectFacts, Presumed[]> {
  const presumed = new Map<ObjectFacts, Presumed[]>();
  const tops = unknownLinks(
    relations,
    ({ missing }) => missing !== undefined && !isAllowedLink(missing, relations.selection.rules),
  );
  if (tops.length === 0) return presumed;
  const custom = indexBy(relations.objects, ({ kind, name, uid }) =>
    isCustom(kind) ? [name, uid] : undefined,
  );
  const add = (words: readonly string[], each: Presumed): void => {
    const named = words
      .flatMap((word) => custom.get(word) ?? [])
      .filter((object) => object !== each.dependent);
    for (const owner of withKnownOwners(named, relations)) addTo(presumed, owner, each);
  };
  for (const top of tops) add(prefixesOf(top.link.name), top);
  const below = new Map(tops.map(({ link, dependent }) => [dependent, link]));
  for (const [dependent, link] of below) {
    add(dependent.labelValues?.split(' ') ?? [], { link, dependent });
    for (const each of relations.dependentsOf(dependent)) if (!below.has(each)) below.set(each, link);
  }
  return presumed;
}

const findFailedLink = (relations: Relations): Owner | undefined =>
  unknownLinks(relations, ({ missing }) => !missing)[0]?.link;

const findCustomAndOwners = (relations: Relations): Set<ObjectFacts> =>
  withKnownOwners(
    relations.objects.filter(({ kind }) => isCustom(kind)),
    relations,
  );

function whyPresumedStays({ link, dependent }: Presumed, input: GuardInput): string | undefined {
  const { object, relations } = input;
  const kept = firstKept([[link, dependent], ...ownershipsBelow(dependent, relations)], input);
  if (kept) return kept.message;
  const waiting = [...relations.withDescendants(dependent, () => true)].find(
    (each) => each !== object && hasGracePeriod(each, relations),
  );
  return waiting && `${labelOf(waiting)}, which has a grace period`;
}

/** Keeps a custom resource that may own something which must stay, through objects that were not read. */
export function mayOwnKept(input: GuardInput): Objection | undefined {
  const { object, action, relations } = input;
  if (action !== 'delete') return undefined;
  const failed = relations.derived(findFailedLink);
  if (failed && relations.derived(findCustomAndOwners).has(object))
    return {
      message: `${labelOf(failed)} could not be read, so deleting it might also delete an object that must stay`,
      inDoubt: true,
    };
  const gaps = isCustom(object.kind) ? gapsFor(input) : undefined;
  if (gaps)
    return {
      message: `not searched, so it may own an object of these kinds that must stay: ${gaps}`,
      inDoubt: true,
    };
  for (const presumed of relations.derived(findPresumed).get(object) ?? []) {
    const why = whyPresumedStays(presumed, input);
    if (why)
      return {
        message: `it may own ${labelOf(presumed.link)}, which was not read, and so ${why}`,
        inDoubt: true,
      };
  }
  return undefined;
}
