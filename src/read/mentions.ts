import { isCustom, type Kind, POD, STORAGE_CLASS, VOLUME } from '../kube/kinds';
import { type ApiObject, isRecord, type PodSpec, valueAt } from '../kube/objects';
import { resourceOf } from '../model/resources';
import type { Mention } from '../model/snapshot';
import type { Candidates } from './candidates';
import { isNamingAnnotation, NAMING_FIELDS, type Path } from './naming-fields';

/** The path is only valid during the call. */
type Visit = (text: string, path: Path, isKey?: boolean) => void;

/** A longer string, like one with a line break, is a script or a file. */
const LONGEST_STRING = 1024;

const ANY_RUN = /[a-z0-9.-]+/g;
const NO_WORDS: readonly string[] = [];

/** These name objects only to keep records of them. */
const RECORD_KEEPING = new Set([
  ...['wgpolicyk8s.io', 'openreports.io', 'reports.kyverno.io', 'aquasecurity.github.io'],
  ...['ciliumendpoints', 'ciliumendpointslices', 'ciliumidentities'].map((plural) => `${plural}.cilium.io`),
  ...['datauploads.velero.io', 'podvolumebackups.velero.io'],
]);

/** Whether any string of an object of this kind can name another object. */
export function isSearched({ id, group }: Kind): boolean {
  if (id === VOLUME.id || id === STORAGE_CLASS.id) return true;
  return isCustom({ group }) && !RECORD_KEEPING.has(group) && !RECORD_KEEPING.has(id);
}

function visitStrings(value: unknown, path: Path, visit: Visit): void {
  if (typeof value === 'string') {
    if (value.length <= LONGEST_STRING && !/[\n\r]/.test(value)) visit(value, path);
    return;
  }
  if (typeof value !== 'object' || value === null) return;
  const isList = Array.isArray(value);
  for (const key of Object.keys(value)) {
    if (!isNamingAnnotation(key)) continue;
    path.push(isList ? Number(key) : key);
    if (!isList) visit(key, path, true);
    visitStrings((value as Record<string, unknown>)[key], path, visit);
    path.pop();
  }
}

function visitPodTemplate(object: ApiObject, at: readonly string[], visit: Visit): void {
  // A CronJob has a Job's metadata on the way to its pod's.
  for (let depth = 2; depth <= at.length; depth++) {
    const path = [...at.slice(0, depth), 'metadata', 'annotations'];
    visitStrings(valueAt(object, path), path, visit);
  }
  const spec = valueAt(object, [...at, 'spec']) as PodSpec | null | undefined;
  for (const list of ['containers', 'initContainers', 'ephemeralContainers'] as const) {
    spec?.[list]?.forEach(({ command, args, env }, index) => {
      const path: Path = [...at, 'spec', list, index];
      visitStrings(command, [...path, 'command'], visit);
      visitStrings(args, [...path, 'args'], visit);
      const ofValue = [...path, 'env', 0, 'value'];
      env?.forEach(({ value }, position) => {
        ofValue[path.length + 1] = position;
        visitStrings(value, ofValue, visit);
      });
    });
  }
}

/** Calls `visit` for each string in which an object of this kind can name another. */
function visitNamingStrings(kind: Kind, object: ApiObject, visit: Visit): void {
  const { template, annotations } = resourceOf(kind);
  const searched = isSearched(kind);
  // Every bound claim is named by its own volume.
  const visitCounted: Visit =
    kind.id === VOLUME.id
      ? (text, path, isKey) => {
          if (/secret/i.test(path.join())) visit(text, path, isKey);
        }
      : visit;
  if (searched) {
    for (const [key, value] of Object.entries(object))
      if (!['apiVersion', 'kind', 'metadata', 'status'].includes(key))
        visitStrings(value, [key], visitCounted);
    if (isCustom(kind)) visit(object.metadata.name, ['metadata', 'name']);
  }
  if (searched || annotations || template)
    visitStrings(object.metadata.annotations, ['metadata', 'annotations'], visitCounted);
  if (template && isRecord(valueAt(object, template))) visitPodTemplate(object, template, visit);
}

