import { warnOfMissingSystems } from '../config/resolve-kinds';
import {
  type NamespaceScope,
  namespaceScopesOf,
  type Place,
  placesOf,
  rulesOfPlaces,
  type Scope,
  unusedExclusions,
  withCurrentNamespace,
} from '../config/scope';
import type { Client } from '../kube/client';
import { Discovery } from '../kube/discovery';
import { ApiError, describeFailure } from '../kube/errors';
import { type Kind, NAMESPACE } from '../kube/kinds';
import { namedQuery } from '../kube/list';
import type { ApiObject } from '../kube/objects';
import { getObject, isAllowed } from '../kube/requests';
import type { Permission } from '../model/permissions';
import type { Rule } from '../model/rule';
import { getOrAdd } from '../util/index-by';
import type { Problems } from '../util/problems';
import { labelOf } from '../util/text';
import { type AccessOptions, checkAccess } from './access';
import { ClusterReader } from './cluster-reader';
import { FreshSnapshots } from './fresh-snapshots';
import { type NamespaceFacts, namespaceFactsOf, Namespaces } from './namespaces';
import { listOrExplain } from './read-scope';
import { type Observer, ReadSelection } from './reduce';
import type { Origin, RunReading, Source, Survey } from './source';
import { surveyCluster } from './survey';

export interface ClusterOptions {
  scope: Scope;
  concurrency: number;
  /** The run's time budget, in seconds. */
  timeout: number;
  clock: () => number;
  problems: Problems;
  /** Called for each object that is read. */
  onObject: () => void;
  checkpoint: () => Promise<void>;
}

export class Cluster implements Source {
  readonly origin: Origin;
  readonly server: string;
  readonly problems: Problems;
  readonly discovery: Discovery;
  readonly namespaces = new Namespaces(this);
  scope: Scope;
  /** What the lists of a run cover. */
  listScopes: readonly NamespaceScope[];
  readonly #reviews = new Map<string, Promise<boolean>>();

  constructor(
    readonly client: Client,
    readonly options: ClusterOptions,
  ) {
    const { context, server, namespace } = client.target;
    this.origin = { context, server };
    this.server = server;
    this.scope = withCurrentNamespace(options.scope, namespace);
    this.listScopes = namespaceScopesOf(this.scope);
    this.problems = options.problems;
    this.discovery = new Discovery(client);
  }

  readonly findKinds = (spelling: string): Promise<Kind[]> => this.discovery.bySpelling(spelling);

  /** Whether the account may do this in a namespace, or with none in all. Each question is asked once. */
  allows(verb: Permission['verb'], kind: Kind, namespace?: string): Promise<boolean> {
    const key = `${verb} ${kind.id} ${namespace ?? ''}`;
    return getOrAdd(this.#reviews, key, () => isAllowed(this.client, verb, kind, namespace));
  }

  async read(rules: readonly Rule[], options: AccessOptions, onStart?: () => void): Promise<RunReading> {
    const places = await this.#existing(placesOf(this.scope, rules));
    // A named namespace in which no rule applies is still searched, since its objects can name those of the others.
    if (this.scope.namespaces === 'all') this.listScopes = places.map(({ namespace }) => namespace);
    const { readable, mayWrite, mayCreateEvents } = await checkAccess(places, this, options);
    if (readable.length > 0) onStart?.();
    await warnOfMissingSystems(rulesOfPlaces(places), this.findKinds, this.problems);
    const selection = new ReadSelection(rules);
    const reader = new ClusterReader(this, selection);
    const reading = await reader.read(readable);
    const mayListCluster = this.scope.namespaces === 'all';
    const fresh = new FreshSnapshots(reader.readAgain.bind(reader), this.options.clock, mayListCluster);
    const live = { client: this.client, fresh, mayCreateEvents };
    return { ...reading, hints: selection.hints, mayWrite, live };
  }

  /** A rule only narrows all namespaces, so one that it names may be absent, be terminating, or lack the labels of the selector. */
  async #existing(places: Place[]): Promise<Place[]> {
    const namesSome = this.scope.namespaces === 'all' && places.some(({ namespace }) => namespace);
    if (!namesSome || !(await this.allows('list', NAMESPACE))) return places;
    const all = await this.namespaces.list();
    return places.filter(
      ({ namespace }) =>
        !namespace || all.some((each) => each.name === namespace && each.isSelected && !each.isTerminating),
    );
  }

  survey(ruleSets: readonly (readonly Rule[])[], observe: Observer): Promise<Survey | undefined> {
    return surveyCluster(this, ruleSets, observe);
  }

  async findNamed(kind: Kind, name: string): Promise<ApiObject[]> {
    const findIn = async (namespace: NamespaceScope): Promise<ApiObject[] | ApiObject> => {
      if (namespace === undefined || (await this.allows('list', kind, namespace)))
        return (await listOrExplain(this.client, namedQuery(kind, namespace, name))).items;
      const found = await getObject(this.client, { kind, namespace, name }).catch((error: unknown) => {
        throw new ApiError(
          describeFailure(`read ${labelOf({ kind, name })} in the namespace ${namespace}`, error),
        );
      });
      return found ?? [];
    };
    return (await Promise.all(namespaceScopesOf(this.scope).map(findIn))).flat();
  }

  async findNamespaces(names: readonly string[]): Promise<Map<string, NamespaceFacts>> {
    const get = async (name: string): Promise<NamespaceFacts[]> => {
      const metadata = await this.namespaces.metadataOf(name).catch(() => undefined);
      return metadata ? [namespaceFactsOf(metadata, this.scope)] : [];
    };
    const found =
      names.length > 1 && (await this.allows('list', NAMESPACE))
        ? await this.namespaces.list()
        : (await Promise.all(names.map(get))).flat();
    return new Map(found.map((each) => [each.name, each]));
  }

  /** Applies `--namespace-selector`, and points out exclusions that fit nothing. */
  async matchNamespaces(): Promise<void> {
    const { scope } = this;
    if (
      !scope.selector &&
      (unusedExclusions(scope, []).length === 0 || !(await this.allows('list', NAMESPACE)))
    )
      return;
    const all = await this.namespaces.list();
    const names = all.map(({ name }) => name);
    for (const notice of unusedExclusions(scope, names)) this.problems.notice(notice);
    if (!scope.selector) return;
    const selected = new Set(all.filter(({ isSelected }) => isSelected).map(({ name }) => name));
    if (selected.size === 0) this.problems.notice('--namespace-selector fits no namespace: check the labels');
    this.scope = { ...scope, selected };
  }
}
