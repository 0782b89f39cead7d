import { LAST_TIME, timestampOf } from '../util/text';
import type { Decision, Step } from './decision';

/** Holds `<attempt> <RFC 3339 time>`. */
export const NUDGE_ANNOTATION = 'sweeper/nudged';
/** Holds the RFC 3339 time of the run that first found the object dead. */
export const MARK_ANNOTATION = 'sweeper/marked';
/** Holds the name of the rule that set the mark. */
export const MARKED_BY_ANNOTATION = 'sweeper/marked-by';
/** Holds the RFC 3339 time from which the object may be deleted. It is for people, and decides nothing. */
export const DUE_ANNOTATION = 'sweeper/due-at';
/** Marks have a field manager of their own, so that writing one is not activity. */
export const MARK_MANAGER = 'sweeper-mark';

export const HOW_TO_KEEP =
  'To keep it, annotate it with sweeper/keep=true. Under Flux, do that in Git, or with kubectl --field-manager=flux-client-side-apply.';

/** On the server's clock, in seconds. */
export interface Times {
  now: number;
  markTime: number;
}

export interface Operation {
  /** The request that it makes, and so the permission that it needs. */
  readonly verb?: 'delete' | 'patch';
  /** What a patch sets. `null` removes an annotation. */
  readonly annotations?: (step: Step, times: Times) => Record<string, string | null>;
  readonly fieldManager?: string;
  readonly pastTense: string;
  /** Scripts and alerts select on these, so they never change. */
  readonly event: { reason: string; type: 'Normal' | 'Warning' };
}

/** All that a run can do to an object. */
export const OPERATIONS: Record<Step['action'], Operation> = {
  delete: { verb: 'delete', pastTense: 'deleted', event: { reason: 'Swept', type: 'Normal' } },
  nudge: {
    verb: 'patch',
    annotations: ({ object }, { now }) => ({
      [NUDGE_ANNOTATION]: `${(object.nudges ?? 0) + 1} ${timestampOf(now)}`,
    }),
    pastTense: 'nudged',
    event: { reason: 'Nudged', type: 'Normal' },
  },
  mark: {
    verb: 'patch',
    annotations: ({ rule, due }, { markTime }) => ({
      [MARK_ANNOTATION]: timestampOf(markTime),
      [MARKED_BY_ANNOTATION]: rule.name,
      [DUE_ANNOTATION]: timestampOf(Math.min(due?.at ?? LAST_TIME, LAST_TIME)),
    }),
    fieldManager: MARK_MANAGER,
    pastTense: 'marked',
    event: { reason: 'Marked', type: 'Warning' },
  },
  unmark: {
    verb: 'patch',
    annotations: () => ({ [MARK_ANNOTATION]: null, [MARKED_BY_ANNOTATION]: null, [DUE_ANNOTATION]: null }),
    fieldManager: MARK_MANAGER,
    pastTense: 'unmarked',
    event: { reason: 'Unmarked', type: 'Normal' },
  },
  report: { pastTense: 'reported', event: { reason: 'Reported', type: 'Warning' } },
};

export const RESULTS = ['planned', 'done', 'gone', 'changed', 'failed', 'skipped'] as const;
export type Result = (typeof RESULTS)[number];

/** What came of a step. */
export type Outcome =
  | {
      readonly result: Exclude<Result, 'planned'>;
      readonly note?: string;
      readonly error?: string;
      /** A finalizer holds the deleted object. */
      readonly held?: true;
      /** The server answered the write with 403. */
      readonly isForbidden?: boolean;
    }
  /** The check before the write found that the object must stay. */
  | { readonly result: 'kept'; readonly decision: Decision };

export function skipped(note: string, error?: string): Outcome {
  return { result: 'skipped', note, error };
}