/** `spec.listeners[0].name`, `metadata.annotations['example.com/secret']`. */
function pathText(path: Path): string {
  const step = (key: string | number): string => {
    if (typeof key === 'number') return `[${key}]`;
    return /^\w+$/.test(key) ? `.${key}` : `['${key}']`;
  };
  return path.map(step).join('').replace(/^\./, '');
}

/** Each run of `a-z0-9.-`, and each of its parts between dots. No name starts or ends with a dash, as in `${A:-name}`. */
function wordsIn(text: string, run: RegExp): readonly string[] {
  const runs = text.match(run);
  if (!runs) return NO_WORDS;
  const words = text.includes('.') ? runs.flatMap((each) => [each, ...each.split('.')]) : runs;
  return text.includes('-') ? words.map((word) => /[a-z0-9](.*[a-z0-9])?/.exec(word)?.[0] ?? '') : words;
}

/** The other namespaces in which an object's mentions count: all for a cluster-scoped one, or else those that it names. */
function namespacesReached(kind: Kind, object: ApiObject, elsewhere: Set<string>): Set<string> {
  if (!object.metadata.namespace || elsewhere.size === 0) return elsewhere;
  const named = new Set<string>();
  visitNamingStrings(kind, object, (text, _, isKey) => {
    for (const word of isKey ? [text] : wordsIn(text, ANY_RUN)) if (elsewhere.has(word)) named.add(word);
  });
  return named;
}

/** The words in an object's strings that are names of candidates. */
function wordsOf(kind: Kind, object: ApiObject, candidates: Candidates): Mention[] {
  const { namespace = '' } = object.metadata;
  // An account may name another that is later in the same list, so all its few words are kept.
  const keepsAll = resourceOf(kind).role === 'account';
  const run = keepsAll ? ANY_RUN : candidates.wordPattern;
  if (!run) return [];
  const reachesOut = isSearched(kind);
  const isHit = (word: string): boolean =>
    reachesOut ? candidates.namespacesOf(word).length > 0 : keepsAll || candidates.has(namespace, word);
  const paths = new Map<string, string>();
  visitNamingStrings(kind, object, (text, path, isKey) => {
    // A key counts only as a whole, and only in a custom resource: most are the names of fields.
    if (isKey && !reachesOut) return;
    for (const word of isKey ? [text] : wordsIn(text, run))
      if (isHit(word) && !paths.has(word)) paths.set(word, candidates.shared(pathText(path)));
  });
  if (!reachesOut)
    return [...paths].map(([word, path]) => ({ word, path, namespaces: candidates.only(namespace) }));
  const elsewhere = new Set([...paths.keys()].flatMap((word) => candidates.namespacesOf(word)));
  elsewhere.delete(namespace);
  const reached = namespacesReached(kind, object, elsewhere);
  const counts = (each: string): boolean => each === namespace || reached.has(each);
  // Tens of thousands of mentions share one list, and `map` leaves no spare room in its result.
  const countingOf = (all: readonly string[]): readonly string[] =>
    all.every(counts) ? all : all.filter(counts);
  return [...paths]
    .filter(([word]) => candidates.namespacesOf(word).some(counts))
    .map(([word, path]) => ({ word, path, namespaces: countingOf(candidates.namespacesOf(word)) }));
}

/** The candidates that an object names. Other names are not kept. */
export function mentionsOf(kind: Kind, object: ApiObject, candidates: Candidates): Mention[] {
  const mentions = wordsOf(kind, object, candidates);
  const fields = NAMING_FIELDS.find((each) => each.kind.id === kind.id);
  fields?.note(object, (word, path, where) => {
    if (typeof word !== 'string') return;
    const having = candidates.namespacesOf(word);
    // Candidates are not known by their labels.
    const isHit =
      kind.id === POD.id || (where.namespace ? having.includes(where.namespace) : having.length > 0);
    const namespaces = isHit && where.namespace ? candidates.only(where.namespace) : having;
    if (isHit) mentions.push({ word, path: candidates.shared(pathText(path)), namespaces, kind: where.kind });
  });
  return mentions;
}
