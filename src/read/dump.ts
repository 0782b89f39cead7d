import { findKnownKind } from '../config/presets';
import { isInScope, type Scope, unusedExclusions } from '../config/scope';
import {
  BUILT_IN_KINDS,
  CLUSTER_SCOPED,
  includesKind,
  isCustom,
  isSpelled,
  type Kind,
  NAMESPACE,
  POD,
  splitSpelling,
  VOLUME,
  withId,
} from '../kube/kinds';
import type { ApiObject } from '../kube/objects';
import { kindsToRead } from '../model/permissions';
import { resourceOf, ROLES } from '../model/resources';
import type { Rule } from '../model/rule';
import {
  type Need,
  NOTHING_FOUND,
  type ObjectFacts,
  type Owner,
  ownerKey,
  type OwnerState,
  type Snapshot,
} from '../model/snapshot';
import { getOrAdd, indexBy } from '../util/index-by';
import type { Problems } from '../util/problems';
import { InputError } from '../util/read-text';
import { someOf } from '../util/text';
import { ownerPaths } from './body';
import type { TypedObject } from './dump-parser';
import { kindNamed, releasedVolumeOf } from './facts';
import { valuesOf } from './marks';
import { isSearched } from './mentions';
import { type NamespaceFacts, namespaceFactsOf } from './namespaces';
import { OPTIONAL_SEARCH_KINDS } from './naming-fields';
import { aliveState } from './owners';
import { createReducer, type Observer, ReadSelection } from './reduce';
import {
  completing,
  type Expectation,
  type RunReading,
  type Source,
  splitByNamespace,
  type Survey,
} from './source';

const OBJECTS_BETWEEN_CHECKPOINTS = 500;

export interface DumpOptions {
  file: string;
  scope: Scope;
  problems: Problems;
  /** In seconds. */
  now: number;
  checkpoint: () => Promise<void>;
}

/** Saved `kubectl get` output, in place of a cluster. */
export class Dump implements Source {
  readonly origin: { file: string };
  readonly scope: Scope;
  /** Those that the file has, by group and name. */
  readonly #kinds = new Map<string, Kind>();
  /** By UID, and by kind and name. */
  readonly #clusterScoped = new Map<string, TypedObject>();

