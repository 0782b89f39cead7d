import type { FieldPath } from '../cel/reads';
import {
  CLAIM,
  CONTROLLER_REVISION,
  includesKind,
  isCustom,
  JOB,
  type Kind,
  POD,
  SERVICE,
} from '../kube/kinds';
import { type ApiObject, type Metadata, type PodTemplate, valueAt } from '../kube/objects';
import { type Note, notePodSpec } from '../model/references';
import { resourceOf } from '../model/resources';
import type { Rule } from '../model/rule';
import { mismatchOf, reservedReasonOf, type Selection } from '../model/select';
import { isActivePod, type ObjectFacts, referenceTo } from '../model/snapshot';
import { getOrAdd } from '../util/index-by';
import { creationOf, graceMarkOf, nudgeOf, ownActivityOf, timeOf } from './activity';
import { bodyOf, pathsToKeep } from './body';
import { Candidates } from './candidates';
import { hasFailed, isBound, jobFactsOf, ownersOf, podFactsOf, storageOf } from './facts';
import { marksOf } from './marks';
import { mentionsOf } from './mentions';
import { LOADED_BY_LABEL } from './naming-fields';
import { RuleHints } from './rule-hints';

/** Turns an object into what a decision needs of it. Candidates must come before what may name them. */
export type Reducer = (kind: Kind, object: ApiObject) => ObjectFacts;

/** For a scan, which keeps more of some objects than a decision needs. */
export type Observer = (facts: ObjectFacts, object: ApiObject) => void;

/** The selection that is made while objects are read. */
export class ReadSelection implements Selection {
  readonly hints = new RuleHints();

  /** `readersOf` gives the rules whose expressions can meet an object of a kind. Nothing is kept for the others. */
  constructor(
    readonly rules: readonly Rule[],
    readonly readersOf: (kind: Kind) => readonly Rule[] = () => rules,
    readonly observe?: Observer,
  ) {}

  readonly rulesOf = ({ selectedBy }: ObjectFacts): readonly Rule[] => selectedBy;
}

/** Most objects have none of these, so they are left out and not set to undefined. */
function addKindFacts(facts: ObjectFacts, object: ApiObject): void {
  const { kind } = facts;
  if (kind.id === POD.id) facts.pod = podFactsOf(object);
  if (kind.id === JOB.id) facts.job = jobFactsOf(object);
  if (kind.id === CLAIM.id) facts.bound = isBound(object);
  if (facts.bound) facts.storageBytes = storageOf(object);
  if (kind.id === SERVICE.id) facts.selector = object.spec?.selector;
  if (isCustom(kind) && hasFailed(object)) facts.failed = true;
}

function addMetadataFacts(facts: ObjectFacts, object: ApiObject): void {
  const { deletionTimestamp, finalizers } = object.metadata;
  const nudge = nudgeOf(object);
  if (finalizers?.includes('orphan')) facts.propagation = 'Orphan';
  else if (finalizers?.includes('foregroundDeletion')) facts.propagation = 'Foreground';
  if (nudge) facts.nudges = nudge.attempt;
  Object.assign(facts, graceMarkOf(object));
  if (deletionTimestamp)
    facts.deletion = { since: timeOf(deletionTimestamp), finalizers: [...(finalizers ?? [])] };
}

function addUses(facts: ObjectFacts, object: ApiObject, candidates: Candidates): void {
  const { kind, namespace } = facts;
  const resource = resourceOf(kind);
  const uses = new Set<string>();
  const note: Note = (referenced, name) => name && uses.add(referenceTo(referenced, name));
  const template = resource.template && (valueAt(object, resource.template) as PodTemplate | undefined);
  resource.references?.(object, note);
  notePodSpec(template?.spec, note);
  if (!facts.pod || isActivePod(facts)) {
    for (const { name } of candidates.servicesSelecting(namespace, template?.metadata?.labels))
      note(SERVICE, name);
    const mentions = resource.role === 'data' ? [] : mentionsOf(kind, object, candidates);
    if (mentions.length > 0) facts.mentions = mentions;
  }
  if (uses.size > 0) facts.uses = [...uses].map((each) => candidates.shared(each));
}

function addLabels(facts: ObjectFacts, { labels }: Metadata, candidates: Candidates): void {
  if (!labels) return;
  if (facts.kind.id === CLAIM.id) facts.claimLabels = candidates.shared(Object.keys(labels).sort().join(' '));
  if (includesKind(LOADED_BY_LABEL, facts.kind) && candidates.includes(facts))
    facts.labelKeys = candidates.shared(Object.keys(labels).join(' '));
  if (candidates.needsLabelValues && facts.owners.length > 0)
    facts.labelValues = candidates.shared(Object.values(labels).join(' '));
}

export function createReducer(selection: ReadSelection, candidates = new Candidates(selection)): Reducer {
  // Thousands of objects share one copy of each.
  const rulesByKind = new Map<string, Rule[]>();
  const matches = new Map<string, { rules: Rule[]; paths: FieldPath[] | undefined }>();
  const sharedMarks = new Map<string, ObjectFacts['marks']>();

  return (kind, object) => {
    const { metadata } = object;
    const reserved = reservedReasonOf(kind, object);
    const ofKind = getOrAdd(rulesByKind, kind.id, () =>
      selection.rules.filter(({ kinds }) => includesKind(kinds, kind)),
    );
    const selects = ofKind.map((rule) => {
      if (mismatchOf(rule, kind, metadata) ?? rule.isFor?.(metadata) === false) return false;
      selection.hints.see(rule, object, reserved);
      return !reserved;
    });
    const { rules, paths } = getOrAdd(matches, kind.id + selects.join(), () => {
      const selecting = ofKind.filter((_, index) => selects[index]);
      return { rules: selecting, paths: pathsToKeep(kind, selecting, selection.readersOf(kind)) };
    });
    const activity = ownActivityOf(kind, object);
    const facts: ObjectFacts = {
      kind,
      namespace: candidates.shared(metadata.namespace ?? ''),
      name: metadata.name,
      uid: metadata.uid,
      resourceVersion: metadata.resourceVersion ?? '',
      created: creationOf(object),
      activityAt: activity.at,
      activityWhat: candidates.shared(activity.what),
      owners: ownersOf(metadata),
      selectedBy: rules,
    };
    const marks = reserved ? { protection: reserved } : marksOf(metadata);
    if (marks) facts.marks = getOrAdd(sharedMarks, JSON.stringify(marks), () => marks);
    addKindFacts(facts, object);
    addMetadataFacts(facts, object);
    try {
      addUses(facts, object, candidates);
    } catch (error) {
      // The server does not check a revision's data, and other controllers keep anything there.
      if (kind.id !== CONTROLLER_REVISION.id) throw error;
    }
    if (paths) facts.body = bodyOf(kind, object, paths);
    selection.observe?.(facts, object);
    addLabels(facts, metadata, candidates);
    candidates.add(facts);
    return facts;
  };
}
