import { plan } from '../decide/plan';
import { CLAIM } from '../kube/kinds';
import { type Decision, isStep, NO_OBJECTS, type Plan } from '../model/decision';
import { familiesOf } from '../model/families';
import { isData } from '../model/resources';
import type { Rule } from '../model/rule';
import { NO_RULES, type Selection } from '../model/select';
import { isActivePod, type ObjectFacts, referenceTo, type Snapshot } from '../model/snapshot';
import type { Survey } from '../read/source';
import { getOrAdd, indexBy } from '../util/index-by';
import type { Problems } from '../util/problems';
import { labelOf, someOf } from '../util/text';
import { addCost, type Cost, noCost } from './cost';
import type { Details } from './details';
import type { Family, NamedTotals, PresetFit } from './result';
import { RELEASED, type State, stateOfStep, type Status, statusOf, SUPERSEDED } from './state';
import { sumOf } from './totals';

export interface ScanContext {
  readonly survey: Survey;
  /** Each with its counts so far, over all namespaces. */
  readonly presets: readonly PresetFit[];
  readonly catchAll: readonly Rule[];
  readonly minAge: number;
  readonly details: ReadonlyMap<ObjectFacts, Details>;
  readonly problems: Problems;
}

/** What each action of a plan counts as. */
const COUNTED: Partial<Record<Decision['action'], Rule['action']>> = {
  delete: 'delete',
  mark: 'delete',
  report: 'report',
  nudge: 'nudge',
};

/** The part of a selection that some of its rules make, without the objects to leave out. */
function narrowed(
  selection: Selection,
  rules: readonly Rule[],
  leftOut?: ReadonlySet<ObjectFacts>,
): Selection {
  const lists = new Map<readonly Rule[], readonly Rule[]>();
  const rulesOf = (object: ObjectFacts): readonly Rule[] => {
    const all = leftOut?.has(object) ? NO_RULES : selection.rulesOf(object);
    return getOrAdd(lists, all, () => all.filter((rule) => rules.includes(rule)));
  };
  return { rules, rulesOf };
}

/** Whether a preset has a reason of its own to keep an object, which a rule for its family would not know. */
function isKeptOnPurpose({ object, rule, reasons }: Decision): boolean {
  if (isData(object))
    return reasons.some(({ code }) => ['recent', 'too-young', 'group-active'].includes(code));
  // A rule that selects every object of a kind recognises none.
  return rule.prefixes.length + rule.selector.length > 0 || rule.pattern !== undefined;
}

/** Of 3,000 random names, a few look like those of `kustomize`. Its own have few others beside them. */
function fitsByChance(decisions: readonly Decision[], { objects }: Snapshot): boolean {
  const steps = decisions.filter(isStep);
  if (steps.some(({ rule }) => !rule.pattern || rule.prefixes.length + rule.selector.length > 0))
    return false;
  const seriesOf = ({ kind, name }: ObjectFacts): string[] => [`${kind.id} ${name.replace(/-[^-]*$/, '')}`];
  const selected = indexBy(decisions, ({ object }) => seriesOf(object));
  const all = indexBy(steps.length > 0 ? objects : [], seriesOf);
  return steps
    .flatMap(({ object }) => seriesOf(object))
    .every((series) => (selected.get(series)?.length ?? 0) * 2 < (all.get(series)?.length ?? 0));
}

/** An object that no preset acts on, and that is not live. */
interface Found {
  readonly object: ObjectFacts;
  readonly status: Status;
  readonly dependents: readonly ObjectFacts[];
}

/** Plans for one namespace: with each preset in turn, and then with the catch-all rules for what is left. */
export class NamespaceScan {
  readonly totals: NamedTotals;
  readonly keptByPresets = new Set<ObjectFacts>();
  readonly #leftOver = new Set<ObjectFacts>();
  readonly #jobs: Set<string>;
  readonly #podsByOwner: Map<string, ObjectFacts[]>;

  /** `volumes` are the released ones whose claims were here. */
  constructor(
    private readonly snapshot: Snapshot,
    private readonly volumes: readonly ObjectFacts[],
    private readonly context: ScanContext,
  ) {
    const { namespace, objects } = snapshot;
    this.totals = { name: namespace, ...sumOf([]), read: objects.length + volumes.length };
    this.#jobs = new Set(objects.flatMap(({ job, uid }) => (job ? uid : [])));
    this.#podsByOwner = indexBy(objects, ({ pod, owners }) => pod && owners.map(({ uid }) => uid));
  }

