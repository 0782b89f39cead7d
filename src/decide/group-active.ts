import { LONG_LIST, type ReasonCode } from '../model/decision';
import type { Rule } from '../model/rule';
import type { ObjectFacts } from '../model/snapshot';
import { labelOf } from '../util/text';
import { activePodsOf, isWaitingPod, lastActivityOf, NO_POD } from './activity';
import { deleteReasonOf } from './delete-reason';
import type { GuardInput } from './guard-input';

type LiveJob = readonly [job: ObjectFacts, state: string];

function stateOf(
  job: ObjectFacts,
  code: ReasonCode,
  { rule, now, relations }: GuardInput,
): string | undefined {
  // Jobs that all never started must not keep each other for ever.
  const alike = code === 'never-started' && deleteReasonOf(job, rule, relations)?.code === code;
  const isIgnoredPod = alike ? isWaitingPod : NO_POD;
  if (activePodsOf(job, relations, isIgnoredPod)) return 'active';
  if (code === 'finished' && !job.job?.outcome) return 'unfinished';
  return now - lastActivityOf(job, relations, isIgnoredPod).at > rule.minAge ? undefined : 'young';
}

/** The answer is the same for all Jobs of a group that have one rule and one reason. */
const answers = (): Map<readonly ObjectFacts[], { rule: Rule; code: string; live: LiveJob[] }[]> => new Map();

/** The first two, since one may be the Job that asks. */
function liveJobsOf(jobs: readonly ObjectFacts[], code: ReasonCode, input: GuardInput): LiveJob[] {
  const { rule, relations } = input;
  const known = relations.derived(answers).get(jobs) ?? [];
  const answer = known.find((each) => each.rule === rule && each.code === code);
  if (answer) return answer.live;
  const live: LiveJob[] = [];
  for (const job of jobs) {
    const state = stateOf(job, code, input);
    if (state && live.push([job, state]) === 2) break;
  }
  if (jobs.length >= LONG_LIST) relations.derived(answers).set(jobs, [...known, { rule, code, live }]);
  return live;
}

export function groupActive(input: GuardInput): string | undefined {
  const { object, rule, relations, deleteReason } = input;
  if (!rule.group) return undefined;
  const pod = relations.groups.activePodsOf(object, rule.group).find((each) => each !== object);
  if (pod) return `${labelOf(pod)} of its group is active`;
  const jobs = object.job ? relations.groups.jobsOf(object, rule.group) : [];
  if (!deleteReason || jobs.length < 2) return undefined;
  const live = liveJobsOf(jobs, deleteReason.code, input).find(([job]) => job !== object);
  return live && `${labelOf(live[0])} of its group is ${live[1]}`;
}
