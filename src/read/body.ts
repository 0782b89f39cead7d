import type { FieldPath } from '../cel/reads';
import { apiVersionOf, type Kind, POD, SECRET } from '../kube/kinds';
import { type ApiObject, isRecord } from '../kube/objects';
import type { Condition, Rule } from '../model/rule';

/** kubectl stores the whole object here, a Secret's values included. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** CEL keeps integers and doubles apart, and takes a bigint for an integer. */
function forCel(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(forCel);
  if (!isRecord(value)) return Number.isInteger(value) ? BigInt(value as number) : value;
  const entries = Object.entries(value).filter(([key]) => key !== LAST_APPLIED);
  return Object.fromEntries(entries.map(([key, child]) => [key, forCel(child)]));
}

function pick(value: unknown, paths: readonly FieldPath[]): unknown {
  if (!isRecord(value) || paths.some((path) => path.length === 0)) return forCel(value);
  const keys = Object.keys(value).filter(
    (key) => key !== LAST_APPLIED && paths.some(([first]) => first === key),
  );
  const pathsBelow = (key: string): FieldPath[] =>
    paths.filter(([first]) => first === key).map((path) => path.slice(1));
  return Object.fromEntries(keys.map((key) => [key, pick(value[key], pathsBelow(key))]));
}

const conditionsOf = (rules: readonly Rule[]): Condition[] =>
  rules.flatMap(({ when, abandoned }) => [when ?? [], abandoned ?? []].flat());

/** What any expression reads of an owner. Undefined if none looks at owners. */
export function ownerPaths(rules: readonly Rule[]): FieldPath[] | undefined {
  return pathsOf(conditionsOf(rules).map(({ reads }) => reads.owners));
}

function pathsOf(lists: (readonly FieldPath[] | undefined)[]): FieldPath[] | undefined {
  return lists.some(Boolean) ? lists.flatMap((paths) => paths ?? []) : undefined;
}

/** What is read of an object that these rules select: for its own sake, as an owner, or as an owner's pod. */
export function pathsToKeep(
  kind: Kind,
  selecting: readonly Rule[],
  all: readonly Rule[],
): FieldPath[] | undefined {
  return pathsOf([
    ...conditionsOf(selecting).map(({ reads }) => reads.object ?? []),
    ...selecting.map(({ keepLastBy }) => keepLastBy?.map(({ path }) => path)),
    ...selecting.map(({ show }) => (show.length > 0 ? show.map(({ path }) => path) : undefined)),
    ...selecting.map(({ ownedBy }) => ownedBy && [ownedBy.name.path]),
    ownerPaths(all),
    ...conditionsOf(all).map(({ reads }) => (kind.id === POD.id ? reads.pods : undefined)),
  ]);
}

/** Whether any of these leads outside what a metadata-only read gives. */
export function reachesPastMetadata(paths: readonly FieldPath[] | undefined): boolean {
  return paths?.some(([first = '']) => !['metadata', 'kind', 'apiVersion'].includes(first)) ?? false;
}

/** The given fields of an object, as an expression sees them. Of a Secret there is only ever metadata and the type. */
export function bodyOf(kind: Kind, object: ApiObject, paths: readonly FieldPath[]): unknown {
  const content = kind.id === SECRET.id ? { metadata: object.metadata, type: object.type } : object;
  return pick({ ...content, apiVersion: apiVersionOf(kind), kind: kind.name }, paths);
}
