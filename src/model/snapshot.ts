import { isSameKind, type Kind } from '../kube/kinds';
import type { Rule } from './rule';

/** All times are in seconds. */

export interface Owner {
  readonly kind: Kind;
  readonly name: string;
  /** Empty for the owner of `ownedBy`, which is whatever object has the name. */
  readonly uid: string;
  readonly controller?: true;
}

/** What an object's labels and annotations say about deleting it. */
export interface Marks {
  /** Why a tool's mark keeps it. */
  readonly protection?: string;
  /** The Certificate that cert-manager's mark names, on an object with no owner. It protects too. */
  readonly certificate?: string;
  /** Why it stays unless the rule has `allowManaged`. */
  readonly managed?: string;
  /** The rest are a team's own `sweeper/*` marks, which also count on an owner or a Namespace. */
  readonly keep?: boolean;
  readonly keepUntil?: number;
  readonly ttl?: number;
  /** Says which of them has a misspelt key, or a value that cannot be read. */
  readonly unreadable?: string;
}

export const CERTIFICATE_KEY = 'cert-manager.io/certificate-name';

export function foundByText(tool: string, key: string): string {
  return `${tool} finds it by the label or annotation ${key}`;
}

/** A candidate's name, found as a word in one of another object's strings. */
export interface Mention {
  /** Or a label of the candidate, as `labelWord` gives it. */
  readonly word: string;
  readonly path: string;
  /** Where it counts. */
  readonly namespaces: readonly string[];
  /** Without it, it counts for every kind. */
  readonly kind?: Kind;
}

export function labelWord(key: string): string {
  return `label ${key}`;
}

/** The namespaces other than its own in which an object names something. */
export function otherNamespacesOf({ mentions, namespace }: ObjectFacts): Iterable<string> | undefined {
  return (
    mentions && new Set(mentions.flatMap(({ namespaces }) => namespaces).filter((each) => each !== namespace))
  );
}

/** A message for the report, which comes up only if the decision that has it stands. */
export interface Problem {
  readonly level: 'notice' | 'warn' | 'fail';
  readonly message: string;
}

/** A container that waits to be started again, or that has run before. */
export interface RetriedContainer {
  /** Whether it waits for its image, or after a crash. */
  readonly isWaiting: boolean;
  readonly restarts: number;
  readonly previousRun?: { startedAt: number; endedAt: number };
  /** When it last started or ended. */
  readonly activityAt: number;
}

export interface PodFacts {
  phase: string;
  /** Whether any container, init containers included, ever ran. */
  started: boolean;
  gated: boolean;
  /** From its `job-name` label. */
  jobName?: string;
  /** Such as `OOMKilled`. */
  failure?: string;
  /** `otherActivity` is the pod's without these containers, its conditions and the writes to its status. */
  retried?: { containers: readonly RetriedContainer[]; otherActivity: Activity };
}

export interface JobFacts {
  outcome?: { failed: boolean; at: number; reason?: string };
  activePods: number;
  terminatingPods: number;
  /** Whether its status counts a failed or succeeded pod. */
  ran: boolean;
  /** Why it waits on purpose. */
  suspension?: string;
  /** The longer `activeDeadlineSeconds` of the Job and its template, or 0. */
  deadline: number;
  /** Its `ttlSecondsAfterFinished`, or 0. */
  ttl: number;
}

export interface GraceMark {
  /** The time in `sweeper/marked`, or NaN if that is no time. */
  markedAt?: number;
  /** The rule in `sweeper/marked-by`. */
  markedBy?: string;
  /** The time in `sweeper/due-at`, or NaN. It is only shown. */
  markedUntil?: number;
}

/** What is kept of one object: no more than a decision needs. */
export interface ObjectFacts extends GraceMark {
  readonly kind: Kind;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly created: number;
  /** Its own last activity, without that of its pods. */
  readonly activityAt: number;
  readonly activityWhat: string;
  readonly owners: readonly Owner[];
  /** Among the rules that it was read for. A decision asks its `Selection`, which may have other rules. */
  readonly selectedBy: readonly Rule[];
  /** What it references, as `referenceTo` gives it. */
  uses?: readonly string[];
  mentions?: readonly Mention[];
  /** Of a Secret or a ConfigMap that could be deleted. Separated by spaces, so that many objects can share them. */
  labelKeys?: string;
  /** The same for the values, of an object with an owner, if a rule deletes a custom kind. */
  labelValues?: string;
  marks?: Marks;
  /** Of a custom resource, as far as the usual status fields tell. */
  failed?: true;
  /** Of a Service. */
  selector?: Readonly<Record<string, unknown>>;
  /** Read by the search or as a link, and not with the rest of its snapshot. */
  searched?: true;
  deletion?: { since: number; finalizers: readonly string[] };
  pod?: PodFacts;
  job?: JobFacts;
  /** Of a PVC. */
  bound?: boolean;
  /** The keys of a PVC's labels, sorted and separated by spaces. */
  claimLabels?: string;
  /** Of a bound PVC, or a released volume. */
  storageBytes?: number;
  nudges?: number;
  /** The fields that some `when` or `show` reads. */
  body?: unknown;
  /** The same at the other versions that rules name. */
  bodyByVersion?: Record<string, unknown>;
  /** What its `orphan` or `foregroundDeletion` finalizer asks for. */
  propagation?: 'Orphan' | 'Foreground';
}

