import type { NamespaceScope, Scope } from '../config/scope';
import { ApiError, describeFailure, hasStatus } from '../kube/errors';
import { NAMESPACE } from '../kube/kinds';
import { namedQuery } from '../kube/list';
import type { ApiObject, Metadata } from '../kube/objects';
import { getObject } from '../kube/requests';
import { meets } from '../model/select';
import type { Marks } from '../model/snapshot';
import type { Cluster } from './cluster';
import { teamMarksOf, unlessEmpty } from './marks';
import { listOrExplain } from './read-scope';

export type Existence = 'exists' | 'missing' | 'forbidden';

export interface NamespaceFacts {
  name: string;
  labels?: Record<string, string>;
  marks?: Marks;
  /** By `--namespace-selector`, if there is one. */
  isSelected: boolean;
  isTerminating?: boolean;
}

/** Of a Namespace's marks only a team's own count. Those of tools are about the Namespace itself. */
export function namespaceFactsOf(metadata: Metadata, { selector = [] }: Scope): NamespaceFacts {
  const isSelected = selector.every((requirement) => meets(metadata.labels ?? {}, requirement));
  const protection = isSelected
    ? undefined
    : 'its namespace no longer has the labels of --namespace-selector';
  return {
    name: metadata.name,
    labels: metadata.labels ?? {},
    isSelected,
    isTerminating: Boolean(metadata.deletionTimestamp),
    marks: unlessEmpty({ ...teamMarksOf(metadata), protection }),
  };
}

/** Reads Namespaces, as far as the account may. */
export class Namespaces {
  readonly #forbidden = new Set<NamespaceScope>();

  constructor(private readonly cluster: Cluster) {}

  async metadataOf(name: string): Promise<Metadata | undefined> {
    return (await getObject(this.cluster.client, { kind: NAMESPACE, name }))?.metadata;
  }

  /** A list in a namespace that does not exist succeeds, so a typo would look like a clean namespace. */
  async confirm(name: NamespaceScope): Promise<Existence> {
    try {
      if (name === undefined || (await this.metadataOf(name))) return 'exists';
      this.cluster.problems.fail(`the namespace ${name} does not exist: check its spelling, and --context`);
      return 'missing';
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      this.#forbidden.add(name);
      return 'forbidden';
    }
  }

  /** All of them, or the one with this name. */
  async list(name?: string): Promise<NamespaceFacts[]> {
    const query =
      name === undefined ? { kind: NAMESPACE, metadataOnly: true } : namedQuery(NAMESPACE, undefined, name);
    const reduce = ({ metadata }: ApiObject): NamespaceFacts =>
      namespaceFactsOf(metadata, this.cluster.scope);
    return (await listOrExplain(this.cluster.client, { ...query, reduce })).items;
  }

  /** The marks of these namespaces, which one list in `place` has covered. None if the account may not read them. */
  async marksOf(
    names: readonly string[],
    place: NamespaceScope,
  ): Promise<Map<string, Marks | undefined> | undefined> {
    const { cluster } = this;
    const isNamed = cluster.scope.namespaces !== 'all';
    let found: NamespaceFacts[];
    if (names.length === 0) found = [];
    else if (!isNamed && (await cluster.allows('list', NAMESPACE))) found = await this.list(place);
    else if (isNamed ? !this.#forbidden.has(place) : await cluster.allows('get', NAMESPACE))
      found = await Promise.all(names.map((name) => this.#get(name)));
    else return undefined;
    return new Map(found.map(({ name, marks }) => [name, marks]));
  }

  async #get(name: string): Promise<NamespaceFacts> {
    try {
      const metadata = await this.metadataOf(name);
      return metadata ? namespaceFactsOf(metadata, this.cluster.scope) : { name, isSelected: false };
    } catch (error) {
      throw new ApiError(describeFailure(`read the namespace ${name}`, error));
    }
  }
}
