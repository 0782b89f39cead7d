import { readsOwners, type Rule } from '../model/rule';
import { JOB, includesKind, POD } from '../kube/kinds';
import { valueAt } from '../kube/objects';
import { activePodsOf, NO_POD } from './activity';
import { chooseRule } from './choose-rule';
import { bodyFor } from '../model/fields';
import type { Relations } from './relations';
import { type ObjectFacts, PAUSE, type Planning } from '../model/snapshot';
import { addTo } from '../util/index-by';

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

/** The rule whose `keepLast` counts an object, if one does. */
function countingRule(object: ObjectFacts, relations: Relations): Rule | undefined {
  const hasEnded = object.job ? object.job.outcome !== undefined : !activePodsOf(object, relations, NO_POD);
  const choice = hasEnded && !object.deletion ? chooseRule(object, relations) : undefined;
  if (!choice?.rule.keepLast || choice.unmet !== undefined || choice.provisional || choice.unknown)
    return undefined;
  return choice.rule;
}

function seriesOf(object: ObjectFacts, rule: Rule): string | undefined {
  const { kind, job, pod } = object;
  // Secrets and volumes follow their Jobs and pods.
  if (!job && !pod && [JOB, POD].some((each) => includesKind(rule.kinds, each))) return undefined;
  const failed = job?.outcome?.failed ?? (pod ? pod.phase === 'Failed' : object.failed === true);
  return `${kind.id} ${String(failed)} ${seriesName(object, rule)}`;
}

const newestFirst = (a: ObjectFacts, b: ObjectFacts): number =>
  b.created - a.created || (a.name < b.name ? 1 : -1);

/** Fills in `relations.recent`: the newest objects of each series, as many as `keepLast` says. */
export function* findRecent(relations: Relations): Planning<void> {
  const { snapshot, selection } = relations;
  const counted = relations.objects.filter((object) =>
    relations.rulesOf(object).some(({ keepLast }) => keepLast),
  );
  const owners = counted
    .filter((object) => relations.rulesOf(object).some(readsOwners))
    .flatMap((object) => relations.unreadOwnersOf(object));
  yield [{ snapshot, owners }];
  const seriesByRule = new Map(selection.rules.map((rule) => [rule, new Map<string, ObjectFacts[]>()]));
  for (const object of counted) {
    const rule = countingRule(object, relations);
    const series = rule && seriesByRule.get(rule);
    const key = rule && seriesOf(object, rule);
    if (series && key !== undefined) addTo(series, key, object);
    yield PAUSE;
  }
  for (const [{ keepLast }, series] of seriesByRule)
    for (const members of series.values())
      for (const object of members.sort(newestFirst).slice(0, keepLast)) relations.recent.add(object);
}
