import type { KindFinder } from '../config/resolve-kinds';
import type { Scope } from '../config/scope';
import type { Client } from '../kube/client';
import type { Kind } from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import type { Rule } from '../model/rule';
import type { Selection } from '../model/select';
import {
  type Need,
  type ObjectFacts,
  otherNamespacesOf,
  type Planning,
  type Snapshot,
} from '../model/snapshot';
import { indexBy } from '../util/index-by';
import type { AccessOptions } from './access';
import type { FreshSnapshots } from './fresh-snapshots';
import type { NamespaceFacts } from './namespaces';
import type { Observer } from './reduce';
import type { RuleHints } from './rule-hints';

/** Signals, timers and requests get their turn this often. */
const SLICE_MS = 25;

export type Origin = { context: string; server: string } | { file: string };

/** Resumes a planning until it ends, and makes the reads that it needs on the way. */
export type Complete = <T>(planning: Planning<T>) => Promise<T>;

/** What was read for one set of rules. */
export interface Reading {
  /** One for each namespace that has objects and was read in full. */
  readonly snapshots: readonly Snapshot[];
  readonly selection: Selection;
  readonly complete: Complete;
}

/** What the annotation `sweeper/expect` says must happen to an object. */
export interface Expectation {
  readonly object: Pick<ObjectFacts, 'kind' | 'namespace' | 'name' | 'uid'>;
  readonly action: string;
}

export interface RunReading extends Reading {
  readonly hints: RuleHints;
  /** Only a file has them. */
  readonly expectations?: readonly Expectation[];
  readonly mayWrite: (namespace: string) => Promise<boolean>;
  /** What writing needs. A file has none. */
  readonly live?: Live;
}

export interface Live {
  readonly client: Client;
  readonly fresh: FreshSnapshots;
  readonly mayCreateEvents: (namespace: string) => boolean;
}

/** One reading that serves many sets of rules. */
export interface Survey extends Reading {
  /** In seconds. */
  readonly now: number;
  /** Whether the account may not list some of the kinds. */
  readonly isPartial: boolean;
  /** Those whose claims were in the scope. */
  readonly releasedVolumes: readonly ObjectFacts[];
  /** What a run with these rules would read of a snapshot. `withSearch` adds the search, whatever is planned. */
  viewOf(
    snapshot: Snapshot,
    rules: readonly Rule[],
    withSearch: boolean,
  ): { snapshot: Snapshot; complete: Complete };
}

/** Where objects come from: a cluster, or a file. Whatever cannot be read becomes an error or a warning. */
export interface Source {
  readonly origin: Origin;
  /** The address of the API server, if there is one. */
  readonly server?: string;
  readonly scope: Scope;
  readonly findKinds: KindFinder;
  /** Checks the permissions of a run, calls `onStart` if they let it start, and reads for it. */
  read(rules: readonly Rule[], options: AccessOptions, onStart?: () => void): Promise<RunReading>;
  /** Reads what the account may. Nothing if it may list pods and Jobs nowhere. */
  survey(ruleSets: readonly (readonly Rule[])[], observe: Observer): Promise<Survey | undefined>;
  /** The metadata of the objects of this name, in any namespace that the scope names or excludes. */
  findNamed(kind: Kind, name: string): Promise<ApiObject[]>;
  /** At least these namespaces, as far as they are known. */
  findNamespaces(names: readonly string[]): Promise<Map<string, NamespaceFacts>>;
}

/** `checkpoint` lets signals and timers run, and throws if the run was stopped. */
export function completing(read: (need: Need) => unknown, checkpoint: () => Promise<void>): Complete {
  return async (planning) => {
    let pauseAt = 0;
    for (;;) {
      if (performance.now() >= pauseAt) {
        await checkpoint();
        pauseAt = performance.now() + SLICE_MS;
      }
      const next = planning.next();
      if (next.done) return next.value;
      if (next.value.length > 0) await Promise.all(next.value.map(read));
    }
  };
}

/** The objects in `outside` get no snapshot, and can only name those of `whole`. */
export function splitByNamespace(
  whole: Omit<Snapshot, 'namespace' | 'owners'>,
  outside: readonly ObjectFacts[] = [],
): Snapshot[] {
  const external = indexBy(whole.objects.concat(outside), otherNamespacesOf);
  return [...indexBy(whole.objects, ({ namespace }) => [namespace])].map(([namespace, objects]) => ({
    ...whole,
    namespace,
    objects,
    external: external.get(namespace),
    owners: new Map(),
  }));
}
