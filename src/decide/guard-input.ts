import type { Kind } from '../kube/kinds';
import type { OtherDeletes } from './deletions';
import type { Rule } from '../model/rule';
import type { IsIgnoredPod } from './activity';
import type { Reason } from '../model/decision';
import type { Relations } from './relations';
import type { Activity, ObjectFacts, Problem } from '../model/snapshot';

/** Why a guard keeps an object. */
export interface Objection {
  readonly message: string;
  /** When it ends by itself. */
  readonly until?: number;
  /** It says nothing about whether the object is alive, so it never removes a mark. */
  readonly inDoubt?: boolean;
  /** It comes from a read of this kind, which a run need not make. */
  readonly optional?: Kind;
  readonly problem?: Problem;
}

/** One object, with all that a guard may ask about it. */
export interface GuardInput {
  readonly object: ObjectFacts;
  readonly rule: Rule;
  readonly action: Rule['action'];
  readonly now: number;
  readonly relations: Relations;
  /** An unfinished Job may have none. */
  readonly deleteReason: Reason | undefined;
  readonly lastActivity: Activity;
  /** Why its rule's `when` keeps it. */
  readonly unmet: Objection | undefined;
  /** Which other objects this run deletes. */
  readonly deleted: Pick<OtherDeletes, 'has' | 'firstRemainingOf'>;
  readonly isIgnoredPod: IsIgnoredPod;
}

/** Says why it keeps the object, if it does. */
export type Guard = (input: GuardInput) => Objection | string | undefined;
