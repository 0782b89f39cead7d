import { expect } from '@jest/globals';
import { kindsToRead } from '../../../src/model/permissions';
import { resolveRules } from '../../../src/config/resolve-kinds';
import { parseRulesFile } from '../../../src/config/rules-file';
import { isLeftOutOfSearch } from '../../../src/model/rule';
import { isStep } from '../../../src/model/decision';
import { plan as makePlans } from '../../../src/decide/plan';
import { resourceOf, ROLES } from '../../../src/model/resources';
import { otherNamespacesOf, ownerKey } from '../../../src/model/snapshot';
import { findBuiltIn, guessKind, includesKind, isSpelled } from '../../../src/kube/kinds';
import { Candidates } from '../../../src/read/candidates';
import { kindNamed } from '../../../src/read/facts';
import { isSearched } from '../../../src/read/mentions';
import { OPTIONAL_SEARCH_KINDS } from '../../../src/read/naming-fields';
import { namespaceFactsOf } from '../../../src/read/namespaces';
import { aliveState } from '../../../src/read/owners';
import { ownerPaths } from '../../../src/read/body';
import { completing } from '../../../src/read/source';
import { createReducer, ReadSelection } from '../../../src/read/reduce';
import { conclude } from '../../../src/output/findings';
import { emptyReport } from '../../../src/output/report';
import { Problems } from '../../../src/util/problems';
import { labelOf } from '../../../src/util/text';
import { KINDS as SERVED } from '../../harness/kinds';
import { NOW } from '../../harness/objects';

const KINDS = Object.entries(SERVED)
  .map(([name, { apiVersion }]) => guessKind(apiVersion, name))
  .map((kind) => findBuiltIn(kind) ?? kind);
const BY_NAME = new Map(KINDS.map((kind) => [kind.name, kind]));
const kindOf = ({ apiVersion, kind }) =>
  (SERVED[kind]?.apiVersion === apiVersion && BY_NAME.get(kind)) || kindNamed(apiVersion, kind);
/** An object is in the namespace `ci` unless it says otherwise, or its kind is cluster-scoped. */
const placed = (object) =>
  SERVED[object.kind]?.namespaced === false
    ? object
    : { ...object, metadata: { namespace: 'ci', ...object.metadata } };

export function rulesOf(entries) {
  const { file, problems } = parseRulesFile(JSON.stringify({ version: 1, rules: entries }), 'rules.json');
  if (problems.length > 0) throw new Error(problems.join('\n'));
  return resolveRules(file.rules, async (spelling) => KINDS.filter((kind) => isSpelled(kind, spelling)));
}

/** What a run sees of these objects: the kinds that its rules make it list, and the Namespace. */
export function snapshotOf(objects, rules, selection = new ReadSelection(rules)): any {
  const [listed, reduce] = [kindsToRead(rules), createReducer(selection)];
  const orderOf = (object) => ROLES.indexOf(resourceOf(kindOf(object)).role);
  const facts = objects
    .filter((object) => includesKind(listed, kindOf(object)) && (object.metadata.namespace ?? 'ci') === 'ci')
    .toSorted((a, b) => orderOf(a) - orderOf(b))
    .map((object) =>
      reduce(kindOf(object), { ...object, metadata: { ...object.metadata, namespace: 'ci' } }),
    );
  const namespace = objects.find(({ kind }) => kind === 'Namespace');
  const marks = namespace && namespaceFactsOf(namespace.metadata, { namespaces: 'all', excluded: [] }).marks;
  return {
    namespace: 'ci',
    now: NOW,
    serverNow: NOW,
    objects: facts,
    listed,
    marks,
    owners: new Map(),
    beganAt: 0,
    endedAt: 0,
  };
}

/**
 * Reads from `objects` what a snapshot lacks, and notes each read in `asked`. A look-up fails for the owners in
 * `unreadable`, and is not permitted for those in `forbidden`. The search has the `gaps` that are given.
 */
