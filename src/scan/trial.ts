import { plan } from '../decide/plan';
import { includesKind } from '../kube/kinds';
import type { Decision, Plan } from '../model/decision';
import { kindsToRead, LINK_KINDS } from '../model/permissions';
import { resourceOf } from '../model/resources';
import { deletesCustomKind, isAllowedOwner, type Rule, rulesIn } from '../model/rule';
import { NO_RULES, type Selection } from '../model/select';
import {
  type Need,
  NOTHING_FOUND,
  type ObjectFacts,
  type Owner,
  ownerKey,
  type OwnerState,
  type Planning,
  type Snapshot,
} from '../model/snapshot';
import type { Survey } from '../read/source';
import { listedFor } from '../read/survey';
import { getOrAdd } from '../util/index-by';
import { labelOf } from '../util/text';

/*
 * Plans suggested rules twice: with all that the scan read, and with what the roles of `sweeper rbac` let a run read.
 * What only the second plan deletes is live work.
 */

export interface TrialRule extends Rule {
  readonly selects: (object: ObjectFacts) => boolean;
}

export interface Hazard {
  /** What a run would do, such as `delete Secret/a in ci (used by CronJob/b)`. */
  readonly harm: string;
  /** The permission that would prevent it, if any. */
  readonly cure?: 'search' | 'owners';
}

export interface Trial {
  readonly deleted: ReadonlySet<ObjectFacts>;
  /** The first of each rule that has any. */
  readonly hazards: ReadonlyMap<Rule, Hazard>;
}

/** The rules are tried today, while a team's `keep-until` and `ttl` hold, and on a day when all ages have passed. */
const SECONDS_AHEAD = [0, 400 * 86_400];

function selectionOf(rules: readonly TrialRule[], { objects }: Snapshot): Selection {
  const shared = new Map<string, Rule[]>();
  const selecting = new Map<ObjectFacts, Rule[]>();
  for (const object of objects) {
    const fits = rules.map((rule) => rule.selects(object));
    if (fits.includes(true))
      selecting.set(
        object,
        getOrAdd(shared, fits.join(), () => rules.filter((_, index) => fits[index])),
      );
  }
  return { rules, rulesOf: (object) => selecting.get(object) ?? NO_RULES };
}

/**
 * Answers a planning's reads of owners as the roles would allow, from `whole`. It passes the rest on to the source.
 * It also answers for an owner that the roles leave out, since a user may grant that, and notes it in `forbidden`.
 */
function* withRoles<T>(
  planning: Planning<T>,
  whole: Snapshot,
  rules: readonly Rule[],
  forbidden: Set<string>,
): Planning<T> {
  const keyOf = ({ kind, name, uid }: Pick<Owner, 'kind' | 'name' | 'uid'>): string =>
    uid || `${kind.id}/${name}`;
  const listed = kindsToRead(rules);
  let known: Map<string, ObjectFacts> | undefined;
  const stateOf = (owner: Owner, isLink: boolean): OwnerState | undefined => {
    const { kind } = owner;
    const isGranted =
      rules.some((rule) => isAllowedOwner(owner, rule)) ||
      (rules.some(deletesCustomKind) && includesKind(LINK_KINDS, kind));
    if (!isGranted && isLink)
      return { state: 'unknown', why: 'it could not be read', missing: { kind, fix: '' } };
    if (!isGranted) forbidden.add(owner.uid);
    // Only for a kind that the run does not list, so there are few.
    known ??= new Map(
      whole.objects
        .filter((each) => !includesKind(listed, each.kind))
        .flatMap((each) => [each.uid, keyOf({ ...each, uid: '' })].map((key) => [key, each])),
    );
    const found = known.get(keyOf(owner));
    if (!found) return undefined;
    return isLink
      ? { state: 'alive', object: { ...found, searched: true } }
      : { state: 'alive', body: found.body, marks: found.marks };
  };
  const unanswered = (need: Need): Need => {
    if (!('owners' in need)) return need;
    const owners = need.owners.filter((owner) => {
      const state = stateOf(owner, need.links !== undefined);
      if (state) (need.links ?? need.snapshot.owners).set(ownerKey(owner), state);
      return !state;
    });
    return { ...need, owners };
  };
  for (let next = planning.next(); ; next = planning.next()) {
    if (next.done) return next.value;
    yield next.value.map(unanswered);
  }
}

