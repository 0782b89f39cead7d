import type { Reason } from '../model/decision';
import { isData } from '../model/resources';
import type { Rule } from '../model/rule';
import type { JobFacts, ObjectFacts } from '../model/snapshot';
import { agoOf, durationOf } from '../util/text';
import { activePodsOf, isWaitingPod, lastActivityOf, NO_POD } from './activity';
import type { Relations } from './relations';

/** Why an unfinished Job waits on purpose. */
export function suspensionOf(object: ObjectFacts, relations: Relations): string | undefined {
  if (!object.job || object.job.outcome) return undefined;
  const gated = relations.ownPodsOf(object).some(({ pod }) => pod?.gated);
  return object.job.suspension ?? (gated ? 'its pod has scheduling gates' : undefined);
}

/** What a failed Job's pods died of, such as `OOMKilled`, and what the Job made of it. */
function causeOf(object: ObjectFacts, job: JobFacts, relations: Relations): string {
  const causes = new Set([
    ...relations.ownPodsOf(object).map(({ pod }) => pod?.failure),
    job.outcome?.reason,
  ]);
  const known = [...causes].filter(Boolean).slice(0, 3);
  return known.length > 0 ? ` (${known.join(', ')})` : '';
}

function finished(object: ObjectFacts, job: JobFacts, relations: Relations): Reason | undefined {
  if (!job.outcome) return undefined;
  const ago = agoOf(job.outcome.at, relations.snapshot.now);
  return {
    code: 'finished',
    message: job.outcome.failed ? `failed ${ago}${causeOf(object, job, relations)}` : `completed ${ago}`,
  };
}

function neverStarted(
  object: ObjectFacts,
  job: JobFacts,
  rule: Rule,
  relations: Relations,
): Reason | undefined {
  if (rule.neverStarted === undefined || job.ran) return undefined;
  if (relations.ownPodsOf(object).some(({ pod }) => pod?.started)) return undefined;
  const idle = relations.snapshot.now - lastActivityOf(object, relations, isWaitingPod).at;
  if (idle <= Math.max(rule.neverStarted, rule.minAge)) return undefined;
  return { code: 'never-started', message: `no container started within ${durationOf(rule.neverStarted)}` };
}

function deadlineExceeded(
  object: ObjectFacts,
  job: JobFacts,
  rule: Rule,
  relations: Relations,
): Reason | undefined {
  // A Job that never ran may be waiting for quota, however long ago it was made.
  if (rule.maxRuntime === undefined || !job.ran || activePodsOf(object, relations, NO_POD)) return undefined;
  const idle = relations.snapshot.now - lastActivityOf(object, relations, NO_POD).at;
  if (idle <= Math.max(job.deadline, rule.minAge)) return undefined;
  const message = `it ran, has no active pod, and is past the maximum runtime of ${durationOf(rule.maxRuntime)}`;
  return { code: 'deadline-exceeded', message: message + causeOf(object, job, relations) };
}

/** Why an object goes if no guard keeps it. A Job whose work may not be over has no such reason. */
export function deleteReasonOf(object: ObjectFacts, rule: Rule, relations: Relations): Reason | undefined {
  const { job } = object;
  if (isData(object)) return { code: 'orphaned', message: 'not used by any remaining object' };
  if (!job)
    return { code: 'matched', message: rule.reason ?? `the condition of the rule ${rule.name} holds` };
  if (suspensionOf(object, relations)) return undefined;
  return (
    finished(object, job, relations) ??
    neverStarted(object, job, rule, relations) ??
    deadlineExceeded(object, job, rule, relations)
  );
}
