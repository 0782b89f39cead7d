import pLimit from 'p-limit';
import { describeNamespaceScope, type NamespaceScope, type Place, rulesOfPlaces } from '../config/scope';
import { affectsAllRequests, describeFailure, RBAC_FIX } from '../kube/errors';
import { distinctKinds, includesKind, type Kind, NAMESPACE } from '../kube/kinds';
import {
  EVENT_PERMISSION,
  kindsOnlyForReferences,
  kindsToRead,
  type Permission,
  readPermissions,
  writePermissions,
} from '../model/permissions';
import { readsOwners, type Rule, rulesIn } from '../model/rule';
import { indexBy } from '../util/index-by';
import { someOf } from '../util/text';
import type { Cluster } from './cluster';
import type { Existence } from './namespaces';
import { isComplete, planSearch } from './search-plan';

export interface AccessOptions {
  dryRun: boolean;
  events: boolean;
  /** A dry run by an account that is not meant to write. */
  readOnly?: boolean;
}

/** What one list covers, and the kinds that the account may list there. */
export interface Readable extends Place {
  readonly kinds: readonly Kind[];
}

/** What the account may do, as far as the run needs to know. */
export interface Access {
  /** Where the run goes on, and what it lists there. */
  readable: Readable[];
  mayWrite: (namespace: string) => Promise<boolean>;
  mayCreateEvents: (namespace: string) => boolean;
}

interface Findings extends Readable {
  writable: boolean;
  events: boolean;
  /** Whether the account may not ask if the namespace exists. */
  unconfirmed: boolean;
}

/** For one namespace. A review takes less time than opening another connection for it would. */
const REVIEWS_AT_ONCE = 3;

function describeMissing(missing: readonly Permission[], place: NamespaceScope, fix = RBAC_FIX): string {
  const byVerb = [...indexBy(missing, ({ verb }) => [verb])];
  const named = byVerb.map(([verb, each]) => `${verb} ${each.map(({ kind }) => kind.id).join(', ')}`);
  return `missing permissions ${describeNamespaceScope(place)} (${named.join('; ')}): ${fix}`;
}

function fixFor(missing: readonly Permission[], rules: readonly Rule[], dryRun: boolean): string {
  const forReferences = kindsOnlyForReferences(rules);
  const writes = dryRun && missing.some(({ verb }) => verb !== 'list' && verb !== 'get');
  const reads = missing.some(({ verb, kind }) => verb === 'list' && includesKind(forReferences, kind));
  return [
    writes ? RBAC_FIX.replace('flags', 'flags, but without --dry-run,') : RBAC_FIX,
    writes && 'for an account that only reads, add --read-only',
    reads &&
      'with `references: jobs` in the rules file (without one, --references jobs) it lists fewer kinds, and also deletes objects that only those kinds use',
  ]
    .filter(Boolean)
    .join('; ');
}

async function missingOf(
  permissions: readonly Permission[],
  place: NamespaceScope,
  cluster: Cluster,
  limit = pLimit(REVIEWS_AT_ONCE),
): Promise<Permission[]> {
  const allowed = await limit.map(permissions, ({ verb, kind }) => cluster.allows(verb, kind, place));
  return permissions.filter((_, index) => !allowed[index]);
}

/** Without these `ownedBy`, or a `when` that reads owners, would fail only when it is needed. Other owners may never turn up. */
async function ownerPermissions(rules: readonly Rule[], cluster: Cluster): Promise<Permission[]> {
  const spellings = rules.filter(readsOwners).flatMap(({ allowOwners }) => allowOwners);
  const kinds = await Promise.all(spellings.map((spelling) => cluster.findKinds(spelling).catch(() => [])));
  const listed = kindsToRead(rules);
  const named = rules.flatMap(({ ownedBy }) =>
    ownedBy?.kind.version && !includesKind(listed, ownedBy.kind) ? ownedBy.kind : [],
  );
  return distinctKinds([...kinds.flat(), ...named])
    .filter(({ namespaced }) => namespaced)
    .map((kind) => ({ verb: 'get', kind }));
}