export type OwnerState =
  /** `object` is for an owner that the snapshot has, and for a link. */
  | { state: 'alive'; object?: ObjectFacts; body?: unknown; marks?: Marks }
  /** A UID that is gone stays gone. A name can come back. */
  | { state: 'gone'; mayReturn?: true }
  /**
   * With a `problem` it was never asked for, which is harmless where only its marks were wanted. With `missing` it is
   * a link that the account may not read, or that the file lacks.
   */
  | { state: 'unknown'; why: string; problem?: Problem; missing?: { kind: Kind; fix: string } };

/** What the search found for one namespace, and what it left out. */
export interface Search {
  /** Objects that mention a candidate, or that have an owner. */
  readonly objects: readonly ObjectFacts[];
  /** Failed or forbidden. What these could name must stay. */
  readonly gaps: readonly { name: string; kind?: Kind; onlyIfComplete?: true }[];
  /** What the account may not read, and need not. */
  readonly skipped: readonly string[];
}

/** One namespace at one moment. */
export interface Snapshot {
  readonly namespace: string;
  /** The earlier of the API server's clock and the local one, so that a wrong clock makes nothing look idle. */
  readonly now: number;
  /** For grace marks, Events and backups. */
  readonly serverNow: number;
  /** When the reading began and ended, in milliseconds on the run's clock. */
  readonly beganAt: number;
  readonly endedAt: number;
  /** When the pods were last read, unless this is the first reading. */
  readonly podsReadAt?: number;
  readonly objects: readonly ObjectFacts[];
  /** Kinds of which `objects` has every object, so that an owner that is not there is gone. */
  readonly listed: readonly Kind[];
  /** Kinds that the rules would read, and that the account may not list. */
  readonly forbidden?: readonly Kind[];
  /** Those of the Namespace. */
  readonly marks?: Marks;
  /** Objects from elsewhere that mention one of these. */
  readonly external?: readonly ObjectFacts[];
  /** Added when a plan needs it. */
  search?: Search;
  /** Owners of other kinds, by `ownerKey`. Each is added when a plan needs it. */
  readonly owners: Map<string, OwnerState>;
  /** The same for links: owners that are read because they may have owners themselves. */
  links?: Map<string, OwnerState>;
}

/** A read that a plan needs before it can go on. The result goes into the snapshot. */
export type Need = OwnersNeed | { snapshot: Snapshot; search: true };

export interface OwnersNeed {
  readonly snapshot: Snapshot;
  readonly owners: readonly Owner[];
  /** Given if they are to be read as links. It is the snapshot's map for them. */
  readonly links?: Map<string, OwnerState>;
}

/** Work that does no I/O. It stops between objects, and gives the reads that it needs. Its caller resumes it. */
export type Planning<T> = Generator<readonly Need[], T, undefined>;

/** Needs no read, and only lets the caller check signals, time and memory. */
export const PAUSE: readonly Need[] = [];

/** More than the UID, so that one mistaken reference cannot make an owner look gone to the others. */
export function ownerKey({ kind, name, uid }: Owner): string {
  return [kind.group, kind.name, name, uid].join('/');
}

/** Whether the snapshot has every object of this kind. */
export function listsKind({ listed }: Snapshot, kind: Kind): boolean {
  return listed.some((each) => isSameKind(each, kind));
}

export function objectOf(owner: OwnerState): ObjectFacts | undefined {
  return owner.state === 'alive' ? owner.object : undefined;
}

export function referenceTo(kind: Kind, name: string): string {
  // Unlike `+`, this makes one string and not a pair of them.
  return [kind.name, name].join('/');
}

/** Stands for the ordinal in the names of a StatefulSet's claims. */
export const ANY_ORDINAL = '-*';

/** Pending, Unknown and still-terminating pods count. */
export function isActivePod({ pod }: ObjectFacts): boolean {
  return pod !== undefined && pod.phase !== 'Succeeded' && pod.phase !== 'Failed';
}

export interface Activity {
  at: number;
  what: string;
  /** The pod that gave it, if the object itself did not. */
  pod?: ObjectFacts;
}

export const NOTHING_FOUND: Search = { objects: [], gaps: [], skipped: [] };
