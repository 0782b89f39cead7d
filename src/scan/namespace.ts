import { plan } from '../decide/plan';
import { type Decision, NO_OBJECTS, type Plan } from '../model/decision';
import { isData } from '../model/resources';
import type { Rule } from '../model/rule';
import { NO_RULES, type Selection } from '../model/select';
import { isActivePod, type ObjectFacts, type Snapshot } from '../model/snapshot';
import type { Survey } from '../read/source';
import { groupByName } from '../util/families';
import { getOrAdd, indexBy } from '../util/index-by';
import type { Problems } from '../util/problems';
import { labelOf } from '../util/text';
import { addCost, type Cost, noCost } from './cost';
import type { Family, PresetFit, Totals } from './result';
import type { Details, Preset } from './rules';
import { type Status, statusOf } from './state';

export interface ScanContext {
  readonly survey: Survey;
  /** Each with its counts so far, over all namespaces. */
  readonly presets: ReadonlyMap<Preset, PresetFit>;
  readonly catchAll: readonly Rule[];
  readonly details: Details;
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

/** Plans for one namespace: with each preset in turn, and then with the catch-all rules for what is left. */
export class NamespaceScan {
  readonly totals: Totals & { name: string };
  readonly keptByPresets = new Set<ObjectFacts>();
  readonly #leftOver = new Set<ObjectFacts>();
  readonly #podsByOwner: Map<string, ObjectFacts[]>;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly context: ScanContext,
  ) {
    const { namespace, objects } = snapshot;
    this.totals = { name: namespace, read: objects.length, leftOver: 0, ...noCost() };
    this.#podsByOwner = indexBy(objects, ({ pod, owners }) => pod && owners.map(({ uid }) => uid));
  }

  /** Adds to the presets' counts, and gives the families of the rest. */
  async run(): Promise<Family[]> {
    const { survey, presets, catchAll } = this.context;
    const selecting = new Set([...new Set(this.snapshot.objects.map(survey.selection.rulesOf))].flat());
    for (const [{ rules }, fit] of presets) {
      if (!rules.some((rule) => selecting.has(rule))) continue;
      this.#addToPreset(await this.#decide(narrowed(survey.selection, rules)), fit);
    }
    return this.#familiesOf(await this.#decide(narrowed(survey.selection, catchAll, this.#leftOver), true));
  }

  async #decide(selection: Selection, withSearch = false): Promise<readonly Decision[]> {
    const { survey, problems } = this.context;
    const { snapshot, complete } = survey.viewOf(this.snapshot, selection.rules, withSearch);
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

  #count(object: ObjectFacts, total: Cost): void {
    const { storageBytes } = object;
    const cost = storageBytes ? { ...noCost(), storageBytes } : this.context.details.get(object)?.cost;
    if (cost) addCost(total, cost);
    if (this.#leftOver.has(object)) return;
    this.#leftOver.add(object);
    if (cost) addCost(this.totals, cost);
    this.totals.leftOver++;
    // The search found it, so it is not among the objects that were read.
    if (object.searched) this.totals.read++;
  }

  #addToPreset(decisions: readonly Decision[], fit: PresetFit): void {
    const dependents = new Set(
      decisions.flatMap((each) => (COUNTED[each.action] ? this.#dependentsOf(each) : NO_OBJECTS)),
    );
    for (const object of dependents) this.#count(object, fit);
    for (const decision of decisions) {
      const { object } = decision;
      const action = COUNTED[decision.action];
      if (action) {
        fit[action]++;
        if (!dependents.has(object)) this.#count(object, fit);
      } else if (!isActivePod(object) && isKeptOnPurpose(decision)) this.keptByPresets.add(object);
    }
  }

  #statusOf(decision: Decision): Status | undefined {
    const { object } = decision;
    const status = statusOf(decision, this.context.details.get(object)?.failure, this.snapshot.now);
    if (status?.state === 'stuck') return status;
    // A Job's finished pods count through their Job.
    const isOfJob = status?.owned && object.pod && object.owners.some(({ kind }) => kind.name === 'Job');
    return isOfJob || this.keptByPresets.has(object) ? undefined : status;
  }

  #familiesOf(decisions: readonly Decision[]): Family[] {
    const found = decisions.filter((decision) => this.#statusOf(decision));
    const dependentsOf = (decision: Decision): readonly ObjectFacts[] =>
      this.#statusOf(decision)?.state === 'dead' ? this.#dependentsOf(decision) : NO_OBJECTS;
    const dependents = new Set(found.flatMap(dependentsOf));
    const alike = indexBy(found, (decision) => {
      const { state, owned, reason } = this.#statusOf(decision) ?? {};
      return dependents.has(decision.object)
        ? undefined
        : [[decision.object.kind.id, state, owned, reason].join()];
    });
    return [...alike.values()]
      .flatMap((each) => groupByName(each, ({ object }) => object.name))
      .flatMap(({ pattern, members: own }) => {
        const [first] = own as [Decision];
        const status = this.#statusOf(first);
        const cost = noCost();
        const members = own.map(({ object }) => object);
        const owned = new Set(own.flatMap(dependentsOf));
        for (const object of [...members, ...owned]) this.#count(object, cost);
        const { namespace, now } = this.snapshot;
        const oldestSeconds = Math.floor(
          members.reduce((most, { created }) => Math.max(most, now - created), 0),
        );
        const family = {
          namespace,
          kind: first.object.kind,
          pattern,
          members,
          dependents: owned.size,
          oldestSeconds,
        };
        return status ? { ...family, ...status, ...cost } : [];
      });
  }
}
