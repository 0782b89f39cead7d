import type { Kind } from '../kube/kinds';

/** All times are seconds on the API server's clock. */

export interface Owner {
  readonly kind: Kind;
  readonly name: string;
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
  return `${tool} finds it by the mark ${key}`;
}

/** A candidate's name, found as a word in one of another object's strings. */
export interface Mention {
  readonly word: string;
  readonly path: string;
}

/** A message for the report, which comes up only if the decision that has it stands. */
export interface Problem {
  readonly level: 'notice' | 'warn' | 'fail';
  readonly message: string;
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

/** What is kept of one object: no more than a decision needs. */
export interface ObjectFacts {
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
  /** What it references, as `referenceTo` gives it. */
  uses?: readonly string[];
  mentions?: readonly Mention[];
  /** The other namespaces in which its mentions count. */
  mentionsIn?: readonly string[];
  marks?: Marks;
  /** The time in its `sweeper/marked`, or NaN if that is no time. */
  markedAt?: number;
  /** Of a custom resource, as far as the usual status fields tell. */
  failed?: true;
  /** Of a Service. */
  selector?: Readonly<Record<string, unknown>>;
  /** Read once, by the search, so that it may be out of date. */
  searched?: true;
  deletion?: { since: number; finalizers: readonly string[] };
  pod?: PodFacts;
  job?: JobFacts;
  /** Of a PVC. */
  bound?: boolean;
  nudges?: number;
  /** The fields that some `when` or `show` reads. */
  body?: unknown;
  /** The same at the other versions that rules name. */
  bodyByVersion?: Record<string, unknown>;
  /** What its `orphan` or `foregroundDeletion` finalizer asks for. */
  propagation?: 'Orphan' | 'Foreground';
}

export type OwnerState =
  /** `object` is for an owner that the snapshot has, and `owners` for one that was looked up. */
  | { state: 'alive'; object?: ObjectFacts; body?: unknown; marks?: Marks; owners?: readonly Owner[] }
  | { state: 'gone' }
  /** With a `problem` it was never asked for, which is harmless where only its marks were wanted. */
  | { state: 'unknown'; why: string; problem?: Problem };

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
  readonly now: number;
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
}

/** A read that a plan needs before it can go on. The result goes into the snapshot. */
export type Need = { snapshot: Snapshot; owners: readonly Owner[] } | { snapshot: Snapshot; search: true };

/** Work that does no I/O. It stops between objects, and gives the reads that it needs. Its caller resumes it. */
export type Planning<T> = Generator<readonly Need[], T, undefined>;

/** Needs no read, and only lets the caller check signals, time and memory. */
export const PAUSE: readonly Need[] = [];

/** More than the UID, so that one mistaken reference cannot make an owner look gone to the others. */
export function ownerKey({ kind, name, uid }: Owner): string {
  return `${kind.group}/${kind.name}/${name}/${uid}`;
}

export function referenceTo(kind: Kind, name: string): string {
  return `${kind.name}/${name}`;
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
