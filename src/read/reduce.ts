import type { Rule } from '../model/rule';
import type { FieldPath } from '../cel/reads';
import { notePodSpec, type Note } from '../model/references';
import { reservedReasonOf } from '../model/reserved';
import { resourceOf } from '../model/resources';
import { mismatchOf } from '../model/select';
import { isActivePod, type ObjectFacts, type Owner, referenceTo } from '../model/snapshot';
import {
  CLAIM,
  CONTROLLER_REVISION,
  findBuiltIn,
  guessKind,
  includesKind,
  isCustom,
  JOB,
  type Kind,
  POD,
  SERVICE,
} from '../kube/kinds';
import { type ApiObject, type OwnerReference, type PodTemplate, valueAt } from '../kube/objects';
import { creationOf, markTimeOf, nudgeOf, ownActivityOf, timeOf } from './activity';
import { bodyOf, pathsToKeep } from './body';
import { Candidates } from './candidates';
import { hasFailed, isBound, jobFactsOf, podFactsOf } from './facts';
import { marksOf } from './marks';
import { mentionsOf } from './mentions';

/** Turns an object into what a decision needs of it. Candidates must come before what may name them. */
export type Reducer = (kind: Kind, object: ApiObject) => ObjectFacts;

/** A rule of a scan, which reads once for many sets of rules. */
export interface ObservingRule extends Rule {
  /** The kinds that its own run would list. Nothing is kept for it of any other kind. */
  readonly listed?: readonly Kind[];
  /** Sees each object that the rule selects, to keep more than a decision needs. */
  readonly observe?: (facts: ObjectFacts, object: ApiObject) => void;
}

const NO_OWNERS: readonly Owner[] = [];

/** Keeps one copy of what thousands of objects share. */
function pool<T>(): (key: string, create: () => T) => T {
  const known = new Map<string, T>();
  return (key, create) => {
    const value = known.get(key) ?? create();
    known.set(key, value);
    return value;
  };
}

/** Most objects have none of these, so they are left out and not set to undefined. */
function addState(facts: ObjectFacts, object: ApiObject): void {
  const { kind } = facts;
  const { deletionTimestamp, finalizers } = object.metadata;
  const [nudge, markedAt] = [nudgeOf(object), markTimeOf(object)];
  if (kind.id === POD.id) facts.pod = podFactsOf(object);
  if (kind.id === JOB.id) facts.job = jobFactsOf(object);
  if (kind.id === CLAIM.id) facts.bound = isBound(object);
  if (kind.id === SERVICE.id) facts.selector = object.spec?.selector;
  if (isCustom(kind) && hasFailed(object)) facts.failed = true;
  if (finalizers?.includes('orphan')) facts.propagation = 'Orphan';
  else if (finalizers?.includes('foregroundDeletion')) facts.propagation = 'Foreground';
  if (nudge) facts.nudges = nudge.attempt;
  if (markedAt !== undefined) facts.markedAt = markedAt;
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
    if (resource.role !== 'data') Object.assign(facts, mentionsOf(kind, object, candidates));
  }
  if (uses.size > 0) facts.uses = [...uses];
}

export function createReducer(rules: readonly ObservingRule[], candidates = new Candidates()): Reducer {
  const ownerKinds = pool<Kind>();
  const rulesByKind = pool<ObservingRule[]>();
  const selections = pool<{ rules: ObservingRule[]; paths: FieldPath[] | undefined }>();
  const sharedMarks = pool<ObjectFacts['marks']>();
  const toOwner = ({ apiVersion, kind: kindName, name, uid, controller }: OwnerReference): Owner => {
    const kind = ownerKinds(`${apiVersion}/${kindName}`, () => {
      const guessed = guessKind(apiVersion, kindName);
      return findBuiltIn(guessed) ?? guessed;
    });
    return controller ? { kind, name, uid, controller } : { kind, name, uid };
  };

  return (kind, object) => {
    const { metadata } = object;
    const reserved = reservedReasonOf(kind, object);
    const ofKind = rulesByKind(kind.id, () => rules.filter(({ kinds }) => includesKind(kinds, kind)));
    const selects = ofKind.map((rule) => !reserved && !mismatchOf(rule, kind, metadata));
    const selection = selections(kind.id + selects.join(), () => {
      const selecting = ofKind.filter((_, index) => selects[index]);
      const reading = rules.filter(({ listed }) => !listed || includesKind(listed, kind));
      return { rules: selecting, paths: pathsToKeep(kind, selecting, reading) };
    });
    const activity = ownActivityOf(kind, object);
    const facts: ObjectFacts = {
      kind,
      namespace: candidates.shared(metadata.namespace ?? ''),
      name: metadata.name,
      uid: metadata.uid,
      resourceVersion: metadata.resourceVersion ?? '',
      rules: selection.rules,
      created: creationOf(object),
      activityAt: activity.at,
      activityWhat: candidates.shared(activity.what),
      owners: metadata.ownerReferences?.map(toOwner) ?? NO_OWNERS,
    };
    const marks = reserved ? { protection: reserved } : marksOf(metadata);
    if (marks) facts.marks = sharedMarks(JSON.stringify(marks), () => marks);
    addState(facts, object);
    try {
      addUses(facts, object, candidates);
    } catch (error) {
      // The server does not check a revision's data, and other controllers keep anything there.
      if (kind.id !== CONTROLLER_REVISION.id) throw error;
    }
    if (selection.paths) facts.body = bodyOf(kind, object, selection.paths);
    for (const { observe } of selection.rules) observe?.(facts, object);
    candidates.add(facts);
    return facts;
  };
}