async function plansFor(
  read: Snapshot,
  rules: readonly TrialRule[],
  survey: Survey,
  forbidden: Set<string>,
  secondsAhead: number,
): Promise<Record<'knowing' | 'limited', readonly Decision[]>> {
  const careful = rules.map((rule): TrialRule => ({ ...rule, references: 'all' }));
  const { snapshot, complete } = survey.viewOf(read, survey.selection.rules, true);
  const whole = {
    ...snapshot,
    now: snapshot.now + secondsAhead,
    serverNow: snapshot.serverNow + secondsAhead,
  };
  const decide = async (planning: Planning<Plan[]>): Promise<readonly Decision[]> =>
    (await complete(planning)).flatMap(({ decisions }) => decisions);
  const seen = { ...listedFor(whole, rules), external: undefined, search: NOTHING_FOUND, owners: new Map() };
  const limited = await decide(withRoles(plan([seen], selectionOf(rules, seen)), whole, rules, forbidden));
  const deletes = limited.some(({ action }) => action === 'delete');
  return { limited, knowing: deletes ? await decide(plan([whole], selectionOf(careful, whole))) : [] };
}

/** The guards let a workload that has no pods go with its owner. A suggestion does not. */
const isWorkload = ({ kind }: ObjectFacts): boolean => {
  const { role, template } = resourceOf(kind);
  return role === 'workload' && template !== undefined;
};

function unreadOwner({ object }: Decision, forbidden: ReadonlySet<string>): Hazard | undefined {
  const owner = object.owners.find(({ uid }) => forbidden.has(uid));
  const subject = `${labelOf(object)} in ${object.namespace}`;
  return (
    owner && { harm: `fail on ${subject}, whose owner ${labelOf(owner)} it may not read`, cure: 'owners' }
  );
}

function wrongDelete(
  { object, action, after }: Decision,
  knowing: ReadonlyMap<ObjectFacts, Decision>,
): Hazard | undefined {
  if (action !== 'delete') return undefined;
  const isKept = (each: ObjectFacts): boolean => knowing.get(each)?.action !== 'delete';
  const { reasons, takesAlong } = knowing.get(object) ?? {};
  const subject = `${labelOf(object)} in ${object.namespace}`;
  const workload = takesAlong?.find(isWorkload);
  if (workload) return { harm: `delete ${subject}, and with it ${labelOf(workload)}` };
  // If a delete before it is wrong, that one's rule is to blame.
  return isKept(object) && !after.some(isKept)
    ? { harm: `delete ${subject} (${reasons?.[0].message ?? 'it must stay'})`, cure: 'search' }
    : undefined;
}

/** What these rules would delete, now or later. They must have no `grace` or `minAge`, and not need `references: complete`. */
export async function tryRules(all: readonly TrialRule[], survey: Survey): Promise<Trial> {
  const deleted = new Set<ObjectFacts>();
  const hazards = new Map<Rule, Hazard>();
  const tryIn = async (
    snapshot: Snapshot,
    rules: readonly TrialRule[],
    secondsAhead: number,
  ): Promise<void> => {
    const forbidden = new Set<string>();
    const { limited, knowing } = await plansFor(snapshot, rules, survey, forbidden, secondsAhead);
    const byObject = new Map(knowing.map((decision) => [decision.object, decision]));
    for (const decision of limited) {
      const { object, rule, action } = decision;
      const reached = action === 'delete' ? [object, ...(byObject.get(object)?.takesAlong ?? [])] : [];
      for (const each of reached) deleted.add(each);
      if (hazards.has(rule)) continue;
      const hazard = wrongDelete(decision, byObject) ?? unreadOwner(decision, forbidden);
      if (hazard) hazards.set(rule, hazard);
    }
  };
  for (const snapshot of survey.snapshots) {
    const rules = rulesIn(all, snapshot.namespace);
    if (!rules.some((rule) => snapshot.objects.some(rule.selects))) continue;
    for (const secondsAhead of SECONDS_AHEAD) await tryIn(snapshot, rules, secondsAhead);
  }
  return { deleted, hazards };
}
