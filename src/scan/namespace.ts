import { isComplete } from '../read/search-plan';
import type { Rule } from '../model/rule';
import { type Decision, isStep, NO_OBJECTS } from '../model/decision';
import { indexBy } from '../util/index-by';
import { makePlan } from '../decide/plan';
import type { Reader } from '../decide/prepare';
import { isData } from '../model/resources';
import { isActivePod, type ObjectFacts, type Snapshot } from '../model/snapshot';
import { labelOf } from '../util/phrases';
import type { Problems } from '../util/problems';
import { addCost, type Cost, noCost } from './cost';
import { groupByName } from './names';
import type { Reading } from './read';
import type { Family, PresetFit, Totals } from './result';
import type { Details, Preset } from './rules';
import { type Status, statusOf } from './state';

export interface ScanContext {
  readonly reading: Reading;
  readonly reader: Omit<Reader, 'search'>;
  /** Each with its counts so far, over all namespaces. */
  readonly presets: ReadonlyMap<Preset, PresetFit>;
  readonly catchAll: readonly Rule[];
  readonly details: Details;
  readonly problems: Problems;
}

const NO_RULES: readonly Rule[] = [];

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
  /** The rules of all presets that select each object, in the order of the snapshot. */
  readonly #selections: (readonly Rule[])[];
  readonly #podsByOwner: Map<string, ObjectFacts[]>;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly context: ScanContext,
  ) {
    const { namespace, objects } = snapshot;
    this.totals = { name: namespace, read: objects.length, leftOver: 0, ...noCost() };
    this.#selections = objects.map(({ rules }) => rules);
    this.#podsByOwner = indexBy(objects, ({ pod, owners }) => pod && owners.map(({ uid }) => uid));
  }

  /** Adds to the presets' counts, and gives the families of the rest. */
  async run(): Promise<Family[]> {
    const selecting = new Set([...new Set(this.#selections)].flat());
    for (const [{ rules }, fit] of this.context.presets)
      if (rules.some((rule) => selecting.has(rule))) await this.#tryPreset(rules, fit);
    const decisions = await this.#decide(this.context.catchAll, true);
    return this.#familiesOf(decisions);
  }

  async #decide(rules: readonly Rule[], isCatchAll = false): Promise<readonly Decision[]> {
    const { reading, reader, problems } = this.context;
    const narrowed = new Map(
      [...new Set(this.#selections)].map((all) => [all, all.filter((rule) => rules.includes(rule))]),
    );
    // In place, since a copy of every object for every preset would not fit in memory.
    this.snapshot.objects.forEach((object: { rules: readonly Rule[] } & ObjectFacts, index) => {
      const isTaken = isCatchAll && this.#leftOver.has(object);
      object.rules = (isTaken ? undefined : narrowed.get(this.#selections[index] ?? NO_RULES)) ?? NO_RULES;
    });
    const snapshot = reading.narrow(this.snapshot, rules);
    const search = reading.searchFor(snapshot, isCatchAll || isComplete(rules) ? 'complete' : 'all');
    const { decisions } = await makePlan(isCatchAll ? { ...snapshot, search } : snapshot, {
      ...reader,
      search: () => Promise.resolve(search),
    });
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
    const cost = this.context.details.get(object)?.cost;
    if (cost) addCost(total, cost);
    if (this.#leftOver.has(object)) return;
    this.#leftOver.add(object);
    if (cost) addCost(this.totals, cost);
    this.totals.leftOver++;
    // The search found it, so it is not among the objects that were read.
    if (object.searched) this.totals.read++;
  }

  async #tryPreset(rules: readonly Rule[], fit: PresetFit): Promise<void> {
    const decisions = await this.#decide(rules);
    const dependents = new Set(
      decisions.flatMap((each) => (isStep(each) ? this.#dependentsOf(each) : NO_OBJECTS)),
    );
    for (const object of dependents) this.#count(object, fit);
    for (const decision of decisions) {
      const { object, action } = decision;
      if (action === 'delete' || action === 'report' || action === 'nudge') {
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
        const [status, cost] = [this.#statusOf(first), noCost()];
        const [members, owned] = [own.map(({ object }) => object), new Set(own.flatMap(dependentsOf))];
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