/** Asks all questions about one namespace at once. Each list has the permissions that are missing. */
async function review(
  { namespace, rules }: Place,
  cluster: Cluster,
  { events: withEvents, readOnly }: AccessOptions,
): Promise<{ existence: Existence } & Record<'lists' | 'writes' | 'events' | 'owners', Permission[]>> {
  const limit = pLimit(REVIEWS_AT_ONCE);
  const check = (permissions: Permission[]): Promise<Permission[]> =>
    missingOf(permissions, namespace, cluster, limit);
  const listNamespaces: Permission[] = cluster.scope.selector ? [{ verb: 'list', kind: NAMESPACE }] : [];
  const [existence, lists, writes, events, owners] = await Promise.all([
    limit(() => cluster.namespaces.confirm(namespace)),
    check([...readPermissions(rules), ...listNamespaces]),
    check(readOnly ? [] : writePermissions(rules)),
    check(withEvents && !readOnly ? [EVENT_PERMISSION] : []),
    ownerPermissions(rules, cluster).then(check),
  ]);
  return { existence, lists, writes, events, owners };
}

/** Nothing if the run cannot go on there. */
async function examine(
  place: Place,
  cluster: Cluster,
  options: AccessOptions,
): Promise<Findings | undefined> {
  const { namespace, rules } = place;
  const { existence, lists, writes, events, owners } = await review(place, cluster, options);
  if (existence === 'missing') return undefined;
  const reads = lists.filter(({ optional }) => !optional);
  const missing = [...reads, ...owners, ...writes, ...events];
  const level = reads.length > 0 || (writes.length > 0 && !options.dryRun) ? 'fail' : 'warn';
  if (missing.length > 0)
    cluster.problems[level](describeMissing(missing, namespace, fixFor(missing, rules, options.dryRun)));
  // An account that may not write everywhere may still do so in some namespaces.
  if (reads.length > 0 || (level === 'fail' && namespace !== undefined)) return undefined;
  return {
    ...place,
    kinds: kindsToRead(rules).filter((kind) => !lists.some((each) => each.kind.id === kind.id)),
    writable: writes.length === 0,
    events: options.events && events.length === 0,
    unconfirmed: existence === 'forbidden',
  };
}

async function checkSearch(rules: readonly Rule[], cluster: Cluster): Promise<void> {
  const { missing, failedGroups } = await planSearch(rules, cluster);
  const permissions = missing.map((kind): Permission => ({ verb: 'list', kind }));
  if (missing.length > 0)
    cluster.problems.fail(`references: complete has ${describeMissing(permissions, undefined)}`);
  for (const [group, why] of failedGroups)
    cluster.problems.fail(
      `references: complete cannot search the group ${group} (${why}): fix or remove its APIService`,
    );
}

/** Asks for every verb that the run may need before anything is read, and names all that are missing. */
export async function checkAccess(
  places: readonly Place[],
  cluster: Cluster,
  options: AccessOptions,
): Promise<Access> {
  const rules = rulesOfPlaces(places);
  const reportFailure = (place: NamespaceScope, error: unknown): void => {
    cluster.problems.fail(describeFailure(`check access ${describeNamespaceScope(place)}`, error));
  };
  const examined = await Promise.all(
    places.map((place) =>
      examine(place, cluster, options).catch((error: unknown) => {
        if (affectsAllRequests(error)) throw error;
        reportFailure(place.namespace, error);
        return undefined;
      }),
    ),
  );
  const findings = examined.filter((each) => each !== undefined);
  if (isComplete(rules)) await checkSearch(rules, cluster);
  const unconfirmed = findings.flatMap((each) => (each.unconfirmed ? (each.namespace ?? []) : []));
  if (unconfirmed.length > 0) {
    cluster.problems.warn(
      `cannot confirm that the namespace ${someOf(unconfirmed)} exists, or read its keep labels, without get on namespaces: ${RBAC_FIX}`,
    );
  }
  const byNamespace = new Map(findings.map((each) => [each.namespace, each]));
  const findingsFor = (namespace: string): Findings | undefined =>
    byNamespace.get(namespace) ?? byNamespace.get(undefined);
  return {
    readable: findings,
    mayCreateEvents: (namespace) => findingsFor(namespace)?.events === true,
    async mayWrite(namespace) {
      if (findingsFor(namespace)?.writable) return true;
      try {
        return (
          (await missingOf(writePermissions(rulesIn(rules, namespace)), namespace, cluster)).length === 0
        );
      } catch (error) {
        reportFailure(namespace, error);
        return false;
      }
    },
  };
}