export function completerOf(
  { objects, unreadable = [], forbidden = [], gaps = [] },
  selection,
  asked = [],
  searches = [],
) {
  const matching =
    (owner) =>
    ({ kind, metadata }) =>
      owner.uid ? metadata.uid === owner.uid : kind === owner.kind.name && metadata.name === owner.name;
  const linkStateOf = (owner) => {
    const isOwner = matching(owner);
    const unknown = { state: 'unknown', why: 'it could not be read' };
    if (unreadable.some(isOwner)) return unknown;
    if (forbidden.some(isOwner))
      return { ...unknown, missing: { kind: owner.kind, fix: 'grant get on them' } };
    const found = objects.find(isOwner);
    if (!found || SERVED[found.kind]?.namespaced === false) return { state: 'gone' };
    const reduce = createReducer(new ReadSelection([]), new Candidates(selection));
    return {
      state: 'alive',
      object: { ...reduce(kindOf(found), { metadata: placed(found).metadata }), searched: true },
    };
  };
  const isHidden = ({ metadata }) =>
    [...unreadable, ...forbidden].some((each) => each.metadata.uid === metadata.uid);
  const stateOf = (owner) => {
    const isOwner = matching(owner);
    const unknown = { state: 'unknown', why: 'it could not be read' };
    if (unreadable.some(isOwner)) return unknown;
    if (forbidden.some(isOwner)) return { ...unknown, problem: { level: 'fail', message: 'forbidden' } };
    const found = objects.find(isOwner);
    return found ? aliveState(kindOf(found), found, ownerPaths(selection.rules)) : { state: 'gone' };
  };
  const search = (snapshot) => {
    searches.push(snapshot.namespace);
    const candidates = new Candidates(selection);
    for (const object of snapshot.objects) candidates.add(object);
    const reduce = createReducer(new ReadSelection([]), candidates);
    const found = objects
      .filter(
        (object) =>
          (isSearched(kindOf(object)) || includesKind(OPTIONAL_SEARCH_KINDS, kindOf(object))) &&
          !isHidden(object) &&
          !isLeftOutOfSearch(kindOf(object), selection.rules) &&
          !snapshot.objects.some(({ uid }) => uid === object.metadata.uid),
      )
      .map((object) => ({ ...reduce(kindOf(object), placed(object)), searched: true as const }))
      .filter((each) => each.namespace === 'ci' || [...(otherNamespacesOf(each) ?? [])].includes('ci'));
    return { objects: found, gaps, skipped: [] };
  };
  const read = ({ snapshot, owners, links }: any) => {
    if (!owners) snapshot.search = search(snapshot);
    for (const owner of owners ?? []) {
      const known = links ?? snapshot.owners;
      if (!known.has(ownerKey(owner))) asked.push(`${links ? 'link ' : ''}${labelOf(owner)}`);
      known.set(ownerKey(owner), (links ? linkStateOf : stateOf)(owner));
    }
  };
  return completing(read, async () => {});
}

/** A dry run over `objects`. The rule selects `ci-` and has the keys of `rule`, unless `rules` gives the whole list. */
export async function sweep(situation) {
  const { objects, rule, rules: entries = [{ prefix: 'ci-', ...rule }], maxDeletes, only } = situation;
  const rules = await rulesOf(entries);
  const [asked, searches] = [[], []];
  const selection = new ReadSelection(rules);
  const complete = completerOf(situation, selection, asked, searches);
  const cap = maxDeletes === undefined ? undefined : { maxDeletes, isSpentIn: () => true };
  const [plan] = await complete(
    makePlans([{ ...snapshotOf(objects, rules, selection), ...situation.times }], selection, {
      reviewed: only,
      cap,
    }),
  );
  const report = { ...emptyReport(new Problems(), true), rules, plans: [plan], reviewed: only };
  conclude(report);
  const decisions = report.entries.toSorted((a, b) => (a.object.name < b.object.name ? -1 : 1));
  return {
    rules,
    selection,
    complete,
    plan,
    report,
    decisions,
    steps: plan.decisions.filter(isStep),
    asked: asked.sort(),
    searches,
  };
}

export const byLabel = (decisions, describe) =>
  Object.fromEntries(decisions.map((decision) => [labelOf(decision.object), describe(decision)]));

/** `{ 'Secret/ci-1': 'keep: in-use, too-young' }`. */
export const outcomesOf = (decisions) =>
  byLabel(decisions, ({ action, reasons }) => `${action}: ${reasons.map(({ code }) => code).join(', ')}`);

/** Holds a situation to its `decisions`, one for each selected object, and to the `messages` and lookups it names. */
export async function expectDecisions(situation) {
  const { decisions, steps, asked } = await sweep(situation);
  expect(outcomesOf(decisions)).toEqual(situation.decisions);
  expect(outcomesOf(steps)).toEqual(outcomesOf(decisions.filter(({ action }) => action !== 'keep')));
  const messages = byLabel(decisions, ({ reasons }) => reasons.map(({ message }) => message).join(' | '));
  expect(messages).toMatchObject(situation.messages ?? {});
  if (situation.asked) expect(asked).toEqual(situation.asked);
}

/** `keep: in-use, too-young` for the one selected object with this name. */
export async function outcomeOf(name, objects, rule = {}, situation = {}) {
  const { decisions } = await sweep({ objects, rule, ...situation });
  return Object.values(outcomesOf(decisions.filter(({ object }) => object.name === name))).join(' and ');
}
