import { findKnownKind } from '../config/presets';
import { ConfigError } from '../config/problems';
import { type KindFinder, resolveRules } from '../config/resolve-kinds';
import { loadSettings, type Settings } from '../config/settings';
import { affectsAllRequests, ApiError, KubeconfigError } from '../kube/errors';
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

/** `sweeper rbac`: the least roles for this configuration. */
export async function rbacCommand(execution: Execution): Promise<string[]> {
  const settings = await loadSettings(execution.invocation);
  const session = startSession(settings, execution);
  const find = offlineFirst(session);
  const rules = await resolveRules(settings.rules, find);
  const spellings = [...new Set(settings.rules.flatMap(ownerKindsOf))];
  const owners = await Promise.all(spellings.map(find));
  const unserved = spellings.filter((_, index) => owners[index]?.length === 0);
  if (unserved.length > 0)
    session.problems.warn(`the cluster does not serve ${unserved.join(', ')}, so the role leaves that out`);
  const permissions: Permission[] = [
    ...readPermissions(rules),
    ...linkPermissions(rules),
    ...owners.flat().map((kind): Permission => ({ verb: 'get', kind })),
    ...(settings.dryRun ? [] : [...writePermissions(rules), ...(settings.events ? [EVENT_PERMISSION] : [])]),
  ];
  const everything = searchPlaceOf(settings, session.problems);
  const search =
    isComplete(rules) && everything !== 'cluster'
      ? await needingCluster('list the kinds that references: complete searches', () =>
          searchPermissions(rules, openCluster(session)),
        )
      : [];
  const { serviceAccount } = settings;
  return [
    `# ${serviceAccount ? '' : 'Bind these to the account that runs sweeper. '}Owners of other kinds need get too.`,
    ...(search.length > 0 ? ['# Print them again when the cluster has new custom kinds.'] : []),
    ...(everything ? ['# list on everything also allows reading the values of Secrets.'] : []),
    rolesYaml({ permissions, search, everything }, settings.scope, serviceAccount),
  ];
}
