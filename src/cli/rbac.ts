import { EVENT_PERMISSION, type Permission, readPermissions, writePermissions } from '../model/permissions';
import { rolesYaml } from '../output/roles';
import { isComplete, searchedKinds } from '../read/search-plan';
import { findKnownKind } from '../config/presets';
import { ConfigError } from '../config/problems';
import { type KindFinder, resolveRules } from '../config/resolve-kinds';
import { loadSettings } from '../config/settings';
import type { Rule } from '../model/rule';
import { affectsAllRequests, ApiError, KubeconfigError } from '../kube/errors';
import { messageOf } from '../util/problems';
import type { Cluster } from '../read/cluster';
import type { Source } from '../read/source';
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
  const { kinds, failedGroups } = await searchedKinds(rules, cluster.discovery);
  for (const [group, why] of failedGroups)
    cluster.problems.fail(`the roles leave out the group ${group}: ${why}`);
  return kinds.map((kind) => ({ verb: 'list', kind }));
}

/** `sweeper rbac`: the least roles for this configuration. */
export async function rbacCommand(execution: Execution): Promise<string[]> {
  const settings = await loadSettings(execution.invocation);
  const session = startSession(settings, execution);
  const find = offlineFirst(session);
  const rules = await resolveRules(settings.rules, find);
  const spellings = [...new Set(rules.flatMap(({ allowOwners }) => allowOwners))];
  const owners = await Promise.all(spellings.map(find));
  const unserved = spellings.filter((_, index) => owners[index]?.length === 0);
  if (unserved.length > 0)
    session.problems.warn(`the cluster does not serve ${unserved.join(', ')}, so the role leaves that out`);
  const permissions: Permission[] = [
    ...readPermissions(rules),
    ...owners.flat().map((kind): Permission => ({ verb: 'get', kind })),
    ...(settings.dryRun ? [] : [...writePermissions(rules), ...(settings.events ? [EVENT_PERMISSION] : [])]),
  ];
  const search = isComplete(rules)
    ? await needingCluster('list the kinds that references: complete searches', () =>
        searchPermissions(rules, openCluster(session)),
      )
    : [];
  const { serviceAccount } = settings;
  return [
    `# ${serviceAccount ? '' : 'Bind these to the account that runs sweeper. '}Owners of other kinds need get too.`,
    ...(search.length > 0 ? ['# Print them again when the cluster has new custom kinds.'] : []),
    rolesYaml(permissions, search, settings.scope, serviceAccount),
  ];
}
