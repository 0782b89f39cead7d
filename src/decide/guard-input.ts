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
  /** It comes from a read that an account need not be allowed. */
  readonly optional?: boolean;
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
  /** Whether this run deletes another object. If so, that delete becomes a prerequisite of this decision. */
  readonly dependOnDeletionOf: (other: ObjectFacts) => boolean;
  /** The same for a list. It gives the first that this run does not delete. */
  readonly dependOnDeletionOfAll: (others: readonly ObjectFacts[]) => ObjectFacts | undefined;
  readonly isIgnoredPod: IsIgnoredPod;
}

/** Says why it keeps the object, if it does. */
export type Guard = (input: GuardInput) => Objection | string | undefined;