  /** Adds to the presets' counts, and gives the families of the rest. */
  async run(): Promise<Family[]> {
    const { survey, presets, catchAll, details, minAge } = this.context;
    const { objects, now } = this.snapshot;
    const selecting = new Set([...new Set(objects.map(survey.selection.rulesOf))].flat());
    for (const fit of presets.filter(({ rules }) => rules.some((rule) => selecting.has(rule))))
      this.#addToPreset(await this.#decide(narrowed(survey.selection, fit.rules)), fit);
    const decisions = await this.#decide(narrowed(survey.selection, catchAll, this.#leftOver), true);
    // No rule can select these, so no plan has them.
    const unselectable = (list: readonly ObjectFacts[], status: Status): Found[] =>
      list
        .filter(({ activityAt }) => now - activityAt > minAge)
        .map((object) => ({ object, status, dependents: NO_OBJECTS }));
    return this.#familiesOf([
      ...decisions.flatMap((decision) => this.#foundIn(decision) ?? []),
      ...unselectable(
        objects.filter((object) => details.get(object)?.isSuperseded),
        SUPERSEDED,
      ),
      ...unselectable(this.volumes, RELEASED),
    ]);
  }

  async #decide(selection: Selection, seesAll = false): Promise<readonly Decision[]> {
    const { survey, problems } = this.context;
    const { snapshot, complete } = survey.viewOf(
      this.snapshot,
      (seesAll ? survey.selection : selection).rules,
      seesAll,
    );
    const [{ decisions, error }] = (await complete(plan([snapshot], selection))) as [Plan];
    if (error) problems.fail(error);
    for (const { object, rule, failure, problems: found = [] } of decisions) {
      for (const { message } of found) problems.notice(message);
      if (failure)
        problems.warn(`rule ${rule.name}: \`${failure.key}\` failed on ${labelOf(object)}: ${failure.why}`);
    }
    return decisions;
  }

  /** What counts with an object: what its delete takes along, or else a Job's pods. */
  #dependentsOf({ object, takesAlong }: Decision): readonly ObjectFacts[] {
    return takesAlong ?? (object.job && this.#podsByOwner.get(object.uid)) ?? NO_OBJECTS;
  }

  #count(object: ObjectFacts, state: State, total: Cost): void {
    const { storageBytes } = object;
    const cost = storageBytes
      ? { [state === 'released' ? 'releasedBytes' : 'storageBytes']: storageBytes }
      : this.context.details.get(object)?.cost;
    if (cost) addCost(total, cost);
    if (this.#leftOver.has(object)) return;
    this.#leftOver.add(object);
    if (cost) addCost(this.totals, cost);
    this.totals.leftOver++;
    this.totals.byState[state]++;
    // The search found it, so it is not among the objects that were read.
    if (object.searched) this.totals.read++;
  }

  #addToPreset(decisions: readonly Decision[], fit: PresetFit): void {
    const dependents = new Map<ObjectFacts, State>();
    for (const step of decisions.filter(({ action }) => COUNTED[action]))
      for (const object of this.#dependentsOf(step)) dependents.set(object, stateOfStep(step));
    for (const [object, state] of dependents) this.#count(object, state, fit);
    for (const decision of decisions) {
      const { object } = decision;
      const action = COUNTED[decision.action];
      if (action) {
        fit[action]++;
        if (!dependents.has(object)) this.#count(object, stateOfStep(decision), fit);
      } else if (!isActivePod(object) && isKeptOnPurpose(decision)) this.keptByPresets.add(object);
    }
    fit.byChance &&= fitsByChance(decisions, this.snapshot);
  }

  #foundIn(decision: Decision): Found | undefined {
    const { object } = decision;
    const status = statusOf(decision, this.snapshot.now, this.context.details.get(object));
    if (!status) return undefined;
    if (status.state === 'stuck') return { object, status, dependents: NO_OBJECTS };
    // A Job's finished pods count through their Job, unless a file lacks it.
    const isOfJob = status.owned && object.pod && object.owners.some(({ uid }) => this.#jobs.has(uid));
    if (isOfJob === true || (status.state !== 'protected' && this.keptByPresets.has(object)))
      return undefined;
    return { object, status, dependents: isData(object) ? NO_OBJECTS : this.#dependentsOf(decision) };
  }

  /** Also a pod that has finished holds a claim. */
  #withHolders({ reason, ...status }: Status, members: readonly ObjectFacts[]): Status {
    const held = new Set(
      members.flatMap(({ kind, name, deletion }) =>
        deletion && kind.id === CLAIM.id ? referenceTo(kind, name) : [],
      ),
    );
    const pods =
      held.size > 0
        ? this.snapshot.objects.filter(({ pod, uses }) => pod && uses?.some((each) => held.has(each)))
        : [];
    return {
      ...status,
      reason: pods.length > 0 ? `${reason ?? ''} for ${someOf(pods.map(labelOf), 2)}` : reason,
    };
  }

  #familiesOf(found: readonly Found[]): Family[] {
    const { namespace, now } = this.snapshot;
    const dependents = new Set(found.flatMap((each) => each.dependents));
    const alike = indexBy(found, ({ object, status: { state, owned, reason } }) =>
      dependents.has(object) ? undefined : [[object.kind.id, state, owned, reason].join()],
    );
    return [...alike.values()]
      .flatMap((each) => familiesOf(each, ({ object }) => object))
      .map(({ pattern, members: own }) => {
        const [{ object: first, status }] = own as [Found];
        const cost = noCost();
        const members = own.map(({ object }) => object);
        const owned = new Set(own.flatMap((each) => each.dependents));
        for (const object of [...members, ...owned]) this.#count(object, status.state, cost);
        return {
          namespace,
          kind: first.kind,
          pattern,
          members,
          dependents: owned.size,
          oldestSeconds: Math.floor(members.reduce((most, { created }) => Math.max(most, now - created), 0)),
          ...this.#withHolders(status, members),
          ...cost,
        };
      });
  }
}
