import { findKnownKind } from '../config/presets';
import { ConfigError } from '../config/problems';
import { type KindFinder, resolveRules } from '../config/resolve-kinds';
import { namespaceScopesOf, type Place, placesOf, rulesOfPlaces } from '../config/scope';
import { loadSettings, type Settings } from '../config/settings';
import { affectsAllRequests, ApiError, KubeconfigError } from '../kube/errors';
import type { Kind } from '../kube/kinds';
import {
  EVENT_PERMISSION,
  linkPermissions,
  type Permission,
  readPermissions,
  type SearchPlace,
  writePermissions,
} from '../model/permissions';
import { ownerKindsOf, type Rule } from '../model/rule';
import { rolesYaml } from '../output/roles';
import type { Cluster } from '../read/cluster';
import { isComplete, searchedKinds } from '../read/search-plan';
import type { Source } from '../read/source';
import { messageOf, type Problems } from '../util/problems';
import type { Execution } from './command';
import { openCluster, openSource, type Session, startSession } from './session';

async function needingCluster<T>(purpose: string, ask: () => Promise<T>): Promise<T> {
  try {
    return await ask();
  } catch (error) {
    const message = `a cluster is needed to ${purpose}, but ${messageOf(error)}`;
    if (error instanceof KubeconfigError) throw new ConfigError([message]);
    throw affectsAllRequests(error) ? new ApiError(message) : error;
  }
}

/** Needs the cluster only for a kind that is neither built in nor a preset's. */
function offlineFirst(session: Session): KindFinder {
  let source: Promise<Source> | undefined;
  const ask: KindFinder = async (spelling) => {
    source ??= openSource(session);
    return (await source).findKinds(spelling);
  };
  return async (spelling) => {
    const known = findKnownKind(spelling);
    if (!known) return needingCluster(`resolve the kind ${spelling}`, () => ask(spelling));
    // A bare `workflows` may be another system's.
    const served = known.version === '' && !spelling.includes('.') ? await ask(spelling).catch(() => []) : [];
    return served.length > 0 ? served : [known];
  };
}

async function searchPermissions(rules: readonly Rule[], cluster: Cluster): Promise<Permission[]> {
  const { kinds, failedGroups } = await cluster.discovery.customKinds();
  for (const [group, why] of failedGroups)
    cluster.problems.fail(`the roles leave out the group ${group}: ${why}`);
  return searchedKinds(rules, kinds).map((kind) => ({ verb: 'list', kind }));
}

/** RBAC has no way to grant something in all namespaces and not in the cluster. */
function searchPlaceOf({ search, scope }: Settings, problems: Problems): SearchPlace | undefined {
  if (search !== 'namespaces' || scope.namespaces !== 'all') return search;
  problems.notice(
    'the namespaces are not named, so --search namespaces grants list on everything in the whole cluster: to grant less, name them with -n',
  );
  return 'cluster';
}

/** The served kinds of the owners that each rule names. */
async function ownerKinds(
  rules: readonly Rule[],
  find: KindFinder,
  { settings, problems }: Session,
): Promise<Map<Rule | undefined, Kind[]>> {
  const spellings = [...new Set(settings.rules.flatMap(ownerKindsOf))];
  const found = new Map(await Promise.all(spellings.map(async (each) => [each, await find(each)] as const)));
  const unserved = spellings.filter((each) => found.get(each)?.length === 0);
  if (unserved.length > 0)
    problems.warn(`the cluster does not serve ${unserved.join(', ')}, so the role leaves that out`);
  return new Map(
    settings.rules.map((rule, index) => [
      rules[index],
      ownerKindsOf(rule).flatMap((each) => found.get(each) ?? []),
    ]),
  );
}

function checkedPlaces(rules: readonly Rule[], { settings: { scope }, problems }: Session): Place[] {
  const narrowed = rules.find(({ namespaces }) => namespaces);
  if (narrowed && scope.namespaces === 'current')
    throw new ConfigError([
      `the rule ${narrowed.name} has namespaces, so the roles depend on those of the run: name them with -n or in the rules file, or give -A`,
    ]);
  const places = placesOf(scope, rules);
  if (places.length === 0)
    throw new ConfigError([
      "no rule applies in the run's namespaces: check -n, and the namespaces of each rule",
    ]);
  const everywhere = places.find(({ namespace }) => namespace === undefined)?.rules ?? [];
  for (const { name } of everywhere.filter(({ namespaces }) => namespaces))
    problems.notice(
      `RBAC has no wildcard for namespaces, so the permissions of the rule ${name} are granted in all of them: to grant less, name the namespaces of the rule or of the run`,
    );
  return places;
}

/** `sweeper rbac`: the least roles for this configuration. */
export async function rbacCommand(execution: Execution): Promise<string[]> {
  const settings = await loadSettings(execution.invocation);
  const { dryRun, events, scope, serviceAccount } = settings;
  const session = startSession(settings, execution);
  const find = offlineFirst(session);
  const resolved = await resolveRules(settings.rules, find);
  const owners = await ownerKinds(resolved, find, session);
  const permissionsFor = (rules: readonly Rule[]): Permission[] => [
    ...readPermissions(rules),
    ...linkPermissions(rules),
    ...rules.flatMap((rule) => owners.get(rule) ?? []).map((kind): Permission => ({ verb: 'get', kind })),
    ...(dryRun ? [] : [...writePermissions(rules), ...(events ? [EVENT_PERMISSION] : [])]),
  ];
  const places = checkedPlaces(resolved, session);
  const applying = rulesOfPlaces(places);
  const everything = searchPlaceOf(settings, session.problems);
  const search =
    isComplete(applying) && everything !== 'cluster'
      ? await needingCluster('list the kinds that references: complete searches', () =>
          searchPermissions(applying, openCluster(session)),
        )
      : [];
  const searched = everything === 'namespaces' ? namespaceScopesOf(scope) : [];
  const needs = [
    ...places.map(({ namespace, rules }) => ({ namespace, permissions: permissionsFor(rules) })),
    ...searched
      .filter((name) => places.every(({ namespace }) => namespace !== name))
      .map((namespace) => ({ namespace, permissions: [] })),
  ];
  return [
    `# ${serviceAccount ? '' : 'Bind these to the account that runs sweeper. '}Owners of other kinds need get too.`,
    ...(search.length > 0 ? ['# Print them again when the cluster has new custom kinds.'] : []),
    ...(everything ? ['# list on everything also allows reading the values of Secrets.'] : []),
    rolesYaml({ places: needs, search, everything }, scope, serviceAccount),
  ];
}
