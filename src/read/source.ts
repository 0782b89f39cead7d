import type { KindFinder } from '../config/resolve-kinds';
import type { Rule } from '../model/rule';
import type { NamespaceScope, Scope } from '../config/scope';
import { indexBy } from '../util/index-by';
import type { Owner, Search, Snapshot } from '../model/snapshot';
import type { Kind } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';

export type Origin = { context: string; server: string } | { file: string };

/** What one list covers, and the kinds that the account may list there. */
export interface Readable {
  readonly namespace: NamespaceScope;
  readonly kinds: readonly Kind[];
}

/** Where objects come from: a cluster, or a file. Whatever cannot be read becomes an error or a warning. */
export interface Source {
  readonly origin: Origin;
  readonly scope: Scope;
  readonly findKinds: KindFinder;
  /** One snapshot for each namespace that has objects and was read in full. */
  read(rules: readonly Rule[], readable: readonly Readable[]): Promise<Snapshot[]>;
  /** Adds the states of these owners to the snapshot. */
  lookUpOwners(owners: readonly Owner[], snapshot: Snapshot, rules: readonly Rule[]): Promise<void>;
  /** Looks for the candidates' names in what `read` left out. The result is by namespace. */
  search(snapshots: readonly Snapshot[], rules: readonly Rule[]): Promise<Map<string, Search>>;
  /** The metadata of the objects of this name, in any namespace that the scope names or excludes. */
  findNamed(kind: Kind, name: string): Promise<ApiObject[]>;
}

export function splitByNamespace(whole: Omit<Snapshot, 'namespace' | 'owners'>): Snapshot[] {
  const external = indexBy(whole.objects, ({ mentionsIn }) => mentionsIn);
  return [...indexBy(whole.objects, ({ namespace }) => [namespace])].map(([namespace, objects]) => ({
    ...whole,
    namespace,
    objects,
    external: external.get(namespace),
    owners: new Map(),
  }));
}