  constructor(
    private readonly objects: readonly TypedObject[],
    private readonly options: DumpOptions,
  ) {
    this.origin = { file: options.file };
    const { scope } = options;
    const inFile = [...new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))].sort();
    this.scope =
      scope.namespaces === 'all'
        ? { ...scope, namespaces: inFile.filter((name) => isInScope(scope, name)) }
        : scope;
    for (const object of objects) {
      const { namespace, name, uid } = object.metadata;
      const { id } = this.#kindOf(object);
      if (!namespace) this.#clusterScoped.set(uid, object).set(`${id}/${name}`, object);
    }
    for (const notice of unusedExclusions(scope, inFile)) options.problems.notice(notice);
  }

  readonly findKinds = (spelling: string): Promise<Kind[]> => {
    const known = findKnownKind(spelling);
    const inFile = [...this.#kinds.values()];
    const found = inFile.filter((kind) => isSpelled(kind, spelling));
    // As in a cluster, a built-in kind wins.
    if (known && (BUILT_IN_KINDS.includes(known) || found.length !== 1))
      return Promise.resolve([inFile.find(({ id }) => id === known.id) ?? known]);
    if (found.length > 0) return Promise.resolve(found);
    const { name, qualifier } = splitSpelling(spelling);
    this.options.problems.warn(
      `${this.origin.file} has no ${spelling}: add them to the kubectl command, or write the kind's name`,
    );
    return Promise.resolve([
      withId({ group: qualifier, version: '', name, plural: name, namespaced: true, aliases: [] }),
    ]);
  };

  read(rules: readonly Rule[]): Promise<RunReading> {
    return this.#read(new ReadSelection(rules));
  }

  async #read(selection: ReadSelection): Promise<RunReading> {
    const { rules } = selection;
    const snapshots = await this.#snapshots(selection);
    this.#reportGaps(snapshots, rules);
    const supply = (need: Need): void => {
      const { snapshot } = need;
      // The snapshots have all of the file already.
      if ('search' in need) snapshot.search = NOTHING_FOUND;
      else
        for (const owner of need.owners)
          if (need.links) need.links.set(ownerKey(owner), this.#linkStateOf(owner));
          else snapshot.owners.set(ownerKey(owner), this.#stateOf(owner, rules));
    };
    const complete = completing(supply, this.options.checkpoint);
    const { hints } = selection;
    const expectations = this.objects.flatMap((object) => this.#expectationsOf(object));
    return { snapshots, selection, complete, hints, expectations, mayWrite: () => Promise.resolve(false) };
  }

  /** A run reads all of a file, whatever its rules are. */
  async survey(ruleSets: readonly (readonly Rule[])[], observe: Observer): Promise<Survey> {
    const reading = await this.#read(new ReadSelection(ruleSets.flat(), undefined, observe));
    const { now, scope } = this.options;
    const releasedVolumes = this.#ofKind(VOLUME)
      .flatMap((volume) => releasedVolumeOf(volume) ?? [])
      .filter(({ namespace }) => isInScope(scope, namespace));
    const viewOf: Survey['viewOf'] = (snapshot) => ({
      snapshot: { ...snapshot },
      complete: reading.complete,
    });
    return { ...reading, now, isPartial: false, releasedVolumes, viewOf };
  }

  findNamespaces(): Promise<Map<string, NamespaceFacts>> {
    const found = this.#ofKind(NAMESPACE).map(({ metadata }) => namespaceFactsOf(metadata, this.scope));
    return Promise.resolve(new Map(found.map((each) => [each.name, each])));
  }

  #ofKind({ id }: Kind): TypedObject[] {
    return this.objects.filter((object) => this.#kindOf(object).id === id);
  }

  async #snapshots(selection: ReadSelection): Promise<Snapshot[]> {
    const { file, now, checkpoint } = this.options;
    const reduce = createReducer(selection);
    const inScope: ObjectFacts[] = [];
    const outside: ObjectFacts[] = [];
    const byRole = indexBy(this.objects.entries(), ([, object]) => [resourceOf(this.#kindOf(object)).role]);
    for (const [index, object] of ROLES.flatMap((role) => byRole.get(role) ?? [])) {
      const kind = this.#kindOf(object);
      const { namespace } = object.metadata;
      if (index % OBJECTS_BETWEEN_CHECKPOINTS === 0) await checkpoint();
      try {
        if (namespace && isInScope(this.options.scope, namespace)) inScope.push(reduce(kind, object));
        else if (isSearched(kind) || includesKind(OPTIONAL_SEARCH_KINDS, kind))
          outside.push(reduce(kind, object));
      } catch {
        throw new InputError(
          `cannot read ${file}: entry ${index + 1} does not have the shape of its kind: save it again`,
        );
      }
    }
    const namespaces = await this.findNamespaces();
    // No kind counts as listed, since the file may hold only some objects of it.
    const whole = { objects: inScope, listed: [], now, serverNow: now, beganAt: 0, endedAt: 0 };
    return splitByNamespace(whole, outside).map((snapshot) => ({
      ...snapshot,
      marks: namespaces.get(snapshot.namespace)?.marks,
    }));
  }

  #expectationsOf(object: TypedObject): Expectation[] {
    const { namespace = '', name, uid } = object.metadata;
    return valuesOf(object.metadata, 'sweeper/expect').map((action) => ({
      object: { kind: this.#kindOf(object), namespace, name, uid },
      action: action.trim(),
    }));
  }

  #linkStateOf({ kind, uid }: Owner): OwnerState {
    if (this.#clusterScoped.has(uid) || includesKind(CLUSTER_SCOPED, kind)) return { state: 'gone' };
    return {
      state: 'unknown',
      why: 'it is not in the file',
      missing: { kind, fix: 'add them to the kubectl command' },
    };
  }

  #stateOf({ kind, name, uid }: Owner, rules: readonly Rule[]): OwnerState {
    const object = this.#clusterScoped.get(uid || `${kind.id}/${name}`);
    if (object) return aliveState(this.#kindOf(object), object, ownerPaths(rules));
    if (!uid && includesKind([...this.#kinds.values()], kind)) return { state: 'gone' };
    const message = `owners of the kind ${kind.name} are missing from ${this.origin.file}, so what they own is kept`;
    return { state: 'unknown', why: 'it is not in the file', problem: { level: 'warn', message } };
  }

  findNamed(kind: Kind, name: string): Promise<ApiObject[]> {
    return Promise.resolve(this.#ofKind(kind).filter(({ metadata }) => metadata.name === name));
  }

  #kindOf({ apiVersion, kind: name }: TypedObject): Kind {
    const key = `${apiVersion.replace(/[^/]*$/, '')}${name}`;
    return getOrAdd(this.#kinds, key, () => kindNamed(apiVersion, name));
  }

  #reportGaps(snapshots: readonly Snapshot[], rules: readonly Rule[]): void {
    const { file, problems } = this.options;
    const inFile = [...this.#kinds.values()];
    if (!includesKind(inFile, POD))
      problems.warn(`${file} has no pods, so nothing in it looks in use: add pods to the kubectl command`);
    const unread = kindsToRead(rules)
      .filter((kind) => kind.id !== POD.id && !includesKind(inFile, kind))
      .map(({ id }) => id);
    if (rules.some(({ references }) => references !== 'jobs') && !inFile.some(isCustom))
      unread.push('custom resources');
    if (unread.length > 0)
      problems.notice(
        `not searched, since ${file} has none: ${unread.join(', ')}. If the cluster has any, add them to the kubectl command`,
      );
    const named = typeof this.scope.namespaces === 'string' ? [] : this.scope.namespaces;
    const present = new Set(snapshots.map(({ namespace }) => namespace));
    const absent = named.filter((name) => !present.has(name));
    if (absent.length > 0)
      problems.warn(`${file} has nothing from the namespace ${someOf(absent)}: check the spelling`);
  }
}
