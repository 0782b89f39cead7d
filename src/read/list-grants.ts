import type { NamespaceScope } from '../config/scope';
import { affectsAllRequests } from '../kube/errors';
import { isCustom, type Kind, withId } from '../kube/kinds';
import { reviewRules } from '../kube/requests';
import { getOrAdd } from '../util/index-by';
import type { Cluster } from './cluster';

const EVERYTHING = withId({
  group: '*',
  version: '*',
  name: '*',
  plural: '*',
  namespaced: true,
  aliases: [],
});

/** A review mixes Roles and ClusterRoles. No namespace can have this name, so its review has only the ClusterRoles. */
const NO_NAMESPACE = 'No_Namespace';

interface Grants {
  readonly rules: readonly { apiGroups?: string[]; resources?: string[] }[];
  readonly isComplete: boolean;
}

const has = (values: readonly string[] | undefined, value: string): boolean =>
  values?.some((each) => each === value || each === '*') ?? false;

/** Which kinds the account may list. It asks once for each namespace, and for each kind only if it must. */
export class ListGrants {
  readonly #grants = new Map<NamespaceScope, Promise<Grants>>();

  constructor(private readonly cluster: Cluster) {}

  async allows(kind: Kind, place: NamespaceScope): Promise<boolean> {
    const { rules, isComplete } = await this.#in(place);
    if (rules.some(({ apiGroups, resources }) => has(apiGroups, kind.group) && has(resources, kind.plural)))
      return true;
    return !isComplete && this.cluster.allows('list', kind, place);
  }

  /** False only if it is certain that the account may list no custom kind there. */
  async mayAllowCustomKind(place: NamespaceScope): Promise<boolean> {
    const { rules, isComplete } = await this.#in(place);
    return !isComplete || rules.some(({ apiGroups }) => apiGroups?.some((group) => isCustom({ group })));
  }

  #in(place: NamespaceScope): Promise<Grants> {
    return getOrAdd(this.#grants, place, () => this.#review(place));
  }

  async #review(place: NamespaceScope): Promise<Grants> {
    if (await this.cluster.allows('list', EVERYTHING, place))
      return { rules: [{ apiGroups: ['*'], resources: ['*'] }], isComplete: true };
    try {
      const { rules, isComplete } = await reviewRules(this.cluster.client, place ?? NO_NAMESPACE);
      return {
        rules: rules.filter(({ verbs, resourceNames }) => has(verbs, 'list') && !resourceNames?.length),
        isComplete,
      };
    } catch (error) {
      if (affectsAllRequests(error)) throw error;
      return { rules: [], isComplete: false };
    }
  }
}
