import type { Rule } from '../model/rule';
import { JOB, includesKind, POD } from '../kube/kinds';
import { valueAt } from '../kube/objects';
import { activePodsOf, NO_POD } from './activity';
import { chooseRule } from './choose-rule';
import { bodyFor } from '../model/fields';
import type { Relations } from './relations';
import type { ObjectFacts } from '../model/snapshot';

function seriesName(object: ObjectFacts, rule: Rule): string {
  const { uid, name, owners } = object;
  if (!rule.keepLastBy)
    return (
      owners
        .map((owner) => owner.uid)
        .sort()
        .join() || `name ${name.replace(/-[^-]*$/, '')}`
    );
  const values = rule.keepLastBy.map(({ path }) => valueAt(bodyFor(object, rule), path));
  if (values.some((value) => value === undefined || value === null)) return uid;
  return JSON.stringify(values, (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value));
}

/** The series in which `keepLast` counts an object, if it does. */
export function seriesOf(object: ObjectFacts, relations: Relations): { rule: Rule; key: string } | undefined {
  const { kind, job, pod, deletion } = object;
  const hasEnded = job ? job.outcome !== undefined : !activePodsOf(object, relations, NO_POD);
  const choice = hasEnded && !deletion ? chooseRule(object, relations) : undefined;
  if (!choice?.rule.keepLast || choice.unmet !== undefined || choice.provisional || choice.unknown)
    return undefined;
  const { rule } = choice;
  // Secrets and volumes follow their Jobs and pods.
  if (!job && !pod && [JOB, POD].some((each) => includesKind(rule.kinds, each))) return undefined;
  const failed = job?.outcome?.failed ?? (pod ? pod.phase === 'Failed' : object.failed === true);
  return { rule, key: `${kind.id} ${String(failed)} ${seriesName(object, rule)}` };
}

export function newestOf(series: Iterable<ObjectFacts>, count: number): ObjectFacts[] {
  return [...series].sort((a, b) => b.created - a.created || (a.name < b.name ? 1 : -1)).slice(0, count);
}
